import type { Logger } from 'pino';
import type { BenchmarkModel } from '../analytics/benchmark/model.js';
import type { Command, Signature } from '../asset/alerts/commands.js';
import type { AssetDefinition } from '../asset/definition.js';
import type { Frame } from '../asset/frame.js';
import type { GroupPipeline } from '../asset/group-pipeline.js';
import { GUIDANCE_SUBTOPIC } from '../asset/guidance-stage.js';
import { assetSpeaker, type Messages, noMessages } from '../asset/messages.js';
import { BENCHMARK_PART } from '../asset/model-parts.js';
import { AssetPipeline, type Checkpoint } from '../asset/pipeline.js';
import { isoTime } from '../asset/time-text.js';
import type { History } from '../store/history.js';
import type { ModelStore } from '../store/models.js';
import { UserError } from '../user-error.js';
import type { TrainingOrder, TrainingOutcome } from './background-trainer.js';
import { Checkpointed } from './checkpointed.js';
import { LiveFrames } from './live-frames.js';
import { type FittingModels, loadFittingModels } from './stored-models.js';
import { FEWEST_FRAMES, TrainingPlan } from './training-plan.js';

const FIRST_NEED = `history: at least ${FEWEST_FRAMES} frames before a first attempt to train`;

export interface AssetServices {
  readonly history: History;
  readonly models: ModelStore;
  readonly log: Logger;
  send(messages: Messages): void;
  groupOf(asset: AssetDefinition): GroupPipeline | undefined;
}

export interface AssetStatus {
  readonly lastFrame?: string;
  /** By part, the version in use. */
  readonly models: Record<string, number>;
  readonly waitingFor?: string;
  /** The version that an engineer has yet to look at. */
  readonly awaitingApproval?: number;
}

/** One asset in the daemon: it stores each frame, runs the pipeline, and sends on what that says. */
export class LiveAsset extends Checkpointed {
  readonly definition: AssetDefinition;
  readonly #services: AssetServices;
  readonly #log: Logger;
  #plan: TrainingPlan;
  #frames: LiveFrames;
  #pipeline: AssetPipeline;
  #fitting: FittingModels;
  #waitingFor = FIRST_NEED;
  #liveFrames = 0;

  constructor(definition: AssetDefinition, services: AssetServices, checkpoint?: Checkpoint) {
    super(assetSpeaker(definition).root, definition.sampleMs);
    this.definition = definition;
    this.#services = services;
    this.#log = services.log.child({ asset: definition.name });
    this.#plan = new TrainingPlan(definition);
    this.#fitting = loadFittingModels(services.models, definition, { use: 'released' });
    this.#pipeline = new AssetPipeline(definition, this.#fitting.models, checkpoint);
    this.#frames = this.#startFrames();
    for (const refusal of this.#fitting.refusals) this.#log.warn(refusal);
    this.#sayWhatIsAwaited();
  }

  get frames(): LiveFrames {
    return this.#frames;
  }

  get pipeline(): AssetPipeline {
    return this.#pipeline;
  }

  override checkpoint(): Checkpoint {
    return this.#pipeline.save();
  }

  /** After the clock is set back, windows hold the future. What was learned is kept. */
  restartWindows(): void {
    this.#pipeline = new AssetPipeline(this.definition, this.#fitting.models, this.checkpoint());
    this.#frames = this.#startFrames();
  }

  refreshModels(nowMs: number): void {
    const loaded = this.#fitting;
    const awaitedBefore = this.#awaitingApproval;
    this.#fitting = loadFittingModels(this.#services.models, this.definition, {
      use: 'released',
      loaded,
    });
    const names = this.#pipeline
      .useModels(this.#fitting.models)
      .map((part) => `${part} ${this.#fitting.versions.get(part)?.version ?? 'none'}`);
    const out = noMessages(this.#pipeline.speaker, nowMs);
    if (names.length > 0)
      out.events.push({ kind: 'model', text: `Now using models: ${names.join(', ')}` });
    const version = this.#awaitingApproval;
    if (version !== undefined && version !== awaitedBefore) {
      out.events.push({
        kind: 'approval',
        text: `Version ${version} waits for \`trimtab models approve\``,
        version,
      });
    }
    this.#services.send(out);
  }

  /** Throws a `UserError` for a command that it cannot carry out. */
  obey(command: Command, nowMs: number): Messages {
    const { watch, speaker } = this.#pipeline;
    const out = noMessages(speaker, nowMs);
    const forgetAmongPeers = (): void =>
      this.#services.groupOf(this.definition)?.forget(this.definition.name);
    if (command.action === 'reset') {
      this.#reset(command, out);
      forgetAmongPeers();
    } else if (watch) {
      watch.obey(command, out, forgetAmongPeers);
    } else {
      throw new UserError('this asset has no monitor, and so no alerts');
    }
    return out;
  }

  trainingOrder(nowMs: number): TrainingOrder | undefined {
    const learningMonitors = this.#pipeline.watch?.learningMonitors ?? [];
    if (!this.definition.benchmark && learningMonitors.length === 0) return undefined;
    return this.#plan.next({
      nowMs,
      storedFrames: this.#services.history.summary(this.definition).frameCount,
      liveFrames: this.#liveFrames,
      benchmark: this.#fitting.newestBenchmark,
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
    const { lastFrame } = this.#pipeline;
    return {
      lastFrame: lastFrame && isoTime(lastFrame.timeMs),
      models: Object.fromEntries(versions),
      waitingFor: this.#lacksBenchmark ? this.#waitingFor : undefined,
      awaitingApproval: this.#awaitingApproval,
    };
  }

  get #awaitingApproval(): number | undefined {
    const { newestBenchmark: newest, models } = this.#fitting;
    if (this.definition.benchmark?.release !== 'manual' || newest?.approval !== 0) return undefined;
    // Until some model has advice to give, an approval would change nothing.
    const used = models.get(BENCHMARK_PART);
    return used?.released || (used?.body as BenchmarkModel | undefined)?.advice
      ? newest.version
      : undefined;
  }

