/** A raw frame of `asset` from values by tag name. */
export function rawFrame(asset, timeMs, given) {
  const cells = asset.inputs.map(({ name }) => given[name]);
  const texts = cells.flatMap((cell, slot) => (typeof cell === 'string' ? [[slot, cell]] : []));
  return {
    timeMs,
    values: Float64Array.from(cells, (cell) => (typeof cell === 'number' ? cell : NaN)),
    texts: texts.length > 0 ? new Map(texts) : undefined,
  };
}
