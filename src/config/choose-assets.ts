import type { AssetDefinition } from '../asset/definition.js';
import { UserError } from '../user-error.js';
import type { Config } from './load-config.js';

const NAMES_SHOWN = 20;

/** The asset of that name, or every asset when no name is given. */
export function chooseAssets({ path, assets }: Config, name?: string): readonly AssetDefinition[] {
  if (assets.length === 0) throw new UserError(`${path}: has no assets. Add one under \`assets\`.`);
  const chosen = assets.filter((asset) => name === undefined || asset.name === name);
  if (chosen.length > 0) return chosen;
  const names = assets.slice(0, NAMES_SHOWN).map((asset) => asset.name);
  throw new UserError(`${path}: has no asset ${name}. It has ${names.join(', ')}.`);
}
