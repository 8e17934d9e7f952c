import { type AssetDefinition, enteredTags, type InputDefinition } from '../asset/definition.js';
import { UserError } from '../user-error.js';
import type { Config } from './load-config.js';

const MAX_TAGS_SHOWN = 20;

/**
 * Refuses an asset that reads some tags from sources, and others that no source has: live, those
 * would never have a value. Returns the assets that read no source at all, and so only files.
 */
export function checkLiveInputs(config: Config): AssetDefinition[] {
  const sourceTags = new Set(
    [...config.sources.values()].flatMap(({ tags }) => tags.map(({ name }) => name)),
  );
  const isLive = (asset: AssetDefinition): boolean =>
    asset.inputs.some(({ from }) => sourceTags.has(from));
  const faults = config.assets.filter(isLive).flatMap((asset) => {
    const entered = new Set(enteredTags(asset));
    const unknown = asset.inputs.filter((each) => !entered.has(each) && !sourceTags.has(each.from));
    const twofold = asset.estimates.filter(({ name }) => sourceTags.has(name));
    return [
      ...unknown.map((input) => unknownTagText(asset, input)),
      ...twofold.map(
        ({ name }) =>
          `${config.path}: in asset ${asset.name}, ${name} names both a source tag and an estimate. ` +
          'Rename the estimate, or list the tag under `tags` to mean the source',
      ),
    ];
  });
  if (faults.length > 0) throw new UserError(faults.slice(0, MAX_TAGS_SHOWN).join('\n'));
  return config.assets.filter((asset) => !isLive(asset));
}

export function unknownTagText(
  asset: AssetDefinition,
  { from, writtenAt }: InputDefinition,
): string {
  return (
    `${writtenAt}: unknown tag ${from} in asset ${asset.name}: no source has it. ` +
    'Correct the name, add it to a source, or give it a `formula`'
  );
}
