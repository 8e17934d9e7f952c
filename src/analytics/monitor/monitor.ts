import { bandContributors, bandSide } from './bands.js';
import type { FrameNotes, MonitorContext } from './context.js';
import type { Contrast } from './contrast.js';
import { contributorsOf, culpritsOf, moversAmong } from './contributors.js';
import { Detector, type DetectorState } from './detector.js';
import { type Improvement, ImprovementJudge, type ImprovementState } from './improvement.js';
import type { NormalModel } from './normal-model.js';
import { Probation, type ProbationState } from './probation.js';
import { unexplainedResidual } from './remainder.js';
import { Scorer, type ScorerState } from './scorer.js';
import type { Band, MonitorSettings } from './settings.js';
import { type Contributor, type MonitorStatus, shownScore, type Verdict } from './verdict.js';
import { WarmUp, type WarmUpState } from './warm-up.js';

/** Plain JSON. A state from training has only `model` and `contrasts`. */
export interface MonitorState {
  readonly model?: NormalModel;
  readonly contrasts?: readonly { readonly band: Band; readonly contrast: Contrast }[];
  readonly warmUp?: WarmUpState;
  readonly probation?: ProbationState;
  readonly detector?: DetectorState;
  readonly improvement?: ImprovementState;
  readonly remainder?: ScorerState;
}

const NO_NOTES: FrameNotes = {};
const NO_CONTRIBUTORS: readonly Contributor[] = [];

/** Judges each frame against normal operation, the bands and the objective. See docs/monitors.md. */
export class Monitor {
  readonly #settings: MonitorSettings;
  readonly #context: MonitorContext;
  readonly #bands: { band: Band; slot: number }[];
  readonly #judge: ImprovementJudge;
  /** Of the tags while warming up, and then of the model's axes. */
  #slots: number[] = [];
  #warmUp: WarmUp | undefined;
  #detector: Detector | undefined;
  #probation: Probation | undefined;
  /** Scores what an improvement leaves unexplained, for as long as there is one. */
  #remainder: Scorer | undefined;

  constructor(settings: MonitorSettings, state: MonitorState | undefined, context: MonitorContext) {
    this.#settings = settings;
    this.#context = context;
    this.#bands = settings.bands.map((band) => ({ band, slot: context.slotOf(band.tag) }));
    this.#judge = new ImprovementJudge(settings, context, state?.improvement);
    if (!state?.model) {
      this.#startWarmUp(state?.warmUp);
      return;
    }
    this.#probation = state.probation && new Probation(state.probation);
    const { yardstick } = this.#start(state.model, state.detector).space;
    this.#remainder = state.remainder && new Scorer(yardstick, state.remainder);
  }

  /** How much running its model was trained on: 0 while it is warming up. */
  get trainedMs(): number {
    const space = this.#detector?.space;
    return space ? space.trainedFrames * space.stepMs : 0;
  }

  step(timeMs: number, values: Float64Array, notes: FrameNotes = NO_NOTES): Verdict {
    const score = this.#detector?.step(timeMs, values, this.#slots);
    const detector = score === undefined ? undefined : this.#detector;
    const improvement = this.#judge.step(timeMs, values, notes, detector);
    const unexplained = detector && this.#unexplained(detector, improvement);
    const breached = this.#breachedBands(values);

    let status: MonitorStatus = detector ? 'normal' : this.#warmUp ? 'learning' : 'unknown';
    let contributors = NO_CONTRIBUTORS;
    if (detector && unexplained) {
      status = 'anomalous';
      contributors = this.#contributors(detector, values, improvement, unexplained);
    } else if (breached) {
      status = 'anomalous';
    } else if (detector?.isUnfamiliar && improvement.isSustained) {
      status = 'novel';
      contributors = this.#contributors(detector, values, improvement);
    } else if (improvement.bands.length > 0 && status !== 'unknown') {
      status = 'novel';
    }
    const outside = breached ?? (status === 'novel' ? improvement.bands : undefined);
    if (outside && contributors.length === 0) {
      const { slotOf } = this.#context;
      contributors = bandContributors(
        outside.map((band) => ({ band, value: values[slotOf(band.tag)] })),
      );
    }
    if (!breached) this.#learn(timeMs, values, detector);

    let verdict: Verdict = {
      status,
      score: score === undefined ? null : shownScore(score),
      contributors,
    };
    if (outside?.length) verdict = { ...verdict, outOfBand: outside.map(({ tag }) => tag) };
    const frozen = notes.frozen?.length
      ? notes.frozen.filter((tag) => this.#watches(tag))
      : undefined;
    return frozen?.length ? { ...verdict, frozen } : verdict;
  }

  /**
   * Takes the present unfamiliar operation as one more kind of normal, and says whether there was
   * any. What was normal stays so, and bands still apply.
   */
  acceptEpisode(): boolean {
    const isAccepted = this.#detector?.accept() === true;
    if (isAccepted) this.#remainder = undefined;
    return isAccepted;
  }

  save(): MonitorState {
    return {
      model: this.#detector?.space.save(),
      warmUp: this.#warmUp?.save(),
      probation: this.#probation?.save(),
      detector: this.#detector?.save(),
      improvement: this.#judge.save(),
      remainder: this.#remainder?.save(),
    };
  }

  #startWarmUp(state?: WarmUpState): void {
    const { tags } = this.#settings;
    this.#detector = this.#remainder = undefined;
    this.#slots = tags.map((tag) => this.#context.slotOf(tag));
    this.#warmUp = new WarmUp(tags, this.#context.sampleMs, state);
  }

