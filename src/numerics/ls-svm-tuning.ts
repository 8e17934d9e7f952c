// Chooses an LS-SVM's settings: a kernel width for each group of dimensions, the weight of the
// linear part, and γ.
import { kernelSumAt } from './kernel-blend.js';
import { LsSvm, type LsSvmSettings, landmarkSolver } from './ls-svm.js';
import { type Examples, pickExamples, sliceExamples } from './points.js';
import { clamp, dot, spreadIndices } from './summary-statistics.js';

const STRIDE = Math.log(4);
/** How far each knob may turn, as a logarithm. Within it the system stays well conditioned. */
const REACH = 5 * STRIDE;
const GAMMA = { start: 10, least: 0.01, most: 1e4 };
/** The prior variance of the logarithm of each setting. It matters where examples are few. */
const PRIOR_VARIANCE = 4;
const EVIDENCE_TRIALS = 150;
const TRIAL = { rows: 4000, landmarks: 200, most: 28, laterShare: 0.25, leastGain: 0.002 };

interface CompassSearch {
  readonly cost: (knobs: Float64Array) => number;
  readonly knobs: number;
  readonly strides: readonly number[];
  readonly mostTrials: number;
  readonly leastGain: number;
}

/** From all knobs at 0, turns one after another for as long as that lowers the cost. */
function compassSearch(search: CompassSearch): Float64Array {
  let best = new Float64Array(search.knobs);
  let least = search.cost(best);
  let trials = 1;
  const turn = (knob: number, by: number): boolean => {
    const tried = best.slice();
    tried[knob] += by;
    if (Math.abs(tried[knob]) > REACH || trials++ >= search.mostTrials) return false;
    const cost = search.cost(tried);
    if (!(cost < least - search.leastGain)) return false;
    [best, least] = [tried, cost];
    return true;
  };
  for (const stride of search.strides) {
    for (let knob = 0; knob < search.knobs; knob++) {
      const by = [stride, -stride].find((each) => turn(knob, each));
      while (by !== undefined && turn(knob, by));
    }
  }
  return best;
}

/** −2 log marginal likelihood, but for a constant, of blocks that each have a model of their own. */
export function evidenceCost(blocks: readonly Examples[], settings: LsSvmSettings): number {
  let [squares, logDeterminant, freedom] = [Number.MIN_VALUE, 0, 0];
  for (const block of blocks) {
    const { evidence } = new LsSvm(block, settings);
    squares += evidence.squares;
    logDeterminant += evidence.logDeterminant;
    freedom += block.points.length - 1;
  }
  return freedom * Math.log(squares) + logDeterminant;
}

/**
 * The settings under which `blocks` are likeliest.
 * `groups[d]` numbers, from 0, the group that shares dimension d's width.
 */
export function tuneByEvidence(
  blocks: readonly Examples[],
  groups: readonly number[],
): LsSvmSettings {
  const settingsAt = ([gamma, overall, linear, ...own]: Float64Array): LsSvmSettings => ({
    gamma: clamp(GAMMA.start * Math.exp(gamma), GAMMA.least, GAMMA.most),
    linear: Math.exp(linear - overall),
    sharpness: Float64Array.from(groups, (at) => Math.exp(overall + own[at]) / (2 * groups.length)),
  });
  const cost = (knobs: Float64Array): number =>
    evidenceCost(blocks, settingsAt(knobs)) + dot(knobs, knobs) / PRIOR_VARIANCE;
  return settingsAt(
    compassSearch({
      cost,
      knobs: 4 + Math.max(...groups),
      strides: [STRIDE, STRIDE, STRIDE / 2],
      mostTrials: EVIDENCE_TRIALS,
      leastGain: 0.2,
    }),
  );
}

/** Turns the widths by knobs, judging by how well earlier examples predict later ones. */
function refine(
  examples: Examples,
  start: LsSvmSettings,
  knobOf: readonly number[],
  landmarks: number,
  { strides, mostTrials }: Pick<CompassSearch, 'strides' | 'mostTrials'>,
): LsSvmSettings {
  const cut = Math.round((1 - TRIAL.laterShare) * examples.points.length);
  const [earlier, later] = [sliceExamples(examples, 0, cut), sliceExamples(examples, cut)];
  let best = { settings: start, cost: Infinity };
  const cost = (knobs: Float64Array): number => {
    const sharpness = start.sharpness.map((value, d) => value * Math.exp(knobs[knobOf[d]]));
    const solve = landmarkSolver(earlier, { ...start, sharpness }, landmarks);
    const tried = [0.2, 1, 5].map((factor) => {
      const gamma = clamp(factor * best.settings.gamma, GAMMA.least, GAMMA.most);
      const model = solve(gamma);
      const errors = later.targets.map((target, i) => target - kernelSumAt(model, later.points[i]));
      return { settings: { ...start, sharpness, gamma }, cost: Math.log(dot(errors, errors)) };
    });
    const least = tried.reduce((a, b) => (b.cost < a.cost ? b : a));
    if (least.cost < best.cost - TRIAL.leastGain) best = least;
    return least.cost;
  };
  const knobs = 1 + Math.max(...knobOf);
  compassSearch({ cost, knobs, strides, mostTrials, leastGain: TRIAL.leastGain });
  return best.settings;
}

/**
 * Many examples bear finer detail than a block of them shows. Each width is tried on a small
 * model, and then all of them together at full size.
 */
export function refineOnLater(
  examples: Examples,
  start: LsSvmSettings,
  groups: readonly number[],
  mostSupports: number,
): LsSvmSettings {
  const count = examples.points.length;
  const some = pickExamples(examples, spreadIndices(count, TRIAL.rows));
  const shaped = refine(some, start, groups, TRIAL.landmarks, {
    strides: [STRIDE, STRIDE],
    mostTrials: TRIAL.most,
  });
  const together = groups.map(() => 0);
  return refine(examples, shaped, together, mostSupports, { strides: [1], mostTrials: 3 });
}
