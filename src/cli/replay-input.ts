import type { AssetDefinition } from '../asset/definition.js';
import { neededInputs } from '../asset/model-parts.js';
import { chooseAssets } from '../config/choose-assets.js';
import type { Config } from '../config/load-config.js';
import { quotedList } from '../files/sheet.js';
import { type FileFrames, type FileOptions, readFileFrames } from '../gateway/files/file-frames.js';
import { UserError } from '../user-error.js';

export interface ReplayInputOptions
  extends Omit<FileOptions, 'timezone' | 'dateOrder' | 'dataFolder'> {
  readonly partial?: boolean;
}

export interface ReplayInput {
  /** By the index that each frame carries; undefined for an asset that is not played. */
  readonly assets: readonly (AssetDefinition | undefined)[];
  /** By the same index, the slots that hold text. */
  readonly textSlots: readonly (readonly number[])[];
  readonly batches: FileFrames['batches'];
}

/** Reads files for the assets that they can feed. Unlike history, they must be enough alone. */
export async function readReplayInput(
  paths: readonly string[],
  config: Config,
  options: ReplayInputOptions,
): Promise<ReplayInput> {
  const { timezone, dateOrder, dataFolder } = config;
  const chosen = chooseAssets(config, options.asset);
  const read = await readFileFrames(paths, chosen, { ...options, timezone, dateOrder, dataFolder });
  const [fullest] = read.files.toSorted((a, b) => b.matched.length - a.matched.length);
  const faults: string[] = [];
  const assets = chosen.map((asset, index) => {
    const present = new Set(read.inputs[index].map(({ slot }) => asset.inputs[slot]));
    if (present.size === 0) return undefined;
    const missing = neededInputs(asset).filter((input) => !present.has(input));
    if (missing.length === 0 || options.partial) return asset;
    faults.push(
      `${fullest.headerPlace}: there is no column ${quotedList(missing.map(({ from }) => from))}, ` +
        `so ${asset.name} is not played. Mend the name, add the file that has it, or add --partial.`,
    );
    return undefined;
  });
  if (!assets.some(Boolean)) {
    read.close();
    throw new UserError(faults.join('\n'));
  }
  for (const fault of faults) console.error(fault);
  const textSlots = read.inputs.map((found) =>
    found.flatMap(({ slot, notANumber }) => (notANumber ? slot : [])),
  );
  return { assets, textSlots, batches: read.batches };
}
