# yaml-language-server: $schema=../schemas/config.json
# A propylene splitter. `trimtab demo column` runs this file against a simulated one.
# See docs/soft-sensors.md.
gateway: olefins
data: ./data

sources:
  dcs:
    url: modbus-tcp://127.0.0.1:5020
    every: 1m
    tags:
      feed_flow: { address: 400001, type: float32 }
      feed_temp: { address: 400003, type: float32 }
      reflux: { address: 400005, type: float32 }
      steam: { address: 400007, type: float32 }
      top_temp: { address: 400009, type: float32 }
      top_pressure: { address: 400011, type: float32 }
      bottom_temp: { address: 400013, type: float32 }
      drum_level: { address: 400015, type: float32 }
      lab_purity: { address: 400017, type: float32 }    # the lab's last result, held until the next

assets:
  splitter:
    sample: 1m
    tags:
      feed_flow: { unit: t/h }
      feed_temp: { unit: °C }
      reflux: { unit: t/h, range: [0, 600] }
      steam: { unit: t/h }
      top_temp: { unit: °C }
      top_pressure: { unit: kPa }
      bottom_temp: { unit: °C }
      drum_level: { unit: "%" }
      lab_purity: { lab: true, delay: 2h, unit: "%", range: [90, 100] }   # shown 2h after sampling
    running: feed_flow > 10
    softSensors:
      purity:
        target: lab_purity
        inputs: [feed_flow, feed_temp, reflux, steam, top_temp, top_pressure, bottom_temp, drum_level]
        feedback: 2h             # results this old correct the estimate; left out, they only train it
