import type { Logger } from 'pino';
import type { Checkpointed } from './live/checkpointed.js';
import type { LiveAsset } from './live/live-asset.js';
import type { LiveAssets } from './live/live-assets.js';
import type { Stores } from './stores.js';
import { BackgroundTrainer } from './training/background-trainer.js';

export const UPKEEP_EVERY_MS = 1000;
/** So that a potline's share of the work is spread over many ticks, and no scan is held up. */
const ASSETS_PER_TICK = 8;
/** Finding that history needs no maintenance takes a dozen queries. */
const IDLE_REST_TICKS = 4;
const FRAMES_BETWEEN_TRAINING_CHECKS = 10;
const LONGEST_TRAINING_CHECK_PAUSE_MS = 60_000;

/** The daemon's slow work: committing history, saving what was learned, and training. */
export class Upkeep {
  readonly #stores: Stores;
  readonly #live: LiveAssets;
  readonly #log: Logger;
  readonly #trainer: BackgroundTrainer;
  readonly #checkedAtMs = new WeakMap<LiveAsset, number>();
  /** By asset, how many imports there had been when it last took lab results from history. */
  readonly #importsSeen = new WeakMap<LiveAsset, number>();
  #saveSoon?: NodeJS.Immediate;
  #fault?: string;
  #restTicks = 0;

  constructor(stores: Stores, live: LiveAssets, log: Logger) {
    this.#stores = stores;
    this.#live = live;
    this.#log = log;
    this.#trainer = new BackgroundTrainer(log, (outcome) =>
      live.assets
        .find(({ definition }) => definition.name === outcome.asset)
        ?.noteTraining(outcome),
    );
  }

  tick(nowMs: number): void {
    const { history, models } = this.#stores;
    const { assets } = this.#live;
    this.#commit();
    if (--this.#restTicks < 0 && !history.maintain(nowMs)) this.#restTicks = IDLE_REST_TICKS;
    this.#surviving('Imported lab results cannot be read', () => this.#catchUp(assets, nowMs));
    this.#surviving('Training and new models must wait', () => {
      if (models.hasChanged()) for (const asset of assets) asset.refreshModels(nowMs);
      if (!this.#trainer.isBusy) this.#trainWhatIsDue(assets, nowMs);
    });
  }

  /** Puts what commands have changed on disk, before their answers can be sent. */
  commitSoon(): void {
    this.#saveSoon ??= setImmediate(() => {
      this.#saveSoon = undefined;
      this.#commit();
    });
  }

  /** What cannot be saved now stays due, and is tried again at the next tick. */
  save(due: readonly Checkpointed[]): void {
    if (due.length === 0) return;
    const checkpoints = new Map(due.map((each) => [each.root, () => each.checkpoint()]));
    this.#surviving('What was learned cannot be saved', () => {
      if (!this.#stores.models.saveCheckpoints(checkpoints)) return;
      for (const each of due) each.markSaved();
      this.#fault = undefined;
    });
  }

  async stop(): Promise<void> {
    clearImmediate(this.#saveSoon);
    await this.#trainer.stop();
    this.#stores.models.waitForLocks();
    this.save(this.#live.checkpointed);
  }

  #commit(): void {
    this.#stores.history.flush();
    const due = this.#live.checkpointed
      .filter(({ urgency }) => urgency > 0)
      .sort((a, b) => b.urgency - a.urgency);
    this.save(due.slice(0, ASSETS_PER_TICK));
  }

  #catchUp(assets: readonly LiveAsset[], nowMs: number): void {
    const { importCount } = this.#stores.history;
    const behind = assets.filter((asset) => this.#importsSeen.get(asset) !== importCount);
    for (const asset of behind.slice(0, ASSETS_PER_TICK)) {
      this.#importsSeen.set(asset, importCount);
      asset.catchUpResults(nowMs);
    }
  }

  /** A full or failing disk must not end the daemon, which can still publish. */
  #surviving(consequence: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      const { message } = error as Error;
      if (message !== this.#fault) this.#log.error(`${consequence}: ${message}`);
      this.#fault = message;
    }
  }

  #trainWhatIsDue(assets: readonly LiveAsset[], nowMs: number): void {
    const waitedMs = (asset: LiveAsset): number =>
      Math.abs(nowMs - (this.#checkedAtMs.get(asset) ?? Number.MIN_SAFE_INTEGER));
    const pauseMs = ({ definition }: LiveAsset): number =>
      Math.min(
        FRAMES_BETWEEN_TRAINING_CHECKS * definition.sampleMs,
        LONGEST_TRAINING_CHECK_PAUSE_MS,
      );
    const checked = assets
      .filter((asset) => waitedMs(asset) >= pauseMs(asset))
      .sort((a, b) => waitedMs(b) - waitedMs(a))
      .slice(0, ASSETS_PER_TICK);
    for (const asset of checked) this.#checkedAtMs.set(asset, nowMs);
    const orders = checked.flatMap((asset) => asset.trainingOrder(nowMs) ?? []);
    if (orders.length > 0)
      this.#trainer.start({ dataFolder: this.#stores.dataFolder, nowMs, orders });
  }
}
