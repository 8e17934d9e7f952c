import { Guide } from '../analytics/benchmark/guide.js';
import type { BenchmarkModel } from '../analytics/benchmark/model.js';
import { FrozenDetector, type FrozenModel } from '../analytics/frozen/detector.js';
import { SteadyDetector, type SteadyModel } from '../analytics/steady/index.js';
import { type AssetDefinition, measuredTags, tagContext } from './definition.js';
import type { Frame } from './frame.js';
import { FrameDeriver } from './frame-deriver.js';
import type { LabResult } from './lab-results.js';
import { type BuildAnalytic, Learner, type SavedLearning } from './learner.js';
import { compileLimit } from './limits.js';
import {
  type AssetEvent,
  type AssetTopics,
  assetTopics,
  type Display,
  type FrameMessages,
  validUntilMs,
} from './messages.js';
import {
  type AssetModels,
  BENCHMARK_PART,
  FROZEN_PART,
  fitKeys,
  monitorPart,
  STEADY_PART,
} from './model-parts.js';
import { MonitorStage } from './monitor-stage.js';
import { PlantEvents } from './plant-events.js';

/** What a pipeline carries over a restart. It is plain JSON. */
export interface Checkpoint {
  readonly learning: Readonly<Record<string, SavedLearning>>;
  readonly labResults: readonly LabResult[];
}

/** One asset's analytics: raw frames in, in time order, and messages out. It reads no clock. */
export class AssetPipeline {
  readonly #asset: AssetDefinition;
  readonly #topics: AssetTopics;
  readonly #deriver: FrameDeriver;
  readonly #plantEvents = new PlantEvents();
  readonly #learners: Learner<object>[] = [];
  readonly #steady?: Learner<SteadyDetector>;
  readonly #guide?: Learner<Guide>;
  readonly #monitors: { topic: string; learner: Learner<MonitorStage> }[];
  #frozenTags: readonly string[] = [];

  constructor(asset: AssetDefinition, models: AssetModels, checkpoint?: Checkpoint) {
    const { steady, benchmark } = asset;
    const context = tagContext(asset);
    const keys = fitKeys(asset);
    const learner = <T extends object>(part: string, build: BuildAnalytic<T>): Learner<T> => {
      const identity = { part, fitKey: keys.get(part) ?? '' };
      const made = new Learner(identity, build, models.get(part), checkpoint?.learning[part]);
      this.#learners.push(made);
      return made;
    };
    this.#asset = asset;
    this.#topics = assetTopics(asset);
    const frozen = learner(FROZEN_PART, (model, state) => {
      const known = (state ?? model?.body) as FrozenModel | undefined;
      return new FrozenDetector(measuredTags(asset), known, context);
    });
    const blankFrozen = (timeMs: number, values: Float64Array): void => {
      this.#frozenTags = frozen.analytic.step(timeMs, values);
    };
    this.#deriver = new FrameDeriver(asset, blankFrozen, checkpoint?.labResults);
    if (steady) {
      this.#steady = learner(
        STEADY_PART,
        (model) => new SteadyDetector(steady, model?.body as SteadyModel | undefined, context),
      );
    }
    if (benchmark) {
      const limits = asset.limits.map(compileLimit);
      this.#guide = learner(BENCHMARK_PART, (model) => {
        const guideContext = { ...context, limits, mayAdvise: model?.released === true };
        return new Guide(benchmark, model?.body as BenchmarkModel | undefined, guideContext);
      });
    }
    this.#monitors = asset.monitors.map(({ name, settings }) => ({
      topic: this.#topics.monitor(name),
      learner: learner(
        monitorPart(name),
        (model, state) => new MonitorStage(asset, settings, model?.body, state),
      ),
    }));
  }

  /** The parts of the monitors that are still warming up. */
  get learningMonitors(): string[] {
    return this.#monitors.flatMap(({ learner }) =>
      learner.analytic.isLearning ? learner.part : [],
    );
  }

  step(raw: Frame): FrameMessages {
    const frame = this.#deriver.derive(raw);
    const { timeMs, values, running } = frame;
    const steady = this.#judgeSteady(timeMs, values, running);
    const guidance = this.#guide?.analytic.step(timeMs, values, { running, steady });
    const condition = this.#guide?.analytic.condition ?? null;
    const state = { running, steady, condition, frozen: this.#frozenTags };
    const displays: Display[] = [{ topic: this.#topics.state, shown: state }];
    if (guidance) displays.push({ topic: this.#topics.guidance, shown: guidance });
    for (const { topic, learner } of this.#monitors) {
      displays.push({ topic, shown: learner.analytic.step(frame, this.#frozenTags) });
    }
    const events: AssetEvent[] = [];
    this.#plantEvents.step(running, this.#frozenTags, events);
    return { timeMs, validUntilMs: validUntilMs(this.#asset, timeMs), displays, events };
  }

  /** Returns the parts that changed. The others keep their windows and what they have learned. */
  useModels(models: AssetModels): string[] {
    return this.#learners.flatMap((each) => (each.use(models.get(each.part)) ? each.part : []));
  }

  save(): Checkpoint {
    return {
      learning: Object.fromEntries(this.#learners.map((each) => [each.part, each.save()])),
      labResults: this.#deriver.saveLabResults(),
    };
  }

  #judgeSteady(timeMs: number, values: Float64Array, running: boolean | null): boolean | null {
    // Frames of a stop are kept from the detector, which then sees a gap and learns nothing.
    if (running !== true) return null;
    return this.#steady ? this.#steady.analytic.step(timeMs, values) : true;
  }
}