  #start(model: NormalModel, state?: DetectorState): Detector {
    this.#warmUp = undefined;
    this.#slots = model.axes.map(({ tag }) => this.#context.slotOf(tag));
    this.#detector = new Detector(model, state);
    return this.#detector;
  }

  #learn(timeMs: number, values: Float64Array, detector?: Detector): void {
    detector?.learn();
    const model = this.#warmUp?.add(timeMs, values, this.#slots);
    if (model) this.#probation = Probation.ifShort(this.#start(model));
    const outcome = detector && this.#probation?.step(detector);
    if (outcome) this.#probation = undefined;
    if (outcome === 'failed') this.#startWarmUp({ isPatient: true });
  }

  /** The scorer of whatever is unfamiliar and no improvement, if anything is. */
  #unexplained(detector: Detector, improvement: Improvement): Scorer | undefined {
    const { scorer } = detector.nearest;
    if (improvement.excused.length === 0) {
      this.#remainder = undefined;
      return detector.isUnfamiliar ? scorer : undefined;
    }
    if (!this.#remainder) {
      // A fault that came before the improvement must not drop out while a new window fills.
      this.#remainder = new Scorer(scorer.yardstick);
      const { shift } = this.#remainder;
      shift.set(scorer.shift);
      for (const axis of improvement.excused) shift[axis] = Number.NaN;
      scorer.yardstick.lasting.fillIn(shift);
    }
    const score = this.#remainder.update(
      unexplainedResidual(detector, improvement),
      detector.nearest.doubt,
    );
    return score > 1 && detector.isUnfamiliar ? this.#remainder : undefined;
  }

  #breachedBands(values: Float64Array): Band[] | undefined {
    let breached: Band[] | undefined;
    for (const { band, slot } of this.#bands) {
      if (bandSide(band, values[slot]) === 'bad') breached = [...(breached ?? []), band];
    }
    return breached;
  }

  /** Those of the unexplained part if there is one, and otherwise those of the improvement. */
  #contributors(
    detector: Detector,
    values: Float64Array,
    { excused }: Improvement,
    unexplained?: Scorer,
  ): Contributor[] {
    const { space, nearest, drift } = detector;
    const point = excused.length > 0 ? nearest.point.slice() : nearest.point;
    if (unexplained) for (const axis of excused) point[axis] = Number.NaN;
    const culprits = unexplained
      ? culpritsOf(space, unexplained, point, detector.jumps)
      : moversAmong(
          excused.filter((axis) => !Number.isNaN(point[axis])),
          (axis) => detector.standingOf(axis),
        );
    const actuals = this.#slots.map((slot) => values[slot]);
    const offsets = nearest.offset.map((offset, axis) => offset + drift[axis]);
    return contributorsOf(space, culprits, { point, actuals, offsets });
  }

  #watches(tag: string): boolean {
    return this.#settings.tags.includes(tag) || this.#bands.some(({ band }) => band.tag === tag);
  }
}