  get #lacksBenchmark(): boolean {
    return this.definition.benchmark !== undefined && !this.#fitting.models.has(BENCHMARK_PART);
  }

  #sayWhatIsAwaited(): void {
    if (!this.#lacksBenchmark) return;
    this.#log.info(`No benchmark yet. Collecting, and waiting for ${this.#waitingFor}`);
  }

  #reset({ by, note }: Signature, out: Messages): void {
    const { models } = this.#services;
    if (!models.markReset(this.definition.name, out.timeMs)) {
      throw new UserError('the models are being written just now; send it again');
    }
    out.events.push(...(this.#pipeline.watch?.closingEvents() ?? []));
    out.events.push({
      kind: 'reset',
      text: 'Reset: what was learned before now is not used',
      by,
      note,
    });
    this.#fitting = loadFittingModels(models, this.definition, { use: 'released' });
    this.#pipeline = new AssetPipeline(
      this.definition,
      this.#fitting.models,
      this.#pipeline.saveRecords(),
    );
    this.#plan = new TrainingPlan(this.definition);
    this.#waitingFor = FIRST_NEED;
  }

  #startFrames(): LiveFrames {
    const { definition } = this;
    const lastLabResult = (slot: number) => this.#services.history.lastValue(definition, slot);
    return new LiveFrames(definition, lastLabResult, (frame) => this.#process(frame));
  }

  #process(raw: Frame): void {
    const { history, groupOf, send } = this.#services;
    const { inputs } = this.definition;
    const hasValue = (slot: number): boolean =>
      !Number.isNaN(raw.values[slot]) || raw.texts?.has(slot) === true;
    if (inputs.some((_, slot) => hasValue(slot))) {
      history.append(this.definition, raw);
      this.#liveFrames++;
      this.countFrame();
    }
    const pipeline = this.#pipeline;
    const learningBefore = pipeline.watch?.learningMonitors.length;
    const said = groupOf(this.definition)?.step(pipeline, raw) ?? [pipeline.step(raw)];
    // A lab result is not read again after a restart, and a warm-up is too long to repeat.
    const isWarm = pipeline.watch?.learningMonitors.length !== learningBefore;
    if (isWarm || inputs.some(({ lab }, slot) => lab && hasValue(slot))) this.noteNews();
    for (const messages of said) send(this.#lacksBenchmark ? this.#withNeed(messages) : messages);
  }

  #withNeed(messages: Messages): Messages {
    if (messages.speaker.root !== this.root) return messages;
    const displays = messages.displays.map(({ subtopic, shown }) => ({
      subtopic,
      shown: subtopic === GUIDANCE_SUBTOPIC ? { ...shown, waitingFor: this.#waitingFor } : shown,
    }));
    return { ...messages, displays };
  }
}
