import type { BenchmarkModel } from '../../analytics/benchmark/model.js';
import type { AssetDefinition } from '../../asset/definition.js';
import { BENCHMARK_PART, fitKeys } from '../../asset/model-parts.js';
import { isoTime } from '../../asset/time-text.js';
import { type FittingModels, loadFittingModels, objectionTo } from '../../gateway/stored-models.js';
import type { ModelStore, ModelVersion } from '../../store/models.js';
import { UserError } from '../../user-error.js';

const dayOf = (timeMs: number): string => isoTime(timeMs).slice(0, 10);

/** One asset's stored versions, as the `models` commands speak of them. */
export class Shelf {
  readonly store: ModelStore;
  readonly asset: AssetDefinition;
  #loaded?: FittingModels;

  constructor(store: ModelStore, asset: AssetDefinition) {
    this.store = store;
    this.asset = asset;
  }

  /** Newest first. */
  get versionNumbers(): number[] {
    return [...new Set(this.store.versions(this.asset.name).map(({ version }) => version))];
  }

  partsOf(version: number): ModelVersion[] {
    return this.store.versions(this.asset.name).filter((each) => each.version === version);
  }

  /** What the daemon uses. */
  inUse(): FittingModels {
    this.#loaded = loadFittingModels(this.store, this.asset, {
      use: 'released',
      loaded: this.#loaded,
    });
    return this.#loaded;
  }

  /** The version that was written; else the newest that is not rolled back. It must have `part`. */
  versionNamed(written?: string, part?: string): number {
    const { name } = this.asset;
    const having = this.store
      .versions(name)
      .filter((each) => part === undefined || each.part === part);
    const found = having.find(({ version, rolledBack }) =>
      written === undefined ? !rolledBack : String(version) === written,
    );
    if (found) return found.version;
    const what = [part, written === undefined ? 'model' : `version ${written}`]
      .filter(Boolean)
      .join(' ');
    throw new UserError(
      `${name} has no ${what}. \`trimtab models\` lists them, and \`trimtab train\` makes one.`,
    );
  }

  versionInUse(): number {
    const { versions } = this.inUse();
    if (versions.size === 0) throw new UserError(`${this.asset.name} has no model in use.`);
    return (
      versions.get(BENCHMARK_PART)?.version ??
      Math.max(...[...versions.values()].map(({ version }) => version))
    );
  }

  objectionTo(model: ModelVersion): string | undefined {
    return objectionTo(
      model,
      fitKeys(this.asset).get(model.part),
      this.store.resetAtMs(this.asset.name),
    );
  }

  refuseMisfit(version: number, part: string): void {
    const model = this.partsOf(version).find((each) => each.part === part);
    const objection = model && this.objectionTo(model);
    if (objection)
      throw new UserError(
        `Version ${version} of ${this.asset.name} cannot be used: ${objection}. Train again.`,
      );
  }

  usableBenchmark(version: number): BenchmarkModel | undefined {
    const model = this.partsOf(version).find(({ part }) => part === BENCHMARK_PART);
    return model && !this.objectionTo(model)
      ? (this.store.body(model) as BenchmarkModel)
      : undefined;
  }

  inUseText(): string {
    const { models } = this.inUse();
    const benchmark = models.get(BENCHMARK_PART);
    if (!this.asset.benchmark)
      return models.size > 0 ? `Version ${this.versionInUse()} is in use.` : 'No model is in use.';
    if (!benchmark) return 'No benchmark is in use.';
    const gives =
      benchmark.released && (benchmark.body as BenchmarkModel).advice
        ? 'advice'
        : 'a reference only';
    return `Operators get ${gives}, from version ${benchmark.version}.`;
  }

  lineFor(version: number): string {
    const parts = this.partsOf(version);
    const [{ trainedAtMs, fromMs, toMs, frameCount, automatic, approval, rolledBack }] = parts;
    const { versions } = this.inUse();
    const partText = (model: ModelVersion): string => {
      const note =
        versions.get(model.part)?.version === version ? 'in use' : this.objectionTo(model);
      return note ? `${model.part} (${note})` : model.part;
    };
    const hasAdvice = this.usableBenchmark(version)?.advice !== undefined;
    const awaitsApproval =
      hasAdvice && approval === 0 && this.asset.benchmark?.release === 'manual';
    return [
      `version ${version}: trained ${dayOf(trainedAtMs)}${automatic ? ' by the daemon' : ''} on ${frameCount} frames, ${dayOf(fromMs)} to ${dayOf(toMs)}`,
      ...(hasAdvice ? ['has advice'] : []),
      ...(rolledBack ? ['rolled back'] : []),
      ...(approval > 0 ? ['approved'] : []),
      ...(awaitsApproval && !rolledBack ? ['not approved'] : []),
      parts.map(partText).join(', '),
    ].join('; ');
  }
}
