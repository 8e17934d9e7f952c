import { columnOf } from '../analytics/table.js';
import { type AssetDefinition, tagContext, tagsBySlot } from './definition.js';
import { estimatorPart } from './model-parts.js';
import { durationText, isoTime } from './time-text.js';
import type { FrozenStretch, TrainingTable } from './training-table.js';

const STRETCHES_LISTED = 5;
/** A tag that lacks a value in fewer frames than this share is not worth a line. */
const NOTABLE_MISSING_SHARE = 0.02;
const SPARSE_MISSING_SHARE = 0.9;

/** What an engineer should know of the history before trusting a model made from it. */
export function describeHistory(asset: AssetDefinition, history: TrainingTable): string[] {
  const { timesMs } = history.table;
  const frameCount = timesMs.length;
  const share = (count: number): string => `${Math.round((100 * count) / frameCount)} %`;
  const lines = [
    `${frameCount} frames of ${durationText(asset.sampleMs)}, from ${isoTime(timesMs[0])} ` +
      `to ${isoTime(timesMs[frameCount - 1])}`,
  ];
  const runningCount = history.running.reduce((sum, each) => sum + each, 0);
  if (runningCount < frameCount) {
    lines.push(`${frameCount - runningCount} frames are left out as not running`);
  }
  for (const { name, lab } of tagsBySlot(asset)) {
    const stretches = history.frozen.stretches.filter(({ tag }) => tag === name);
    const frozenCount = stretches.reduce((sum, stretch) => sum + stretch.frameCount, 0);
    const column = columnOf(history.table, name);
    const missingCount = column.reduce((sum, value) => sum + +Number.isNaN(value), -frozenCount);
    const aiming = asset.estimators.find(({ settings }) => settings.target === name);
    if (aiming && !lab) {
      lines.push(`${name} has ${history.results.get(estimatorPart(aiming))?.length} results`);
    } else if (lab) {
      const results = history.freshRows.get(tagContext(asset).slotOf(name)) ?? [];
      lines.push(
        `${name} has ${results.length} lab ${results.length === 1 ? 'result' : 'results'}`,
      );
    } else if (missingCount >= SPARSE_MISSING_SHARE * frameCount && missingCount < frameCount) {
      lines.push(
        `${name} has a believable number in only ${frameCount - missingCount} frames. ` +
          'If those are lab results, give it `lab: true`',
      );
    } else if (missingCount >= NOTABLE_MISSING_SHARE * frameCount) {
      lines.push(`${name} has no believable number in ${share(missingCount)} of frames`);
    }
    if (stretches.length > 0) {
      lines.push(
        `${name} is frozen in ${frozenCount} frames (${share(frozenCount)}), which are not believed:`,
      );
      lines.push(...longestStretches(stretches).map((line) => `  ${line}`));
    }
  }
  return lines;
}

function longestStretches(stretches: readonly FrozenStretch[]): string[] {
  const lines = stretches
    .toSorted((a, b) => b.frameCount - a.frameCount)
    .slice(0, STRETCHES_LISTED)
    .sort((a, b) => a.fromMs - b.fromMs)
    .map(({ value, fromMs, toMs }) => `at ${value} from ${isoTime(fromMs)} to ${isoTime(toMs)}`);
  const others = stretches.length - lines.length;
  return others > 0 ? [...lines, `and ${others} shorter stretches`] : lines;
}
