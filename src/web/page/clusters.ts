import { clusterMap } from '../../analytics/monitor/cluster-map.js';
import { tagContext } from '../../asset/definition.js';
import type { DerivedFrame } from '../../asset/frame-deriver.js';
import { labOnlySlots } from '../../asset/monitor-stage.js';
import type { AssetPipeline } from '../../asset/pipeline.js';
import { pairsOf, type TagAxis } from '../charts/tag-pairs.js';
import { usualRange } from '../charts/thinning.js';
import { forChart } from './buckets.js';
import { narrowed, type Walk, walkFrames } from './history-walk.js';
import type { ClusterAxis, Clusters } from './views.js';

const MOST_POINTS = 500;
/** Lab results are rare, and it takes months of them to show a shape. */
const LOOK_BACK = { frames: 3000, labMs: 90 * 86_400_000 };

/** A monitor's first-level clusters among recent frames, on the two tags that tell most now. */
export async function clustersOf(
  pipeline: AssetPipeline,
  index: number,
  walk: Omit<Walk, 'fromMs'>,
): Promise<Clusters> {
  const { watch } = pipeline;
  const map = watch && clusterMap(watch.monitorStateAt(index));
  if (!map || map.tags.length < 2) return {};
  const isOfLab = labOnlySlots(pipeline.asset, pipeline.asset.monitors[index].settings).length > 0;
  const asset = narrowed(pipeline.asset, map.tags);
  const slots = map.tags.map(tagContext(asset).slotOf);
  const spanMs = isOfLab ? LOOK_BACK.labMs : LOOK_BACK.frames * asset.sampleMs;
  const axes = map.tags.map(
    (tag, axis): TagAxis => ({
      tag,
      values: [],
      centres: map.centres.map((centre) => forChart(centre[axis])),
    }),
  );
  let lastStep: number | undefined;
  const visit = (frame: DerivedFrame): void => {
    const step = Math.floor((MOST_POINTS * frame.timeMs) / spanMs);
    const isNews = !isOfLab || slots.some((slot) => frame.fresh[slot]);
    if (step === lastStep || frame.running === false || !isNews) return;
    lastStep = step;
    for (const [axis, slot] of slots.entries())
      axes[axis].values.push(forChart(frame.values[slot]));
  };
  await walkFrames({ ...walk, fromMs: walk.toMs - spanMs }, asset, { frame: visit });
  const [[x, y]] = pairsOf(axes, 1);
  const blamed = axes.find(({ tag }) => tag === watch.verdictAt(index).contributors[0]?.tag);
  const shown = ({ tag, values, centres }: TagAxis): ClusterAxis => ({
    tag,
    values,
    centres,
    range: usualRange(values, centres),
  });
  return { axes: [shown(x), shown(blamed && blamed.tag !== x.tag ? blamed : y)], edges: map.edges };
}
