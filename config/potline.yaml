# yaml-language-server: $schema=../schemas/config.json
# A line of aluminium cells. `trimtab demo potline` runs this file against a simulated line.
# For 300 cells, write {001..300} in place of {001..024}. See docs/groups.md.
gateway: smelter
data: ./data

sources:
  line:
    url: modbus-tcp://127.0.0.1:5020
    every: 1m
    tags:                        # each cell's registers lie 20 after those of the cell before
      current: { address: 400001, type: float32 }
      pot{001..024}.voltage: { address: 400101, stride: 20, type: float32 }
      pot{001..024}.bath_temp: { address: 400103, stride: 20, type: float32 }
      pot{001..024}.feed: { address: 400105, stride: 20, type: float32 }
      pot{001..024}.fluoride: { address: 400107, stride: 20, type: float32 }
      pot{001..024}.fe: { address: 400109, stride: 20, type: float32 }
      pot{001..024}.si: { address: 400111, stride: 20, type: float32 }
      pot{001..024}.tapping: { address: 000001, stride: 1 }      # coils

assets:
  cell-{001..024}:               # the group `cell`; {n} is each member's number
    sample: 1m
    tags:
      current: { unit: kA }      # one tag that every cell reads
      voltage: { from: "pot{n}.voltage", unit: V, range: [0, 50] }
      bath_temp: { from: "pot{n}.bath_temp", unit: °C }
      feed: { from: "pot{n}.feed", unit: kg/h }
      fluoride: { from: "pot{n}.fluoride", unit: kg/h }
      fe: { from: "pot{n}.fe", lab: true, maxAge: 2d, unit: "%" }
      si: { from: "pot{n}.si", lab: true, maxAge: 2d, unit: "%" }
      tapping: { from: "pot{n}.tapping" }
    running: current > 100
    operations:
      tapping: { when: tapping, settle: 10m }                     # the voltage jumps, as it should
    monitors:
      process:
        tags: [voltage, bath_temp, feed, fluoride]
      quality:                   # over lab tags, so it steps once for each result
        tags: [fe, si]
        bands:
          fe: { low: 0.15, high: 0.26, better: low }
          si: { low: 0.05, high: 0.08, better: low }
