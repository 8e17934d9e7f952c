import type { Logger } from 'pino';
import type { AssetDefinition } from '../asset/definition.js';
import type { Frame } from '../asset/frame.js';
import { type AssetEvent, assetTopics, type Display, heartbeatMs } from '../asset/messages.js';
import { BENCHMARK_PART } from '../asset/model-parts.js';
import { AssetPipeline, type Checkpoint } from '../asset/pipeline.js';
import { isoTime } from '../asset/time-text.js';
import type { History } from '../store/history.js';
import type { ModelStore } from '../store/models.js';
import type { TrainingOrder, TrainingOutcome } from './background-trainer.js';
import type { Delivery } from './delivery-contract.js';
import { LiveFrames } from './live-frames.js';
import { type FittingModels, loadFittingModels } from './stored-models.js';
import { FEWEST_FRAMES, TrainingPlan } from './training-plan.js';

/** A kill loses at most this much online learning. More often would wear flash. */
const CHECKPOINT_FRAMES = 300;
const LONGEST_CHECKPOINT_PAUSE_MS = 600_000;

export interface AssetServices {
  readonly history: History;
  readonly models: ModelStore;
  readonly delivery: () => Delivery;
  readonly log: Logger;
}

export interface AssetStatus {
  readonly lastFrame?: string;
  /** By part, the version in use. */
  readonly models: Record<string, number>;
  readonly waitingFor?: string;
}

/** One asset in the daemon: it stores each frame, runs the pipeline, and publishes what changed. */
export class LiveAsset {
  readonly definition: AssetDefinition;
  readonly #services: AssetServices;
  readonly #log: Logger;
  readonly #plan: TrainingPlan;
  readonly #published = new Map<string, { text: string; timeMs: number }>();
  #frames: LiveFrames;
  #pipeline: AssetPipeline;
  #fitting: FittingModels;
  #waitingFor = `history: at least ${FEWEST_FRAMES} frames before a first attempt to train`;
  #liveFrames = 0;
  #lastFrameMs?: number;
  #unsavedFrames = 0;
  #mustSave = false;

  constructor(definition: AssetDefinition, services: AssetServices, checkpoint?: Checkpoint) {
    this.definition = definition;
    this.#services = services;
    this.#log = services.log.child({ asset: definition.name });
    this.#plan = new TrainingPlan(definition);
    this.#fitting = loadFittingModels(services.models, definition);
    this.#pipeline = new AssetPipeline(definition, this.#fitting.models, checkpoint);
    this.#frames = this.#startFrames();
    for (const refusal of this.#fitting.refusals) this.#log.warn(refusal);
    this.#sayWhatIsAwaited();
  }

  get frames(): LiveFrames {
    return this.#frames;
  }

  get needsCheckpoint(): boolean {
    const unsavedMs = this.#unsavedFrames * this.definition.sampleMs;
    return (
      this.#mustSave ||
      this.#unsavedFrames >= CHECKPOINT_FRAMES ||
      unsavedMs >= LONGEST_CHECKPOINT_PAUSE_MS
    );
  }

  checkpoint(): Checkpoint {
    return this.#pipeline.save();
  }

  markSaved(): void {
    this.#unsavedFrames = 0;
    this.#mustSave = false;
  }

  /** After the clock is set back, windows hold the future. What was learned is kept. */
  restartWindows(): void {
    this.#pipeline = new AssetPipeline(this.definition, this.#fitting.models, this.checkpoint());
    this.#frames = this.#startFrames();
    this.#published.clear();
  }

  refreshModels(nowMs: number): void {
    this.#fitting = loadFittingModels(this.#services.models, this.definition, this.#fitting);
    const changed = this.#pipeline.useModels(this.#fitting.models);
    if (changed.length === 0) return;
    const names = changed.map((part) => `${part} ${this.#fitting.versions.get(part)?.version}`);
    this.#emit(nowMs, { kind: 'model', text: `Now using models: ${names.join(', ')}` });
  }

  trainingOrder(nowMs: number): TrainingOrder | undefined {
    const { learningMonitors } = this.#pipeline;
    if (!this.definition.benchmark && learningMonitors.length === 0) return undefined;
    return this.#plan.next({
      nowMs,
      storedFrames: this.#services.history.summary(this.definition).frameCount,
      liveFrames: this.#liveFrames,
      benchmark: this.#fitting.versions.get(BENCHMARK_PART),
      learningMonitors,
    });
  }

  noteTraining({ waitingFor }: TrainingOutcome): void {
    const need = new Map(waitingFor).get(BENCHMARK_PART);
    if (need === undefined || need === this.#waitingFor) return;
    this.#waitingFor = need;
    this.#sayWhatIsAwaited();
  }

  status(): AssetStatus {
    const versions = [...this.#fitting.versions].map(([part, { version }]) => [part, version]);
    return {
      lastFrame: this.#lastFrameMs === undefined ? undefined : isoTime(this.#lastFrameMs),
      models: Object.fromEntries(versions),
      waitingFor: this.#lacksBenchmark ? this.#waitingFor : undefined,
    };
  }

  get #lacksBenchmark(): boolean {
    return this.definition.benchmark !== undefined && !this.#fitting.models.has(BENCHMARK_PART);
  }

  #sayWhatIsAwaited(): void {
    if (this.#lacksBenchmark)
      this.#log.info(`No benchmark yet. Collecting, and waiting for ${this.#waitingFor}`);
  }

  #startFrames(): LiveFrames {
    const { definition } = this;
    const lastLabResult = (slot: number) => this.#services.history.lastValue(definition, slot);
    return new LiveFrames(definition, lastLabResult, (frame) => this.#process(frame));
  }

  #process(raw: Frame): void {
    const hasValue = (slot: number): boolean =>
      !Number.isNaN(raw.values[slot]) || raw.texts?.has(slot) === true;
    const { inputs } = this.definition;
    if (inputs.some((_, slot) => hasValue(slot))) {
      this.#services.history.append(this.definition, raw);
      this.#liveFrames++;
      this.#unsavedFrames++;
    }
    const learningBefore = this.#pipeline.learningMonitors.length;
    const { timeMs, validUntilMs, displays, events } = this.#pipeline.step(raw);
    this.#lastFrameMs = timeMs;
    // A lab result is not read again after a restart, and a warm-up is too long to repeat.
    this.#mustSave ||=
      this.#pipeline.learningMonitors.length < learningBefore ||
      inputs.some(({ lab }, slot) => lab && hasValue(slot));
    for (const display of displays) this.#publish(display, timeMs, validUntilMs);
    for (const event of events) this.#emit(timeMs, event);
  }

  #publish({ topic, shown }: Display, timeMs: number, validUntilMs: number): void {
    const isWaiting = this.#lacksBenchmark && topic === assetTopics(this.definition).guidance;
    const body = isWaiting ? { ...shown, waitingFor: this.#waitingFor } : shown;
    const text = JSON.stringify(body);
    const last = this.#published.get(topic);
    const { sampleMs } = this.definition;
    const isFresh = last && timeMs + sampleMs - last.timeMs <= heartbeatMs(this.definition);
    if (isFresh && text === last.text) return;
    this.#published.set(topic, { text, timeMs });
    const payload = { time: isoTime(timeMs), validUntil: isoTime(validUntilMs), ...body };
    this.#services.delivery().retain(topic, payload, validUntilMs);
  }

  #emit(timeMs: number, event: AssetEvent): void {
    this.#log.info({ kind: event.kind }, event.text);
    const payload = { time: isoTime(timeMs), ...event };
    this.#services.delivery().event(assetTopics(this.definition).events, payload);
  }
}
