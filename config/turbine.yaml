# yaml-language-server: $schema=../schemas/config.json
# A coal-fired steam unit. `trimtab demo` runs this file against a simulated plant.
# Every key is described in docs/keys.md.
gateway: plant-a
data: ./data                     # history, models and the buffer; relative to this file
timezone: Asia/Shanghai          # for file times that carry no offset

# Without a url, an embedded broker listens on 127.0.0.1:1883.
# mqtt:
#   url: mqtt://broker.example:1883
#   username: plant-a
#   password: ${MQTT_PASSWORD}

sources:
  plc:
    url: modbus-tcp://127.0.0.1:5020
    every: 10s
    tags:
      1JT66801S: { address: 400001, type: float32 }               # holding register 0
      coal: { address: 400003, type: float32, order: CDAB }       # low word first
      feedwater: { address: 400005, type: uint16, scale: 0.1 }
      spray: { address: 400006, type: int16, scale: 0.01 }
      vibration: { address: 300001, type: uint16, scale: 0.001 }  # input register 0
      ambient: { address: 300002, type: int16, scale: 0.01 }
  dcs:
    url: opc.tcp://127.0.0.1:4840
    security: none               # left out: the strongest on offer, and only a trusted server
    every: 10s
    tags:
      steam_temp: { address: "nsu=urn:dcs;s=Boiler.MainSteam.Temperature" }
      steam_pressure: { address: "nsu=urn:dcs;s=Boiler.MainSteam.Pressure" }
      o2: { address: "nsu=urn:dcs;s=Boiler.O2" }
      nox: { address: "nsu=urn:dcs;s=Stack.NOx" }
      flue_temp: { address: "nsu=urn:dcs;s=Stack.Temperature" }
      vacuum: { address: "nsu=urn:dcs;s=Condenser.Vacuum" }

assets:
  unit-1:
    sample: 1m                   # one frame a minute, each the mean of six scans
    tags:                        # a name not listed here is the source tag of that name
      load: { from: 1JT66801S, unit: MW, range: [0, 360] }        # not believed outside its range
      coal_rate: { formula: 1000 * coal / load, unit: g/kWh }
      steam_temp: { unit: °C }
      steam_pressure: { unit: MPa }
      o2: { unit: "%", range: [0, 21] }
      spray: { unit: t/h }
      coal: { unit: t/h }
      feedwater: { unit: t/h }
      flue_temp: { unit: °C }
      ambient: { unit: °C }
      vacuum: { unit: kPa }
      vibration: { unit: mm/s }
      nox: { unit: mg/Nm³ }
    running: load > 80
    steady:
      window: 10m
      tags: { load: auto }       # or the largest standard deviation in the window
    benchmark:
      minimize: coal_rate
      conditions: { load: 10 }   # one benchmark for each 10 MW
      context: [ambient]         # moves the coal rate, but nobody can set it
      levers: [steam_temp, steam_pressure, o2]
      watch: [spray]             # shown with its benchmark value, never advised
      limits: [o2 >= 6 - load / 80, nox <= 50]
      price: { perHour: 0.9, times: load, currency: CNY }         # coal at 900 CNY a tonne
    monitors:
      process:
        tags: [load, ambient, feedwater, flue_temp, vacuum, vibration]
