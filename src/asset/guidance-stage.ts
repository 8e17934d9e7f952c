import type { Condition } from '../analytics/benchmark/conditions.js';
import type { Guidance } from '../analytics/benchmark/guidance.js';
import { Guide, type GuideState } from '../analytics/benchmark/guide.js';
import type { BenchmarkModel } from '../analytics/benchmark/model.js';
import type { BenchmarkSettings } from '../analytics/benchmark/settings.js';
import type { Block } from '../analytics/ledger/trial.js';
import { type AssetDefinition, tagContext } from './definition.js';
import type { DerivedFrame } from './frame-deriver.js';
import type { Learner, MakeLearner } from './learner.js';
import { LEDGER_SUBTOPIC, type LedgerRecords, LedgerStage } from './ledger-stage.js';
import { compileLimit } from './limits.js';
import type { Messages } from './messages.js';
import { BENCHMARK_PART } from './model-parts.js';
import { isoTime } from './time-text.js';

export const GUIDANCE_SUBTOPIC = 'guidance';

/** The part of the pipeline that an asset's `benchmark` configures. */
export class GuidanceStage {
  readonly subtopics: readonly string[] = [GUIDANCE_SUBTOPIC, LEDGER_SUBTOPIC];
  readonly #ledger: LedgerStage;
  readonly #guide: Learner<Guide>;

  constructor(
    asset: AssetDefinition,
    settings: BenchmarkSettings,
    makeLearner: MakeLearner,
    records?: LedgerRecords,
  ) {
    const context = { ...tagContext(asset), limits: asset.limits.map(compileLimit) };
    this.#ledger = new LedgerStage(asset, settings, records);
    this.#guide = makeLearner(BENCHMARK_PART, (model, state) => {
      this.#ledger.useModel(model);
      const guideContext = { ...context, mayAdvise: model?.released === true };
      return new Guide(
        settings,
        model?.body as BenchmarkModel | undefined,
        guideContext,
        state as GuideState | undefined,
      );
    });
  }

  /** Of the last frame. */
  get condition(): Condition | null {
    return this.#guide.analytic.condition;
  }

  get isWithdrawn(): boolean {
    return this.#guide.analytic.withdrawn;
  }

  /** In the last frame's condition. Unlike advice's benchmark, it does not move with the actual. */
  get bestSeen(): number | undefined {
    return this.#guide.analytic.bestSeen;
  }

  step(frame: DerivedFrame, steady: boolean | null, out: Messages): void {
    const guide = this.#guide.analytic;
    const wasWithdrawn = guide.withdrawn;
    const guidance = guide.step(frame.timeMs, frame.values, { running: frame.running, steady });
    if (guide.withdrawn !== wasWithdrawn) {
      out.events.push(
        guide.withdrawn
          ? {
              kind: 'withdrawn',
              text: 'Advice is withdrawn: the plant no longer answers the levers as it did',
            }
          : { kind: 'restored', text: 'Advice holds again' },
      );
    }
    const block = this.#ledger.blockAt(frame.timeMs);
    out.displays.push({
      subtopic: GUIDANCE_SUBTOPIC,
      shown: block ? inTrial(guidance, block) : guidance,
    });
    this.#ledger.step(frame, guidance, out);
  }

  saveRecords(): LedgerRecords {
    return this.#ledger.save();
  }
}

function inTrial(guidance: Guidance, { isOn, untilMs }: Block): object {
  const trial = { on: isOn, until: isoTime(untilMs) };
  if (guidance.status === 'none' || (isOn && guidance.status === 'advice'))
    return { ...guidance, trial };
  if (isOn)
    return {
      ...guidance,
      trial,
      text: 'Trial block: the targets shown are on test, and not yet proven',
    };
  // Any target on show would leak into the blocks that are to be run as usual.
  const { condition, objective } = guidance;
  const text = 'Trial block without advice: run the plant as usual';
  return {
    status: 'reference',
    condition,
    objective,
    levers: {},
    cause: 'trial',
    missing: text,
    text,
    trial,
  };
}
