import { Guide } from '../../analytics/benchmark/guide.js';
import type { BenchmarkModel } from '../../analytics/benchmark/model.js';
import { type AssetDefinition, tagContext } from '../../asset/definition.js';
import { compileLimit } from '../../asset/limits.js';
import { BENCHMARK_PART } from '../../asset/model-parts.js';
import type { BucketMeans, TimeGrid } from './buckets.js';
import type { Pacer } from './history-walk.js';
import type { ViewedAsset } from './plant-view.js';
import type { ShownGuidance, TagTrend } from './views.js';

const DAY_MS = 86_400_000;

interface Means {
  /** The asset as it was narrowed for them. */
  readonly asset: AssetDefinition;
  readonly grid: TimeGrid;
  readonly means: BucketMeans;
}

/** By tag, what the model now in use makes of each step's means. History keeps no guidance. */
export async function guidanceTrends(
  { models, pipeline }: ViewedAsset,
  now: ShownGuidance | undefined,
  { asset, grid, means }: Means,
  pacer: Pacer,
): Promise<Map<string, TagTrend['model']>> {
  const trends = new Map<string, TagTrend['model']>();
  const [{ benchmark }, trained] = [asset, models.get(BENCHMARK_PART)];
  if (!benchmark || !trained) return trends;
  const model = trained.body as BenchmarkModel;
  const mayAdvise = trained.released && !!model.advice && !pipeline.isAdviceWithdrawn;
  // Steps and settling times pace an operator's moves, which these means do not show.
  const settings = { ...benchmark, levers: benchmark.levers.map(({ tag }) => ({ tag })) };
  const limits = asset.limits.map(compileLimit);
  const context = { ...tagContext(asset), sampleMs: grid.stepMs, limits, mayAdvise };
  let guide = new Guide(settings, model, context);
  const status = mayAdvise ? 'advice' : 'reference';
  const shown = [];
  for (let bucket = 0; bucket < grid.count; bucket++) {
    // Over days a guide judges whether its advice still holds, which such means cannot tell it.
    if (grid.endMs(bucket) % DAY_MS < grid.stepMs) guide = new Guide(settings, model, context);
    const given = guide.step(grid.endMs(bucket), means.row(bucket), {
      running: true,
      steady: true,
    });
    shown.push(given.status === status ? given : undefined);
    if (pacer.isDue) await pacer.pause();
  }
  const centre = shown.map((each) => each?.objective.benchmark ?? Number.NaN);
  trends.set(benchmark.objective, { kind: 'benchmark', centre });
  // A trial's blocks without advice must show no target, here as little as anywhere.
  if (asset.trial && (!now || now.trial?.on === false)) return trends;
  for (const { tag } of benchmark.levers) {
    const levers = shown.map((each) => each?.levers[tag]);
    const [centre, low, high] = (['target', 'low', 'high'] as const).map((key) =>
      levers.map((lever) => lever?.[key] ?? Number.NaN),
    );
    if (centre.some(Number.isFinite))
      trends.set(tag, { kind: mayAdvise ? 'target' : 'reference', centre, low, high });
  }
  return trends;
}
