import { fileURLToPath } from 'node:url';
import { loadConfig } from '../../config/load-config.js';
import { trainFromFrames } from '../../gateway/train-from-history.js';
import { SteamScenario } from '../../simulator/steam-scenario.js';
import { ModelStore } from '../../store/models.js';
import type { Demo } from './demo-plan.js';

const TURBINE_CONFIG = fileURLToPath(new URL('../../../config/turbine.yaml', import.meta.url));

/** Simulates the steam unit's past, and leaves the models trained on it in `dataFolder`. */
export async function prepareSteamDemo(dataFolder: string): Promise<Demo> {
  const config = await loadConfig(TURBINE_CONFIG);
  const [asset] = config.assets;
  const scanMs = Math.min(...[...config.sources.values()].map(({ everyMs }) => everyMs));
  const scenario = new SteamScenario(asset, scanMs, Date.now());
  console.error('Training on two months of a simulated steam unit.');
  const frames = [...scenario.history()];
  const { models } = trainFromFrames(
    asset,
    { mostFrames: frames.length, frames: () => frames },
    { nowMs: scenario.startMs, automatic: false, onProgress: () => {} },
  );
  const store = ModelStore.open(dataFolder);
  store.add(models);
  store.close();
  return { config, scenario };
}
