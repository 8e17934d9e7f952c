import { seededRandom } from '../../numerics/random.js';
import { clamp, quantile, robustDeviation } from '../../numerics/summary-statistics.js';
import { columnOf, type OnProgress } from '../table.js';
import { bestClusters, framesByCondition, leastFramesInCondition } from './best-cluster.js';
import { type BenchmarkHistory, type CleanHistory, cleanHistory, sampleOf } from './cleaning.js';
import { leftOutText } from './describe.js';
import { type Learned, learnAdvice } from './learning/learn-advice.js';
import type { BenchmarkModel } from './model.js';
import type { BenchmarkSettings } from './settings.js';

export type { BenchmarkHistory };

/** Enough decimals to show a twentieth of each tag's variation, or of the saving in it. */
function decimalsOf(
  settings: BenchmarkSettings,
  clean: CleanHistory,
  { surface, advice }: Learned,
): BenchmarkModel['decimals'] {
  const tags = [settings.objective, ...settings.levers.map(({ tag }) => tag), ...settings.watch];
  return tags.map((tag) => {
    const sample = sampleOf(columnOf(clean.table, tag), clean.rows);
    const free =
      tag === settings.objective
        ? advice?.typicalSaving
        : surface?.space.levers.find((lever) => lever.tag === tag)?.scale;
    const spread = free || robustDeviation(sample) || Math.abs(quantile(sample, 0.5)) / 20 || 1;
    return [tag, clamp(Math.ceil(-Math.log10(spread / 20)), 0, 15)];
  });
}

export function trainBenchmark(
  settings: BenchmarkSettings,
  history: BenchmarkHistory,
  seed: number,
  onProgress: OnProgress = () => {},
): BenchmarkModel | { waitingFor: string } {
  const clean = cleanHistory(settings, history);
  const cells = framesByCondition(settings, clean);
  const leastFrames = leastFramesInCondition(history.sampleMs);
  const fullCells = cells.filter(({ rows }) => rows.length >= leastFrames);
  if (fullCells.length === 0) {
    const fullest = `the fullest has ${cells[0]?.rows.length ?? 0}`;
    const leftOut = leftOutText(clean.counts);
    return {
      waitingFor: `${leastFrames} steady frames in one condition (${fullest}${leftOut && `; ${leftOut}`})`,
    };
  }
  const random = seededRandom(seed);
  const conditions = bestClusters(settings, clean, fullCells, random, (done) =>
    onProgress(done / 2),
  );
  const learned = learnAdvice(settings, clean, random, (done) => onProgress((1 + done) / 2));
  onProgress(1);
  return {
    fromMs: history.table.timesMs[clean.rows[0]],
    toMs: history.table.timesMs[clean.rows[clean.rows.length - 1]],
    frames: clean.counts,
    stoppedBelow: clean.stoppedBelow,
    decimals: decimalsOf(settings, clean, learned),
    conditionTags: settings.conditions,
    conditions,
    ...learned,
    warnings: [...clean.warnings, ...learned.warnings],
  };
}
