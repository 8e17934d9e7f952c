import type { Condition } from '../analytics/benchmark/conditions.js';
import { Guide } from '../analytics/benchmark/guide.js';
import type { BenchmarkModel } from '../analytics/benchmark/model.js';
import type { BenchmarkSettings } from '../analytics/benchmark/settings.js';
import { type AssetDefinition, tagContext } from './definition.js';
import type { DerivedFrame } from './frame-deriver.js';
import type { Learner, MakeLearner } from './learner.js';
import { compileLimit } from './limits.js';
import type { Messages } from './messages.js';
import { BENCHMARK_PART } from './model-parts.js';

export const GUIDANCE_SUBTOPIC = 'guidance';

/** The part of the pipeline that an asset's `benchmark` configures. */
export class GuidanceStage {
  readonly subtopics: readonly string[] = [GUIDANCE_SUBTOPIC];
  readonly #guide: Learner<Guide>;

  constructor(asset: AssetDefinition, settings: BenchmarkSettings, makeLearner: MakeLearner) {
    const context = { ...tagContext(asset), limits: asset.limits.map(compileLimit) };
    this.#guide = makeLearner(BENCHMARK_PART, (model) => {
      const mayAdvise = model?.released === true;
      return new Guide(settings, model?.body as BenchmarkModel | undefined, {
        ...context,
        mayAdvise,
      });
    });
  }

  /** Of the last frame. */
  get condition(): Condition | null {
    return this.#guide.analytic.condition;
  }

  step({ timeMs, values, running }: DerivedFrame, steady: boolean | null, out: Messages): void {
    const shown = this.#guide.analytic.step(timeMs, values, { running, steady });
    out.displays.push({ subtopic: GUIDANCE_SUBTOPIC, shown });
  }
}
