// Scores guidance on a stepped plant against what is true of it.
import type { Guidance } from '../../src/analytics/benchmark/guidance.js';
import { middleRange, spreadIndices } from '../../src/numerics/summary-statistics.js';
import { addAdvice, noScore, type Score } from './advice-score.js';
import type { Design, Values } from './stepped-plants.js';

const SCORED_FRAMES = 500;
const GRID_STEPS = 60;

/** No two levers interact, so each is tried in turn across the middle 98 % of its history. */
function leastCostFinder(design: Design, history: readonly Values[]): (now: Values) => number {
  const levers = Object.entries(design.levers).map(([tag, { usual }]) => {
    const [low, high] = middleRange(
      history.map((then) => then[tag] - usual(then)),
      0.01,
    );
    return { tag, usual, low, high };
  });
  return (now) => {
    let best = now;
    for (const { tag, usual, low, high } of levers) {
      for (let step = 0; step <= GRID_STEPS; step++) {
        const tried = { ...best, [tag]: usual(now) + low + (step * (high - low)) / GRID_STEPS };
        if (design.isAllowed?.(tried) !== false && design.cost(tried) < design.cost(best))
          best = tried;
      }
    }
    return design.cost(best);
  };
}

/** `guidance` is for the last of `truths`. Frames that were not called steady do not count. */
export function steppedScore(
  design: Design,
  truths: readonly Values[],
  guidance: readonly Guidance[],
): Score {
  const split = truths.length - guidance.length;
  const leastCost = leastCostFinder(design, truths.slice(0, split));
  const steady = guidance.flatMap((said, at) =>
    said.status === 'none' && said.reason === 'unsteady' ? [] : [at],
  );
  const score = noScore();
  for (const index of spreadIndices(steady.length, SCORED_FRAMES)) {
    const [said, now] = [guidance[steady[index]], truths[split + steady[index]]];
    const followed = { ...now };
    if (said.status === 'advice')
      for (const [tag, { target }] of Object.entries(said.levers)) followed[tag] = target;
    const gain = design.cost(now) - design.cost(followed);
    score.frames++;
    if (design.isAllowed?.(now) !== false) {
      score.attainable += design.cost(now) - leastCost(now);
      score.obtained += gain;
    }
    if (said.status === 'advice')
      addAdvice(score, said, gain, design.isAllowed?.(followed) === false);
  }
  return score;
}
