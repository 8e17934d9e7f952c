import { seededRandom } from '../../numerics/random.js';
import { upperTailOfT } from '../../numerics/student-t.js';
import { mean } from '../../numerics/summary-statistics.js';
import type { Estimate } from '../benchmark/guidance.js';
import { shownEstimate } from './ledger.js';

/** The start of a block is not counted: operators are still moving, and the plant answering. */
const WASHOUT_SHARE = 1 / 8;
/** A block with less steady running than this share of its length is too thin to compare. */
const LEAST_COUNTED_SHARE = 0.05;
const FEWEST_PAIRS = 3;
const UPPER_TAIL = 0.05;

export interface TrialSettings {
  readonly fromMs: number;
  readonly blockMs: number;
  /** Of blocks, one with advice and one without, in random order. */
  readonly pairs: number;
}

export interface Block {
  readonly pair: number;
  readonly isOn: boolean;
  readonly untilMs: number;
}

interface Arm {
  frames: number;
  cost: number;
}

/** Plain JSON. */
export interface TrialState {
  readonly settings: TrialSettings;
  /** For each finished pair, the mean cost without advice less the mean cost with it. */
  readonly gains: number[];
  open?: { readonly pair: number; readonly yardstick: number; readonly on: Arm; readonly off: Arm };
}

export interface TrialResult {
  readonly finished: boolean;
  readonly pairs: number;
  /** With a 90 % interval, from three pairs on. */
  readonly gained?: Estimate;
}

/**
 * Alternates advice on and off, and compares neighbouring blocks. Chance orders each pair, so what
 * differs on average is caused by the advice, and slow drift cancels.
 */
export class Trial {
  readonly #settings: TrialSettings;
  readonly #sampleMs: number;
  readonly #startsOn: boolean[];
  readonly #state: TrialState;

  constructor(settings: TrialSettings, sampleMs: number, saved?: TrialState) {
    const random = seededRandom(Math.floor(settings.fromMs / 1000));
    const isSame =
      saved?.settings.fromMs === settings.fromMs && saved.settings.blockMs === settings.blockMs;
    this.#settings = settings;
    this.#sampleMs = sampleMs;
    this.#startsOn = Array.from({ length: settings.pairs }, () => random() < 0.5);
    this.#state = isSame ? { ...structuredClone(saved), settings } : { settings, gains: [] };
  }

  /** Undefined before and after the trial. */
  blockAt(timeMs: number): Block | undefined {
    const { fromMs, blockMs, pairs } = this.#settings;
    const index = Math.floor((timeMs - fromMs) / blockMs);
    if (index < 0 || index >= 2 * pairs) return undefined;
    const pair = index >> 1;
    return {
      pair,
      isOn: this.#startsOn[pair] === (index % 2 === 0),
      untilMs: fromMs + (index + 1) * blockMs,
    };
  }

  /**
   * `cost` is the objective less what conditions explain, signed so that less is better; NaN where
   * the frame does not count. Costs from two `yardstick`s are never compared.
   */
  step(timeMs: number, cost: number, yardstick: number): void {
    const block = this.blockAt(timeMs);
    const state = this.#state;
    if (state.open && state.open.pair !== block?.pair) this.#closePair(state.open);
    if (!block || Number.isNaN(cost)) return;
    if (block.untilMs - timeMs > (1 - WASHOUT_SHARE) * this.#settings.blockMs) return;
    if (state.open?.yardstick !== yardstick) {
      state.open = {
        pair: block.pair,
        yardstick,
        on: { frames: 0, cost: 0 },
        off: { frames: 0, cost: 0 },
      };
    }
    const arm = block.isOn ? state.open.on : state.open.off;
    arm.frames++;
    arm.cost += cost;
  }

  resultAt(timeMs: number): TrialResult {
    const { gains } = this.#state;
    const finished = timeMs >= this.#settings.fromMs && !this.blockAt(timeMs);
    if (gains.length < FEWEST_PAIRS) return { finished, pairs: gains.length };
    const centre = mean(gains);
    const variance =
      gains.reduce((sum, gain) => sum + (gain - centre) ** 2, 0) / (gains.length - 1);
    const halfWidth = criticalT(gains.length - 1) * Math.sqrt(variance / gains.length);
    return { finished, pairs: gains.length, gained: shownEstimate(centre, halfWidth) };
  }

  save(): TrialState {
    return structuredClone(this.#state);
  }

  #closePair({ on, off }: { on: Arm; off: Arm }): void {
    const fewestFrames = (LEAST_COUNTED_SHARE * this.#settings.blockMs) / this.#sampleMs;
    if (Math.min(on.frames, off.frames) >= fewestFrames) {
      this.#state.gains.push(off.cost / off.frames - on.cost / on.frames);
    }
    this.#state.open = undefined;
  }
}

function criticalT(degrees: number): number {
  let [low, high] = [1, 10];
  while (high - low > 1e-4) {
    const middle = (low + high) / 2;
    if (upperTailOfT(middle, degrees) > UPPER_TAIL) low = middle;
    else high = middle;
  }
  return high;
}
