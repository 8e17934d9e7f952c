import { FrozenDetector, type FrozenModel } from '../analytics/frozen/index.js';
import { SteadyDetector, type SteadyModel } from '../analytics/steady/index.js';
import { type AssetDefinition, measuredTags, tagContext } from './definition.js';
import { EstimateStage, type EstimateState } from './estimate-stage.js';
import type { Frame } from './frame.js';
import { type DerivedFrame, type DeriverState, FrameDeriver } from './frame-deriver.js';
import { GuidanceStage } from './guidance-stage.js';
import type { DraftFrame, LabResults } from './lab-results.js';
import { Learner, type MakeLearner, type SavedLearning } from './learner.js';
import type { LedgerRecords } from './ledger-stage.js';
import { assetSpeaker, type Messages, noMessages, type Speaker } from './messages.js';
import {
  type AssetModels,
  estimatorPart,
  FROZEN_PART,
  fitKeys,
  STEADY_PART,
} from './model-parts.js';
import { PlantEvents } from './plant-events.js';
import { WatchStage, type WatchState } from './watch-stage.js';

const STATE_SUBTOPIC = 'state';

/** What a pipeline carries over a restart. It is plain JSON. */
export interface Checkpoint {
  readonly learning: Readonly<Record<string, SavedLearning>>;
  readonly deriver?: DeriverState;
  readonly watch?: WatchState;
  readonly estimates?: Readonly<Record<string, EstimateState>>;
  readonly records?: LedgerRecords;
}

/** One asset's analytics: raw frames in, in time order, and messages out. It reads no clock. */
export class AssetPipeline {
  readonly asset: AssetDefinition;
  readonly speaker: Speaker;
  /** Absent for an asset with no monitor. */
  readonly watch?: WatchStage;
  readonly estimates: readonly EstimateStage[];
  readonly #deriver: FrameDeriver;
  readonly #plantEvents = new PlantEvents();
  readonly #learners: Learner<object>[] = [];
  readonly #steady?: Learner<SteadyDetector>;
  readonly #guidance?: GuidanceStage;
  /** The ledger of a `benchmark` that is no longer configured, kept for its return. */
  readonly #idleRecords?: LedgerRecords;
  #frozenTags: readonly string[] = [];
  #lastFrame?: DerivedFrame;

  constructor(asset: AssetDefinition, models: AssetModels, checkpoint?: Checkpoint) {
    const { steady, benchmark } = asset;
    const context = tagContext(asset);
    const keys = fitKeys(asset);
    const makeLearner: MakeLearner = (part, build) => {
      const identity = { part, fitKey: keys.get(part) ?? '' };
      const made = new Learner(identity, build, models.get(part), checkpoint?.learning[part]);
      this.#learners.push(made);
      return made;
    };
    this.asset = asset;
    this.speaker = assetSpeaker(asset);
    const frozen = makeLearner(FROZEN_PART, (model, state) => {
      const known = (state ?? model?.body) as FrozenModel | undefined;
      return new FrozenDetector(measuredTags(asset), known, context);
    });
    const blankFrozen = (timeMs: number, values: Float64Array): void => {
      this.#frozenTags = frozen.analytic.step(timeMs, values);
    };
    this.estimates = asset.estimators.map((estimator) => {
      const part = estimatorPart(estimator);
      const saved = checkpoint?.estimates?.[part];
      return new EstimateStage(asset, estimator, makeLearner, keys.get(part) ?? '', saved);
    });
    const estimate = (frame: DraftFrame): void => {
      for (const stage of this.estimates) stage.estimate(frame);
    };
    this.#deriver = new FrameDeriver(asset, { blankFrozen, estimate }, checkpoint?.deriver);
    if (steady) {
      this.#steady = makeLearner(
        STEADY_PART,
        (model) => new SteadyDetector(steady, model?.body as SteadyModel | undefined, context),
      );
    }
    if (benchmark)
      this.#guidance = new GuidanceStage(asset, benchmark, makeLearner, checkpoint?.records);
    else this.#idleRecords = checkpoint?.records;
    if (asset.monitors.length > 0)
      this.watch = new WatchStage(asset, makeLearner, checkpoint?.watch);
  }

  /** The retained topics, under the speaker's root. */
  get subtopics(): string[] {
    return [
      STATE_SUBTOPIC,
      ...(this.#guidance?.subtopics ?? []),
      ...this.estimates.map(({ subtopic }) => subtopic),
      ...(this.watch?.subtopics ?? []),
    ];
  }

  get isAdviceWithdrawn(): boolean {
    return this.#guidance?.isWithdrawn === true;
  }

  get lastFrame(): DerivedFrame | undefined {
    return this.#lastFrame;
  }

  /** Takes the results that come apart from the frames of their samples. */
  get labResults(): LabResults {
    return this.#deriver.labResults;
  }

  /** The alerts of a member of a group come from its `GroupPipeline`, and not from here. */
  step(raw: Frame): Messages {
    const frame = this.#deriver.derive(raw);
    const { timeMs, running, operation } = frame;
    const frozen = this.#frozenTags;
    const out = noMessages(this.speaker, timeMs);
    const steady = this.#judgeSteady(frame);
    this.#lastFrame = frame;
    this.#plantEvents.step(running, frozen, out.events);
    this.#guidance?.step(frame, steady, out);
    const condition = this.#guidance?.condition ?? null;
    out.displays.unshift({
      subtopic: STATE_SUBTOPIC,
      shown: { running, steady, condition, frozen, operation },
    });
    for (const stage of this.estimates) stage.tell(out);
    const notes = { fresh: frame.fresh, frozen, benchmark: this.#guidance?.bestSeen };
    this.watch?.stepMonitors(frame, notes, out);
    if (this.asset.group === undefined) this.watch?.stepAlerts(out);
    return out;
  }

  /** Returns the parts that changed. The others keep their windows and what they have learned. */
  useModels(models: AssetModels): string[] {
    return this.#learners.flatMap((each) => (each.use(models.get(each.part)) ? each.part : []));
  }

  save(): Checkpoint {
    return {
      ...this.saveRecords(),
      learning: Object.fromEntries(this.#learners.map((each) => [each.part, each.save()])),
      watch: this.watch?.save(),
      estimates: Object.fromEntries(this.estimates.map((each) => [each.subtopic, each.save()])),
    };
  }

  /** The part of a checkpoint that records what happened, and so outlasts a reset. */
  saveRecords(): Checkpoint {
    return {
      learning: {},
      deriver: this.#deriver.save(),
      records: this.#guidance?.saveRecords() ?? this.#idleRecords,
    };
  }

  #judgeSteady({ timeMs, values, running }: DerivedFrame): boolean | null {
    // Frames of a stop are kept from the detector, which then sees a gap and learns nothing.
    if (running !== true) return null;
    return this.#steady ? this.#steady.analytic.step(timeMs, values) : true;
  }
}
