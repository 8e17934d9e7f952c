# yaml-language-server: $schema=../schemas/config.json
# A tangentially fired boiler whose slagging is graded from six indices, before anyone can look.
# `trimtab demo boiler` runs this file against a simulated furnace. See docs/classifiers.md.
gateway: plant-b
data: ./data

sources:
  plc:
    url: modbus-tcp://127.0.0.1:5020
    every: 10m
    tags:
      load: { address: 400001, type: float32 }
      gas_temp: { address: 400003, type: float32 }
      circle: { address: 400005, type: float32 }
      # The day's ash analysis, which the lab keys into the DCS.
      softening_temp: { address: 400101, type: float32 }
      sio2: { address: 400103, type: float32 }
      al2o3: { address: 400105, type: float32 }
      tio2: { address: 400107, type: float32 }
      fe2o3: { address: 400109, type: float32 }
      cao: { address: 400111, type: float32 }
      mgo: { address: 400113, type: float32 }
      na2o: { address: 400115, type: float32 }
      k2o: { address: 400117, type: float32 }

assets:
  boiler-1:
    sample: 10m
    tags:
      load: { unit: MW }
      gas_temp: { unit: °C, range: [600, 1900] }     # the highest in the furnace
      circle: { unit: m, range: [1, 12] }            # the firing circle's actual diameter

      softening_temp: { lab: true, unit: °C, range: [900, 1700] }    # each stands for two days
      sio2: { lab: true, unit: "%" }
      al2o3: { lab: true, unit: "%" }
      tio2: { lab: true, unit: "%" }
      fe2o3: { lab: true, unit: "%" }
      cao: { lab: true, unit: "%" }
      mgo: { lab: true, unit: "%" }
      na2o: { lab: true, unit: "%" }
      k2o: { lab: true, unit: "%" }

      base_acid: { formula: (fe2o3 + cao + mgo + na2o + k2o) / (sio2 + al2o3 + tio2) }
      silica_alumina: { formula: sio2 / al2o3 }
      silica_ratio: { formula: 100 * sio2 / (sio2 + fe2o3 + cao + mgo) }
      temp_ratio: { formula: gas_temp / softening_temp }
      # Over the equivalent width of a furnace 14 m wide and 12.3 m deep.
      circle_ratio: { formula: circle / (2 * 14 * 12.3 / (14 + 12.3)) }

      # What each inspection found: slight, medium or severe. It comes by file or by command, as
      # a source could not show the same grade twice. See docs/lab-results.md.
      slag_grade: { lab: true }
    running: load > 80
    classifiers:
      slagging:
        target: slag_grade
        inputs: [softening_temp, base_acid, silica_alumina, silica_ratio, temp_ratio, circle_ratio]
