import { bandSide } from './bands.js';
import type { FrameNotes, MonitorContext } from './context.js';
import type { Detector } from './detector.js';
import { type LeadState, UsualLead } from './lead.js';
import { windowFrames } from './pace.js';
import type { Band, Better, MonitorSettings } from './settings.js';
import { Streak, type StreakState } from './streak.js';
import { LARGEST_VALUE } from './training-rows.js';

/** In standard deviations: a tag has left its usual level. */
const DISPLACED = 3;

/** A tag that has a better direction. */
interface Goal {
  readonly tag: string;
  readonly slot: number;
  readonly better: Better;
  readonly band?: Band;
  readonly isObjective: boolean;
  /** A computed objective also improves when one of its meters fails, so alone it proves nothing. */
  readonly needsLever: boolean;
  readonly streak: Streak;
}

interface Lever {
  readonly tag: string;
  /** Of the objective being good while this lever is displaced. */
  readonly streak: Streak;
  /** The moving mean of its residual, in scales. */
  displacement: number;
}

export interface Improvement {
  /** Axes whose departure is for the better, or comes with such a one. */
  readonly excused: number[];
  /** The levers among them. */
  readonly causes: number[];
  /** The axes of the operating condition, which no lever moves. */
  readonly conditions: number[];
  /** Bands whose better end has been passed, freshly and for long enough. */
  readonly bands: Band[];
  /** Whether an excused departure is a fresh and sustained improvement. */
  isSustained: boolean;
}

export interface ImprovementState {
  readonly goals: [string, StreakState][];
  readonly levers: [string, StreakState & { displacement: number }][];
  readonly lead: LeadState;
}

/** Finds what in a frame is better than usual, by the bands and by the benchmark's objective. */
export class ImprovementJudge {
  readonly #goals: Goal[];
  readonly #levers: Lever[];
  /** The objective, and the tags that must move for it to. */
  readonly #effects: readonly string[];
  readonly #conditions: readonly string[];
  readonly #usualLead: UsualLead;

  constructor(settings: MonitorSettings, context: MonitorContext, state?: ImprovementState) {
    const { objective, labTags, slotOf, sampleMs } = context;
    const isLab = (tag: string): boolean => labTags?.has(tag) === true;
    const streakOf = (tag: string, saved?: StreakState): Streak =>
      new Streak(isLab(tag), windowFrames(sampleMs), saved);
    const directions = new Map(objective ? [[objective.tag, objective.better]] : []);
    for (const { tag, better } of settings.bands) if (better) directions.set(tag, better);
    const [savedGoals, savedLevers] = [new Map(state?.goals), new Map(state?.levers)];
    this.#goals = [...directions].map(([tag, better]) => {
      const isObjective = tag === objective?.tag;
      return {
        tag,
        slot: slotOf(tag),
        better,
        band: settings.bands.find((band) => band.tag === tag),
        isObjective,
        needsLever: isObjective && !isLab(tag) && objective.computedFrom.length > 0,
        streak: streakOf(tag, savedGoals.get(tag)),
      };
    });
    const { tag: aim = '', levers = [], conditions = [], computedFrom = [] } = objective ?? {};
    this.#levers = levers
      .filter((tag) => settings.tags.includes(tag))
      .map((tag) => ({
        tag,
        streak: streakOf(aim, savedLevers.get(tag)),
        displacement: savedLevers.get(tag)?.displacement ?? 0,
      }));
    this.#conditions = conditions;
    this.#usualLead = new UsualLead(sampleMs, state?.lead);
    this.#effects = [aim, ...computedFrom].filter(
      (tag) => !conditions.includes(tag) && !levers.includes(tag),
    );
  }

  /** `detector` has just scored this frame, if it is given. */
  step(timeMs: number, values: Float64Array, notes: FrameNotes, detector?: Detector): Improvement {
    const found: Improvement = {
      excused: [],
      causes: [],
      conditions: [],
      bands: [],
      isSustained: false,
    };
    for (const { tag, slot, better, band, isObjective, needsLever, streak } of this.#goals) {
      const value = values[slot];
      const sign = better === 'high' ? 1 : -1;
      const axis = Number.isFinite(value) ? axisOf(detector, tag) : -1;
      const side = band && bandSide(band, value);
      const isUnusual = axis >= 0 && sign * (detector?.standingOf(axis) ?? 0) > DISPLACED;
      // Where a band says how good is good, merely unusual is not enough.
      const isGood = band?.[better] === undefined ? isUnusual : side === 'good';
      const isFresh = notes.fresh?.[slot] !== 0;
      const isSustained = streak.update(timeMs, isGood, isFresh);
      if (!needsLever) {
        if (axis >= 0 && (isUnusual || isGood)) found.excused.push(axis);
        if (isSustained && side === 'good' && band) found.bands.push(band);
        if (isSustained && isGood && axis >= 0) found.isSustained = true;
      }
      if (isObjective && detector) {
        const lead = sign * (value - (notes.benchmark ?? Number.NaN));
        const hasLead = Math.abs(lead) < LARGEST_VALUE;
        // In a condition with no benchmark, only an unusual objective tells anything.
        const isBetter = hasLead
          ? (isGood || lead > 0) && this.#usualLead.isPassedBy(lead)
          : isGood || (axis >= 0 ? false : undefined);
        const isAnyDisplaced = this.#creditLevers(timeMs, isBetter, isFresh, detector, found);
        if (hasLead && !isAnyDisplaced) this.#usualLead.add(lead);
      }
    }
    return found;
  }

  save(): ImprovementState {
    return {
      goals: this.#goals.map(({ tag, streak }) => [tag, streak.save()]),
      levers: this.#levers.map(({ tag, streak, displacement }) => [
        tag,
        { ...streak.save(), displacement },
      ]),
      lead: this.#usualLead.save(),
    };
  }

  /** Each lever earns its own credit, from results while it is displaced. Says whether any is. */
  #creditLevers(
    timeMs: number,
    isBetter: boolean | undefined,
    isFresh: boolean,
    { space, nearest, isUnfamiliar }: Detector,
    found: Improvement,
  ): boolean {
    const axesOf = (tags: readonly string[]): number[] =>
      space.axes.flatMap(({ tag }, axis) => (tags.includes(tag) ? axis : []));
    const effects = isUnfamiliar ? axesOf(this.#effects) : [];
    let isAnyDisplaced = false;
    for (const lever of this.#levers) {
      const [axis] = isUnfamiliar ? axesOf([lever.tag]) : [];
      if (axis === undefined || Number.isNaN(nearest.point[axis])) {
        lever.displacement = 0;
        lever.streak.update(timeMs, false, isFresh);
        continue;
      }
      // A false reading among the effects would make the lever seem out of place.
      const residual = space.residualWithout(nearest.point, effects)[axis];
      lever.displacement += (residual - lever.displacement) / space.yardstick.windowFrames;
      const isDisplaced = Math.abs(lever.displacement) > DISPLACED * space.axes[axis].spread;
      isAnyDisplaced ||= isDisplaced;
      if (lever.streak.update(timeMs, isDisplaced && isBetter, isFresh)) found.causes.push(axis);
    }
    if (found.causes.length === 0) return isAnyDisplaced;
    found.excused.push(...found.causes, ...effects);
    found.conditions.push(...axesOf(this.#conditions));
    found.isSustained = true;
    return true;
  }
}

function axisOf(detector: Detector | undefined, tag: string): number {
  return detector?.space.axes.findIndex((axis) => axis.tag === tag) ?? -1;
}
