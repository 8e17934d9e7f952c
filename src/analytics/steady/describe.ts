import type { SteadyModel, SteadySettings, SteadyTag } from './settings.js';

/** Lines for `train` to print. */
export function describeSteady(settings: SteadySettings, model: SteadyModel): string[] {
  if (settings.tags.length === 0) {
    return ['Steady state is unknown: name its tags in steady.tags, or write steady: false'];
  }
  const { running, steady, unknown } = model.frames;
  const percent = Math.round((100 * steady) / Math.max(1, running));
  const lines = [
    `${steady} of ${running} running frames are steady (${percent} %); ` +
      `${unknown} have a gap or a bad value in their window`,
    ...settings.tags.map((tag) => describeTag(tag, model)),
  ];
  if (model.sparseRowsMs !== undefined) {
    const spacing = `${model.sparseRowsMs / 1000}s`;
    lines.push(`Rows are usually ${spacing} apart, more than sample: set sample to ${spacing}`);
  }
  if (steady < running / 10 && unknown < running / 2) {
    lines.push('Few frames are steady: write larger thresholds in steady.tags, or steady: false');
  }
  return lines;
}

function describeTag({ tag, maxStdDev }: SteadyTag, model: SteadyModel): string {
  if (maxStdDev !== 'auto') return `${tag}: standard deviation up to ${maxStdDev}`;
  const limits = model.tags.find((trained) => trained.tag === tag)?.limits;
  if (!limits) return `${tag}: too little unbroken history, so its threshold is learned online`;
  const [stdDev, drift] = [limits.stdDev, limits.drift].map((limit) =>
    Number(limit.toPrecision(3)),
  );
  return `${tag}: standard deviation up to ${stdDev}, and drift up to ${drift} in a window (auto)`;
}
