import type { Logger } from 'pino';
import type { History } from '../store/history.js';
import type { ModelStore } from '../store/models.js';
import { BackgroundTrainer } from './background-trainer.js';
import type { LiveAsset } from './live-asset.js';

export const UPKEEP_EVERY_MS = 1000;
/** So that a potline's share of the work is spread over many ticks, and no scan is held up. */
const ASSETS_PER_TICK = 8;
const FRAMES_BETWEEN_TRAINING_CHECKS = 10;
const LONGEST_TRAINING_CHECK_PAUSE_MS = 60_000;

/** The daemon's slow work: committing history, saving what was learned, and training. */
export class Upkeep {
  readonly #dataFolder: string;
  readonly #history: History;
  readonly #models: ModelStore;
  readonly #log: Logger;
  readonly #trainer: BackgroundTrainer;
  readonly #checkedAtMs = new WeakMap<LiveAsset, number>();
  #saveFault?: string;
  assets: ReadonlyMap<string, LiveAsset> = new Map();

  constructor(dataFolder: string, history: History, models: ModelStore, log: Logger) {
    this.#dataFolder = dataFolder;
    this.#history = history;
    this.#models = models;
    this.#log = log;
    this.#trainer = new BackgroundTrainer(log, (outcome) =>
      this.assets.get(outcome.asset)?.noteTraining(outcome),
    );
  }

  tick(nowMs: number): void {
    const assets = [...this.assets.values()];
    this.#history.flush();
    this.#history.maintain(nowMs);
    this.save(assets.filter((asset) => asset.needsCheckpoint).slice(0, ASSETS_PER_TICK));
    if (this.#models.hasChanged()) for (const asset of assets) asset.refreshModels(nowMs);
    if (!this.#trainer.isBusy) this.#trainWhatIsDue(assets, nowMs);
  }

  /** What cannot be saved now stays due, and is tried again at the next tick. */
  save(assets: readonly LiveAsset[]): void {
    if (assets.length === 0) return;
    const checkpoints = new Map(assets.map((asset) => [asset.definition.name, asset.checkpoint()]));
    try {
      if (this.#models.saveCheckpoints(checkpoints)) for (const asset of assets) asset.markSaved();
      this.#saveFault = undefined;
    } catch (error) {
      const { message } = error as Error;
      if (message !== this.#saveFault)
        this.#log.error(`What was learned cannot be saved: ${message}`);
      this.#saveFault = message;
    }
  }

  async stop(): Promise<void> {
    await this.#trainer.stop();
    this.save([...this.assets.values()]);
  }

  #trainWhatIsDue(assets: readonly LiveAsset[], nowMs: number): void {
    const isDueForCheck = (asset: LiveAsset): boolean =>
      Math.abs(nowMs - (this.#checkedAtMs.get(asset) ?? Number.NEGATIVE_INFINITY)) >=
      Math.min(
        FRAMES_BETWEEN_TRAINING_CHECKS * asset.definition.sampleMs,
        LONGEST_TRAINING_CHECK_PAUSE_MS,
      );
    const longestWaiting = (a: LiveAsset, b: LiveAsset): number =>
      (this.#checkedAtMs.get(a) ?? 0) - (this.#checkedAtMs.get(b) ?? 0);
    const checked = assets.filter(isDueForCheck).sort(longestWaiting).slice(0, ASSETS_PER_TICK);
    for (const asset of checked) this.#checkedAtMs.set(asset, nowMs);
    const orders = checked.flatMap((asset) => asset.trainingOrder(nowMs) ?? []);
    if (orders.length > 0) this.#trainer.start({ dataFolder: this.#dataFolder, nowMs, orders });
  }
}
