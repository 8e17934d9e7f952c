import { fileURLToPath } from 'node:url';
import type { Frame } from '../../asset/frame.js';
import { type Config, loadConfig } from '../../config/load-config.js';
import { trainFromFrames } from '../../gateway/training/train-from-history.js';
import { BoilerScenario } from '../../simulator/boiler-scenario.js';
import { ColumnScenario } from '../../simulator/column-scenario.js';
import { PotlineScenario } from '../../simulator/potline-scenario.js';
import type { PlantScenario } from '../../simulator/scenario.js';
import { SteamScenario } from '../../simulator/steam-scenario.js';
import { importFrames } from '../../store/history-import.js';
import { ModelStore } from '../../store/models.js';
import { UserError } from '../../user-error.js';
import type { Demo } from './demo-plan.js';

const scanMsOf = ({ sources }: Config): number =>
  Math.min(...[...sources.values()].map(({ everyMs }) => everyMs));

/** Each has a configuration of its name in config/. */
const PLANTS = new Map<string, (config: Config) => PlantScenario>([
  ['turbine', (config) => new SteamScenario(config.assets[0], scanMsOf(config), Date.now())],
  ['column', (config) => new ColumnScenario(config.assets[0], Date.now())],
  ['potline', (config) => new PotlineScenario(config.assets, Date.now())],
  ['boiler', (config) => new BoilerScenario(config.assets[0], Date.now())],
]);

/** For the trends on the operator's page. */
function storeHistory(
  { assets, history: limits }: Config,
  history: Frame[][],
  dataFolder: string,
): void {
  const imported = assets.map((layout) => ({ layout, slots: [...layout.inputs.keys()] }));
  const batches = history.map((frames, asset) => frames.map((frame) => ({ asset, frame })));
  importFrames(dataFolder, limits, imported, batches);
}

/** Simulates a plant's past, and leaves it and the models trained on it in `dataFolder`. */
export async function preparePlantDemo(plant: string, dataFolder: string): Promise<Demo> {
  const makeScenario = PLANTS.get(plant);
  if (!makeScenario)
    throw new UserError(`There is no demo of ${plant}. Try ${[...PLANTS.keys()].join(' or ')}.`);
  const config = await loadConfig(
    fileURLToPath(new URL(`../../../config/${plant}.yaml`, import.meta.url)),
  );
  const scenario = makeScenario(config);
  console.error(`Training on the history of a simulated ${plant}.`);
  const options = { nowMs: scenario.startMs, automatic: false, onProgress: () => {} };
  const history = scenario.history();
  storeHistory(config, history, dataFolder);
  const trainings = history.map((frames, index) =>
    trainFromFrames(
      config.assets[index],
      { mostFrames: frames.length, frames: () => frames },
      options,
    ),
  );
  const store = ModelStore.open(dataFolder);
  store.add(trainings.flatMap(({ models }) => models));
  store.close();
  return { config, scenario };
}
