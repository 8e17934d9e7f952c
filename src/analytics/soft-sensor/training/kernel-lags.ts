// Where gains change from one regime to another, a linear fit leaves so much unexplained that lags
// hide in it. Here each input is moved to the window under which the multi-model is likeliest.
import { evidenceCost, tuneByEvidence } from '../../../numerics/ls-svm-tuning.js';
import { partition } from '../../../numerics/multi-model.js';
import { type Examples, pickExamples, transposed } from '../../../numerics/points.js';
import type { Random } from '../../../numerics/random.js';
import { spectralClusters } from '../../../numerics/spectral.js';
import { dot, spreadIndices } from '../../../numerics/summary-statistics.js';
import type { Term } from '../model.js';
import { type Casebook, presentTerm } from './casebook.js';
import { tabulate } from './scaled-cases.js';
import { robustResiduals } from './strays.js';
import { horizonOf, isAvailable, windowsOf } from './windows.js';

const CASES = { most: 150, leastEachTerm: 6 };
/** What a move must gain, in twice the log-likelihood, in an input whose windows are much alike. */
const BAR = 8;
const SINGLE_LAGS = 16;
const SWEEPS = 2;

/** What one of these cases is worth, where the errors of neighbours are alike. */
function caseWorth(examples: Examples): number {
  const left = robustResiduals(examples);
  const alike = Math.max(0, dot(left.subarray(1), left) / dot(left, left)) ** 2;
  return (1 - alike) / (1 + alike);
}

/** The less an input resembles its own last frame, the more chances its windows have to fit. */
function chancesOf(book: Casebook, tag: string, cases: readonly number[]): number {
  const [now, before] = transposed(
    tabulate(book, [presentTerm(tag), { tag, nearest: 1, farthest: 1 }], cases).points,
  );
  return 1 + SINGLE_LAGS * 2 * (1 - dot(now, before) / cases.length);
}

export function shiftByKernel(
  book: Casebook,
  found: readonly Term[],
  allCases: readonly number[],
  random: Random,
): Term[] {
  const terms = [...found];
  const cases = spreadIndices(allCases.length, CASES.most).map((at) => allCases[at]);
  const usesResults = terms.some(({ tag }) => tag === book.settings.target);
  if (usesResults || cases.length < CASES.leastEachTerm * terms.length) return terms;
  const horizon = horizonOf(book, allCases);
  const start = tabulate(book, terms, cases);
  const clusters = partition(start.points, spectralClusters, random);
  // With more cases than are looked at here, the linear search had the better view.
  const caution = Math.log(Math.E * (allCases.length / cases.length)) / caseWorth(start);
  const blocksOf = (tried: readonly Term[]): Examples[] => {
    const examples = tabulate(book, tried, cases);
    return clusters.map((cluster) => pickExamples(examples, cluster));
  };
  for (let sweep = 0, moved = true; sweep < SWEEPS && moved; sweep++) {
    moved = false;
    const settings = tuneByEvidence(blocksOf(terms), [...terms.keys()]);
    for (const [at, { tag }] of found.entries()) {
      if (terms.some((other, place) => other.tag === tag && place !== at)) continue;
      const bar = caution * (BAR + 2 * Math.log(chancesOf(book, tag, cases)));
      const costOf = (term: Term): number =>
        evidenceCost(blocksOf(terms.with(at, term)), settings) + (term.farthest > 0 ? bar : 0);
      let least = costOf(terms[at]) - (terms[at].farthest > 0 ? bar / 2 : 0);
      for (const window of windowsOf(tag, horizon, SINGLE_LAGS)) {
        if (!isAvailable(book, window, cases)) continue;
        const cost = costOf(window);
        if (cost < least) [terms[at], least, moved] = [window, cost, true];
      }
    }
  }
  return terms;
}
