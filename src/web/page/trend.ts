import { benchmarkTags } from '../../analytics/benchmark/settings.js';
import {
  type AssetDefinition,
  type EstimatorDefinition,
  tagContext,
  tagsBySlot,
} from '../../asset/definition.js';
import { tagsIn } from '../../asset/formula/expression.js';
import { GUIDANCE_SUBTOPIC } from '../../asset/guidance-stage.js';
import type { AssetPipeline } from '../../asset/pipeline.js';
import { secondsOf } from '../charts/thinning.js';
import { BucketMeans, TimeGrid } from './buckets.js';
import { coarser } from './coarser.js';
import { EstimateTrend } from './estimate-trend.js';
import { guidanceTrends } from './guidance-trend.js';
import { ESTIMATED_FRAMES, narrowed, type Walk, walkFrames } from './history-walk.js';
import { leadingTags, Present } from './live-views.js';
import type { ViewedAsset } from './plant-view.js';
import type { ShownGuidance, TagTrend, Trend } from './views.js';

const USUAL_CHARTS = 6;
/** Over many days, each swing of load would fill a small chart with ink. */
const LONG_SPAN = { fromMs: 2 * 86_400_000, steps: 4 };

/** The objective and each lever, what is estimated, what alerts blame, and then the leading tags. */
function chartedTags({ asset, watch }: AssetPipeline): string[] {
  const { benchmark } = asset;
  const blamed = watch?.alerts.active.flatMap(
    ({ contributors, tag }) => contributors?.[0]?.tag ?? tag ?? [],
  );
  const needed = new Set([
    ...(benchmark ? [benchmark.objective, ...benchmark.levers.map(({ tag }) => tag)] : []),
    ...asset.estimators.map(({ settings }) => settings.target),
    ...(blamed ?? []).filter((tag) => asset.tagOrder.includes(tag)),
  ]);
  return [...new Set([...needed, ...leadingTags(asset)])].slice(
    0,
    Math.max(USUAL_CHARTS, needed.size),
  );
}

function tagsForGuidance({ benchmark, limits }: AssetDefinition): string[] {
  return [
    ...(benchmark ? benchmarkTags(benchmark).map(({ tag }) => tag) : []),
    ...limits.flatMap(({ margin }) => tagsIn(margin)),
  ];
}

function stopsIn(stoppedShares: readonly number[], grid: TimeGrid): [number, number][] {
  const stops: [number, number][] = [];
  for (const [bucket, share] of stoppedShares.entries()) {
    if (!(share > 0.5)) continue;
    const [from, to] = [bucket - 1, bucket].map((each) => secondsOf(grid.endMs(each)));
    const last = stops.at(-1);
    if (last?.[1] === from) last[1] = to;
    else stops.push([from, to]);
  }
  return stops;
}

/** Means leave out the frames of a stop, whose values would flatten all the others. */
export async function trendOf(viewed: ViewedAsset, walk: Walk): Promise<Trend> {
  const { pipeline } = viewed;
  const charted = chartedTags(pipeline);
  const asset = narrowed(pipeline.asset, [...charted, ...tagsForGuidance(pipeline.asset)]);
  const [tags, { slotOf }] = [tagsBySlot(asset), tagContext(asset)];
  const grid = new TimeGrid(walk.fromMs, walk.toMs, asset.sampleMs);
  const [means, stopped] = [tags.length, 1].map((width) => new BucketMeans(grid.count, width));
  const estimatorOf = (tag: string): EstimatorDefinition | undefined =>
    asset.estimators.find(({ settings }) => settings.target === tag);
  const labs = charted
    .filter((tag) => tags[slotOf(tag)].lab || estimatorOf(tag))
    .map((tag) => {
      const [estimator, slot] = [estimatorOf(tag), slotOf(tag)];
      const isRare = tags[slot].lab || estimator?.kind === 'classifiers';
      return { tag, slot, estimator, isRare, trend: new EstimateTrend(grid, estimator?.kind) };
    });
  await walkFrames(walk, asset, {
    frame({ timeMs, values, texts, running, fresh }) {
      const bucket = grid.bucketOf(timeMs);
      stopped.add(bucket, [running === false ? 1 : 0]);
      if (running !== false) means.add(bucket, values);
      for (const { slot, isRare, trend } of labs) {
        const value = texts?.get(slot) ?? values[slot];
        const isNews = tags[slot].lab ? fresh[slot] : isRare;
        if (isNews && !Number.isNaN(value)) trend.addResult(timeMs, value);
      }
    },
    guess: (by, timeMs, guess) =>
      labs.find(({ estimator }) => estimator === by)?.trend.addGuess(timeMs, guess),
  });
  const guidance = new Present(walk.plant, pipeline).on<ShownGuidance>(GUIDANCE_SUBTOPIC);
  const modelled = await guidanceTrends(viewed, guidance, { asset, grid, means }, walk.pacer);
  const bands = asset.monitors.flatMap(({ settings }) => settings.bands);
  const tagTrend = (tag: string): TagTrend => {
    const lab = labs.find((each) => each.tag === tag);
    const ofLab = lab?.trend.shown();
    return {
      tag,
      actual: ofLab?.classes || (lab?.isRare && lab.estimator) ? [] : means.column(slotOf(tag)),
      ...ofLab,
      model: ofLab?.model ?? modelled.get(tag),
      band: bands.find((band) => band.tag === tag),
    };
  };
  const [spanMs, estimatedMs] = [walk.toMs - walk.fromMs, ESTIMATED_FRAMES.most * asset.sampleMs];
  const trend: Trend = {
    range: [secondsOf(walk.fromMs), secondsOf(walk.toMs)],
    stepMs: grid.stepMs,
    seconds: Array.from({ length: grid.count }, (_, bucket) =>
      secondsOf(Math.min(walk.toMs, grid.middleMs(bucket))),
    ),
    estimatedMs: asset.estimators.length > 0 && estimatedMs < spanMs ? estimatedMs : undefined,
    stops: stopsIn(stopped.column(0), grid),
    tags: charted.map(tagTrend),
  };
  return spanMs > LONG_SPAN.fromMs ? coarser(trend, LONG_SPAN.steps) : trend;
}
