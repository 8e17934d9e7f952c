import type { AssetDefinition } from '../asset/definition.js';
import { type AssetModels, fitKeys, misfitText, type TrainedModel } from '../asset/model-parts.js';
import type { ModelStore, ModelVersion } from '../store/models.js';

export interface FittingModels {
  readonly models: AssetModels;
  /** By part, the version that is used. */
  readonly versions: ReadonlyMap<string, ModelVersion>;
  /** A sentence for each part that has models, none of which fits the configuration. */
  readonly refusals: readonly string[];
}

/**
 * The newest model of each part that was trained under the present settings. One that is among
 * `loaded` is not read again.
 */
export function loadFittingModels(
  store: ModelStore,
  asset: AssetDefinition,
  loaded?: FittingModels,
): FittingModels {
  const resetAtMs = store.resetAtMs(asset.name) ?? Number.NEGATIVE_INFINITY;
  const stored = store.versions(asset.name).filter(({ fromMs }) => fromMs >= resetAtMs);
  const models = new Map<string, TrainedModel>();
  const versions = new Map<string, ModelVersion>();
  const refusals: string[] = [];
  for (const [part, fitKey] of fitKeys(asset)) {
    const candidates = stored.filter((each) => each.part === part);
    const chosen = candidates.find((each) => each.fitKey === fitKey);
    if (chosen) {
      const released = asset.benchmark?.release === 'auto';
      const known = loaded?.models.get(part);
      const body = known?.version === chosen.version ? known.body : store.body(chosen);
      models.set(part, { version: chosen.version, body, released });
      versions.set(part, chosen);
    } else if (candidates.length > 0) {
      const reason = misfitText(candidates[0].fitKey, fitKey);
      refusals.push(`The ${part} model of ${asset.name} is not used: ${reason}.`);
    }
  }
  return { models, versions, refusals };
}
