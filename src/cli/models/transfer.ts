import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { FROZEN_PART, fitKeys, movedSources, withSourcesOf } from '../../asset/model-parts.js';
import { chooseAssets } from '../../config/choose-assets.js';
import type { Config } from '../../config/load-config.js';
import { ModelStore, type ModelVersion } from '../../store/models.js';
import { UserError } from '../../user-error.js';
import { Shelf } from './shelf.js';

const FORMAT = 'trimtab-models';
const FORMAT_VERSION = 1;
const MAX_FILE_BYTES = 100_000_000;

const fileSchema = z.object({
  format: z.literal(FORMAT),
  formatVersion: z.int(),
  asset: z.string(),
  sha256: z.string(),
  models: z.unknown(),
});

type ExportedModel = ModelVersion & { readonly body: unknown };

const digestOf = (models: unknown): string =>
  createHash('sha256')
    .update(JSON.stringify(models ?? null))
    .digest('hex');

export function exportVersion(shelf: Shelf, version: number, path?: string): void {
  const models = shelf
    .partsOf(version)
    .map((model): ExportedModel => ({ ...model, body: shelf.store.body(model) }));
  const file = {
    format: FORMAT,
    formatVersion: FORMAT_VERSION,
    asset: shelf.asset.name,
    sha256: digestOf(models),
    models,
  };
  if (path === undefined) console.log(JSON.stringify(file));
  else writeFileSync(path, `${JSON.stringify(file)}\n`);
}

/** The models become the asset's next version, not yet approved. */
export function importVersion(path: string, config: Config, assetName?: string): void {
  const file = readModelFile(path);
  const [asset] = chooseAssets(config, assetName ?? file.asset);
  const keys = fitKeys(asset);
  const notes = new Set<string>();
  const stored = ModelStore.read(config.dataFolder);
  const models = file.models.flatMap((model): ExportedModel[] => {
    const fitKey = keys.get(model.part);
    // A laptop reads a file's columns where a gateway reads source tags.
    const moved = {
      ...model,
      asset: asset.name,
      fitKey: fitKey ? withSourcesOf(model.fitKey, fitKey) : model.fitKey,
    };
    const objection = new Shelf(stored, asset).objectionTo(moved);
    if (objection && fitKey && model.part !== FROZEN_PART) {
      throw new UserError(
        `${path}: its ${model.part} model does not fit ${asset.name}: ${objection}. Nothing was imported.`,
      );
    }
    for (const note of objection
      ? [`${model.part} is left out: ${objection}`]
      : movedSources(model.fitKey, moved.fitKey))
      notes.add(note);
    return objection ? [] : [moved];
  });
  stored.close();
  if (models.every(({ part }) => part === FROZEN_PART)) {
    throw new UserError(
      `${path}: has no model for any analytic of ${asset.name}. Nothing was imported.`,
    );
  }
  const store = ModelStore.open(config.dataFolder);
  store.add(models);
  const shelf = new Shelf(store, asset);
  console.log(
    [
      ...notes,
      `Imported as ${asset.name} ${shelf.lineFor(shelf.versionNamed())}`,
      shelf.inUseText(),
    ].join('\n'),
  );
  store.close();
}

function readModelFile(path: string): { asset: string; models: ExportedModel[] } {
  const refusal = (cause: string): UserError =>
    new UserError(`${path}: ${cause}. Nothing was imported.`);
  if (statSync(path).size > MAX_FILE_BYTES) throw refusal(`is over ${MAX_FILE_BYTES / 1e6} MB`);
  const text = readFileSync(path, 'utf8');
  let file: z.output<typeof fileSchema>;
  try {
    file = fileSchema.parse(JSON.parse(text));
  } catch {
    throw refusal('is not a whole file from `trimtab models export`');
  }
  if (file.formatVersion > FORMAT_VERSION)
    throw refusal('is from a later Trimtab; upgrade this one');
  // A model is too intricate to check field by field, and a damaged one would give wrong advice.
  if (digestOf(file.models) !== file.sha256) throw refusal('has changed since it was exported');
  return { asset: file.asset, models: file.models as ExportedModel[] };
}
