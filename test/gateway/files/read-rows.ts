import type { FrameLayout, InputTag } from '../../../src/asset/frame.js';
import { type FileOptions, readFileFrames } from '../../../src/gateway/files/file-frames.js';
import { scratchFile } from '../../files/scratch-files.js';

export const MINUTE_MS = 60_000;

export function layoutOf(
  inputs: (string | (Partial<InputTag> & { name: string }))[],
  sampleMs = MINUTE_MS,
  name = 'unit',
): FrameLayout {
  return {
    name,
    sampleMs,
    inputs: inputs
      .map((input) => (typeof input === 'string' ? { name: input } : input))
      .map((input) => ({ from: input.name, aggregate: 'mean', lab: false, holdMs: 0, ...input })),
  };
}

/** Saves the contents as files, and gives their frames as `[time, ...values]`. */
export async function readRows(
  contents: (string | Uint8Array)[],
  layouts: FrameLayout[],
  options: FileOptions = { timezone: 'UTC' },
) {
  const paths = contents.map((content) =>
    scratchFile(content, content[0] === 0x50 ? 'data.xlsx' : 'data.csv'),
  );
  const { batches, files } = await readFileFrames(paths, layouts, options);
  const frames = [...batches].flat();
  const rows = frames.map(({ frame: { timeMs, values, texts } }) => [
    new Date(timeMs).toISOString().replace(/(:00)?\.000Z$/, ''),
    ...Array.from(
      values,
      (value, slot) => texts?.get(slot) ?? (Number.isNaN(value) ? null : value),
    ),
  ]);
  return { rows, assets: frames.map(({ asset }) => layouts[asset].name), files };
}
