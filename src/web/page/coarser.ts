import { mean } from '../../numerics/summary-statistics.js';
import { forChart } from './buckets.js';
import type { TagTrend, Trend } from './views.js';

/** Joins each `steps` points into one. The model was asked at the finer steps, where it holds. */
export function coarser(trend: Trend, steps: number): Trend {
  const stepMs = steps * trend.stepMs;
  const byStep = new Map<number, number[]>();
  for (const [point, seconds] of trend.seconds.entries()) {
    const step = Math.ceil((1000 * seconds) / stepMs);
    byStep.set(step, [...(byStep.get(step) ?? []), point]);
  }
  const groups = [...byStep.values()];
  const joinedTag = (tag: TagTrend): TagTrend => {
    const { actual, model, classes } = tag;
    // Both lines are means over the same times, or else their gap would be one of load.
    const counted = actual.length > 0 ? actual : (model?.centre ?? []);
    const known = groups.map((points) => points.filter((point) => !Number.isNaN(counted[point])));
    const joined = (values: readonly number[]): number[] =>
      known.map((points) => {
        const own = points.map((point) => values[point]);
        return classes ? (own.at(-1) ?? Number.NaN) : forChart(mean(own));
      });
    return {
      ...tag,
      actual: actual.length > 0 ? joined(actual) : actual,
      model: model && {
        kind: model.kind,
        centre: joined(model.centre),
        low: model.low && joined(model.low),
        high: model.high && joined(model.high),
      },
    };
  };
  const seconds = groups.map((points) => mean(points.map((point) => trend.seconds[point])));
  return { ...trend, stepMs, seconds, tags: trend.tags.map(joinedTag) };
}
