import { EstimateLog } from '../analytics/estimate-log.js';
import { type ErrorFigures, LiveError, type LiveErrorState } from '../analytics/live-error.js';
import {
  type AssetDefinition,
  type EstimatorDefinition,
  feedbackMsOf,
  tagContext,
} from './definition.js';
import { type Estimate, Estimating, guessOf } from './estimating.js';
import type { DraftFrame } from './lab-results.js';
import type { Learner, MakeLearner } from './learner.js';
import type { Messages } from './messages.js';
import { estimatorPart } from './model-parts.js';
import { type TargetResult, TargetResults } from './target-results.js';
import { isoTime } from './time-text.js';

/** A result is held against its estimate if it comes within this, or twice `feedback`. */
const SHORTEST_MEMORY_MS = 86_400_000;

export interface EstimateState {
  readonly fitKey: string;
  readonly error: LiveErrorState;
  readonly notYetKnown: readonly TargetResult[];
}

const rounded = (value: number): number => Number(value.toPrecision(3));

/** A soft sensor or a classifier in the pipeline: its estimates, and how they meet the lab's. */
export class EstimateStage {
  readonly subtopic: string;
  readonly #definition: EstimatorDefinition;
  readonly #fitKey: string;
  readonly #about: { target: string; unit?: string };
  readonly #feedbackMs: number;
  readonly #targetResults: TargetResults;
  readonly #log: EstimateLog;
  readonly #error: LiveError;
  readonly #learner: Learner<Estimating>;
  /** A file gives a result at its sampling time. Nothing shows it before `feedback` has passed. */
  readonly #notYetKnown: TargetResult[];
  #estimate?: Estimate;
  #record: object;

  constructor(
    asset: AssetDefinition,
    definition: EstimatorDefinition,
    makeLearner: MakeLearner,
    fitKey: string,
    checkpoint?: EstimateState,
  ) {
    const { target } = definition.settings;
    const saved = checkpoint?.fitKey === fitKey ? checkpoint : undefined;
    this.subtopic = estimatorPart(definition);
    this.#definition = definition;
    this.#fitKey = fitKey;
    this.#about = { target, unit: tagContext(asset).unitOf(target) };
    this.#feedbackMs = feedbackMsOf(definition);
    this.#targetResults = new TargetResults(asset, definition);
    this.#log = new EstimateLog(asset.sampleMs, Math.max(SHORTEST_MEMORY_MS, 2 * this.#feedbackMs));
    this.#error = new LiveError(saved?.error);
    this.#notYetKnown = [...(saved?.notYetKnown ?? [])];
    this.#record = this.#recordOf(this.#error.figures());
    this.#learner = makeLearner(this.subtopic, (model, state, replaced) => {
      const estimating = new Estimating(asset, definition, model?.body, state);
      if (replaced instanceof Estimating) estimating.takeOverFrom(replaced);
      // A new version must not wait for the lab to say again what it has said.
      if (state === undefined)
        estimating.noteResults([...this.#error.results, ...this.#notYetKnown]);
      return estimating;
    });
  }

  get hasDrifted(): boolean {
    return this.#error.hasDrifted;
  }

  /** Called while the frame is derived, so that formulas and later stages can read the estimate. */
  estimate(frame: DraftFrame): void {
    const estimating = this.#learner.analytic;
    const results = this.#targetResults.in(frame);
    estimating.noteResults(results);
    for (const result of results) {
      // In order of sampling, so that a correction does not wait behind a newer result.
      const at = this.#notYetKnown.findLastIndex((each) => each.sampledAtMs <= result.sampledAtMs);
      this.#notYetKnown.splice(at + 1, 0, result);
    }
    this.#estimate = estimating.step(frame);
    const guess = guessOf(this.#estimate);
    if (guess) this.#log.add(frame.timeMs, guess);
  }

  tell(out: Messages): void {
    const hadDrifted = this.hasDrifted;
    this.#scoreKnownResults(out.timeMs);
    const shown = { ...this.#estimate, ...this.#record };
    out.displays.push({ subtopic: this.subtopic, shown });
    if (this.hasDrifted === hadDrifted) return;
    const { name } = this.#definition;
    out.events.push({
      kind: hadDrifted ? 'recovered' : 'drifted',
      text: `Estimates of ${name} ${hadDrifted ? 'agree with the lab again' : 'no longer agree with the lab'}`,
      estimator: name,
    });
  }

  save(): EstimateState {
    return { fitKey: this.#fitKey, error: this.#error.save(), notYetKnown: [...this.#notYetKnown] };
  }

  #scoreKnownResults(timeMs: number): void {
    const waiting = this.#notYetKnown;
    // One dated after this frame is from before the clock was set back.
    const isKnown = ({ sampledAtMs }: TargetResult): boolean =>
      sampledAtMs + this.#feedbackMs <= timeMs || sampledAtMs > timeMs;
    if (waiting.length === 0 || !isKnown(waiting[0])) return;
    while (waiting.length > 0 && isKnown(waiting[0])) {
      const result = waiting.shift() as TargetResult;
      this.#error.add(result, this.#log.at(result.sampledAtMs));
    }
    for (const { sampledAtMs } of this.#error.results.filter((each) => each.sampledAtMs > timeMs))
      this.#error.add({ sampledAtMs, value: null });
    const figures = this.#error.figures();
    this.#error.judge(figures, this.#learner.analytic.promisedHitShare);
    this.#record = this.#recordOf(figures);
  }

  #recordOf({ results, hitShare, rmse }: ErrorFigures): object {
    const last = this.#error.results.at(-1);
    const figures =
      this.#definition.kind === 'classifiers'
        ? { accuracy: rounded(hitShare) }
        : { rmse: rounded(rmse), covered: rounded(hitShare) };
    return {
      ...this.#about,
      lastResult: last && {
        sampled: isoTime(last.sampledAtMs),
        value: last.value,
        estimate: last.guess?.value ?? null,
      },
      liveError: results > 0 ? { results, ...figures } : undefined,
      drifted: this.hasDrifted || undefined,
    };
  }
}
