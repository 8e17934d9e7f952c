import type { Logger } from 'pino';
import type { BenchmarkModel } from '../../analytics/benchmark/model.js';
import type { Command, Signature } from '../../asset/alerts/commands.js';
import type { AssetDefinition } from '../../asset/definition.js';
import type { Frame } from '../../asset/frame.js';
import type { GroupPipeline } from '../../asset/group-pipeline.js';
import { GUIDANCE_SUBTOPIC } from '../../asset/guidance-stage.js';
import type { LabCommand } from '../../asset/lab-entry.js';
import { assetSpeaker, type Messages, noMessages } from '../../asset/messages.js';
import { BENCHMARK_PART } from '../../asset/model-parts.js';
import { AssetPipeline, type Checkpoint } from '../../asset/pipeline.js';
import { isoTime } from '../../asset/time-text.js';
import type { History } from '../../store/history.js';
import type { ModelStore } from '../../store/models.js';
import { UserError } from '../../user-error.js';
import { type FittingModels, loadFittingModels } from '../stored-models.js';
import type { TrainingOrder, TrainingOutcome } from '../training/background-trainer.js';
import { trainingFrameCount } from '../training/training-history.js';
import { FEWEST_FRAMES, type RetrainedPart, TrainingPlan } from '../training/training-plan.js';
import { Checkpointed } from './checkpointed.js';
import { LiveFrames } from './live-frames.js';
import { catchUpResults, enterResult, partLateResults } from './live-lab.js';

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
  /** By part, what its last training lacked. */
  readonly #needs = new Map<string, string>();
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
    this.#sayWhatIsAwaited(this.#retrainedParts.map(({ part }) => part));
  }

  get frames(): LiveFrames {
    return this.#frames;
  }

  get pipeline(): AssetPipeline {
    return this.#pipeline;
  }

  get models(): FittingModels['models'] {
    return this.#fitting.models;
  }

  override checkpoint(): Checkpoint {
    return this.#pipeline.save();
  }

  /** After the clock is set back, windows hold the future. What was learned is kept. */
  restartWindows(): void {
    this.#pipeline = new AssetPipeline(this.definition, this.#fitting.models, this.checkpoint());
    this.#frames = this.#startFrames();
  }

  catchUpResults(nowMs: number): void {
    catchUpResults(this.definition, this.#pipeline.labResults, nowMs, this.#services.history);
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
  obey(command: Command | LabCommand, nowMs: number): Messages {
    const { watch, speaker } = this.#pipeline;
    const out = noMessages(speaker, nowMs);
    const forgetAmongPeers = (): void =>
      this.#services.groupOf(this.definition)?.forget(this.definition.name);
    if (command.action === 'lab') {
      const { result, event } = enterResult(
        this.definition,
        command,
        nowMs,
        this.#services.history,
      );
      if (result) this.#pipeline.labResults.add(result);
      out.events.push(event);
    } else if (command.action === 'reset') {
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
    const retrained = this.#retrainedParts;
    if (retrained.length + learningMonitors.length === 0) return undefined;
    const { history, models } = this.#services;
    const resetAtMs = models.resetAtMs(this.definition.name);
    return this.#plan.next({
      nowMs,
      storedFrames: trainingFrameCount(history, this.definition, resetAtMs),
      liveFrames: this.#liveFrames,
      retrained,
      learningMonitors,
    });
  }

  noteTraining({ waitingFor }: TrainingOutcome): void {
    const news = waitingFor.filter(([part, need]) => need !== this.#needs.get(part));
    for (const [part, need] of news) this.#needs.set(part, need);
    this.#sayWhatIsAwaited(news.map(([part]) => part));
  }

  status(): AssetStatus {
    const versions = [...this.#fitting.versions].map(([part, { version }]) => [part, version]);
    const { lastFrame } = this.#pipeline;
    return {
      lastFrame: lastFrame && isoTime(lastFrame.timeMs),
      models: Object.fromEntries(versions),
      waitingFor: this.definition.benchmark && this.#needOf(BENCHMARK_PART),
      awaitingApproval: this.#awaitingApproval,
    };
  }

  get #awaitingApproval(): number | undefined {
    const { models } = this.#fitting;
    const newest = this.#fitting.newest.get(BENCHMARK_PART);
    if (
      this.definition.benchmark?.release !== 'manual' ||
      newest?.approval !== 0 ||
      newest.rolledBack
    )
      return undefined;
    // Until some model has advice to give, an approval would change nothing.
    const used = models.get(BENCHMARK_PART);
    return used?.released || (used?.body as BenchmarkModel | undefined)?.advice
      ? newest.version
      : undefined;
  }

  get #retrainedParts(): RetrainedPart[] {
    const parts = [
      ...(this.definition.benchmark ? [{ part: BENCHMARK_PART }] : []),
      ...this.#pipeline.estimates.map(({ subtopic, hasDrifted }) => ({
        part: subtopic,
        hasDrifted,
      })),
    ];
    return parts.map((each) => ({ ...each, newest: this.#fitting.newest.get(each.part) }));
  }

  /** Undefined once the part has a model. */
  #needOf(part: string): string | undefined {
    if (this.#fitting.models.has(part)) return undefined;
    if (this.#fitting.newest.has(part)) return 'the next training: its model was rolled back';
    return this.#needs.get(part) ?? FIRST_NEED;
  }

  #sayWhatIsAwaited(parts: readonly string[]): void {
    for (const part of parts) {
      const need = this.#needOf(part);
      if (need) this.#log.info(`No ${part} yet. Collecting, and waiting for ${need}`);
    }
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
    this.#needs.clear();
    this.#liveFrames = 0;
    this.#pipeline.watch?.show(out);
  }

  #startFrames(): LiveFrames {
    const { definition } = this;
    const lastShown = (slot: number) => this.#services.history.lastShown(definition, slot);
    return new LiveFrames(definition, lastShown, (frame) => this.#process(frame));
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
    const { frame, late } = partLateResults(this.definition, raw);
    for (const result of late) pipeline.labResults.add(result);
    const said = groupOf(this.definition)?.step(pipeline, frame) ?? [pipeline.step(frame)];
    // A lab result is not read again after a restart, and a warm-up is too long to repeat.
    const isWarm = pipeline.watch?.learningMonitors.length !== learningBefore;
    if (isWarm || inputs.some(({ lab }, slot) => lab && hasValue(slot))) this.noteNews();
    for (const messages of said) send(this.#withNeeds(messages));
  }

  #withNeeds(messages: Messages): Messages {
    if (messages.speaker.root !== this.root) return messages;
    const displays = messages.displays.map((display) => {
      const { subtopic, shown } = display;
      if ((shown as { reason?: string }).reason === undefined) return display;
      const isEstimate = this.#pipeline.estimates.some((each) => each.subtopic === subtopic);
      if (!isEstimate && subtopic !== GUIDANCE_SUBTOPIC) return display;
      const waitingFor = this.#needOf(isEstimate ? subtopic : BENCHMARK_PART);
      return waitingFor ? { subtopic, shown: { ...shown, waitingFor } } : display;
    });
    return { ...messages, displays };
  }
}
