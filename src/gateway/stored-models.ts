import type { AssetDefinition } from '../asset/definition.js';
import {
  type AssetModels,
  BENCHMARK_PART,
  fitKeys,
  misfitText,
  type TrainedModel,
} from '../asset/model-parts.js';
import type { ModelStore, ModelVersion } from '../store/models.js';

export interface FittingModels {
  readonly models: AssetModels;
  /** By part, the version that is used. */
  readonly versions: ReadonlyMap<string, ModelVersion>;
  /** By part, the newest that fits, even if it awaits approval or was rolled back. */
  readonly newest: ReadonlyMap<string, ModelVersion>;
  /** A sentence for each part that has models, none of which fits the configuration. */
  readonly refusals: readonly string[];
}

export interface LoadOptions {
  /** `newest` takes a benchmark as approved, so that an engineer sees what it would advise. */
  readonly use: 'released' | 'newest';
  /** A model that is among these is not read again. */
  readonly loaded?: FittingModels;
}

/** Why a stored model may not be used for the asset as it is now configured, if so. */
export function objectionTo(
  model: ModelVersion,
  fitKey: string | undefined,
  resetAtMs?: number,
): string | undefined {
  if (fitKey === undefined) return 'the configuration has no such analytic';
  if (model.fitKey !== fitKey) return misfitText(model.fitKey, fitKey);
  if (resetAtMs !== undefined && model.fromMs < resetAtMs)
    return 'it is from before the asset was reset';
  return undefined;
}

/** Of each part, the newest model that fits; but a benchmark that was approved stays in use. */
export function loadFittingModels(
  store: ModelStore,
  asset: AssetDefinition,
  { use, loaded }: LoadOptions,
): FittingModels {
  const stored = store.versions(asset.name);
  const resetAtMs = store.resetAtMs(asset.name);
  const needsApproval = use === 'released' && asset.benchmark?.release === 'manual';
  const models = new Map<string, TrainedModel>();
  const versions = new Map<string, ModelVersion>();
  const refusals: string[] = [];
  const newest = new Map<string, ModelVersion>();
  for (const [part, fitKey] of fitKeys(asset)) {
    const fits = (model: ModelVersion): boolean => !objectionTo(model, fitKey, resetAtMs);
    const last = stored.find((each) => each.part === part && fits(each));
    if (last) newest.set(part, last);
    const candidates = stored.filter((each) => each.part === part && !each.rolledBack);
    const fitting = candidates.filter(fits);
    const isGated = needsApproval && part === BENCHMARK_PART;
    const [chosen] = isGated ? fitting.toSorted((a, b) => b.approval - a.approval) : fitting;
    if (chosen) {
      const known = loaded?.models.get(part);
      const body = known?.version === chosen.version ? known.body : store.body(chosen);
      models.set(part, {
        version: chosen.version,
        body,
        released: !isGated || chosen.approval > 0,
      });
      versions.set(part, chosen);
    } else if (candidates.length > 0) {
      refusals.push(
        `The ${part} model of ${asset.name} is not used: ${objectionTo(candidates[0], fitKey, resetAtMs)}.`,
      );
    }
  }
  return { models, versions, newest, refusals };
}
