import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import type { AssetDefinition } from '../asset/definition.js';
import { configSchema, type SourceConfig } from './config-schema.js';
import {
  type PlaceOf,
  type Problem,
  plainWording,
  problemsError,
  problemsFrom,
} from './problems.js';
import { resolveAsset } from './resolve-asset.js';
import { includeTagLists } from './tag-lists.js';
import { expandTemplates } from './templates.js';
import { readYamlFile } from './yaml-file.js';

type Written = z.output<typeof configSchema>;

export interface Config extends Omit<Written, 'data' | 'history' | 'sources' | 'assets'> {
  /** As the user named it. */
  readonly path: string;
  readonly configFolder: string;
  readonly dataFolder: string;
  readonly history: { readonly maxBytes: number; readonly maxAgeMs: number };
  readonly sources: ReadonlyMap<string, SourceConfig>;
  readonly assets: readonly AssetDefinition[];
}

/** Reads and checks a configuration. Each fault that it throws names its file and line. */
export async function loadConfig(
  path: string,
  environment: NodeJS.ProcessEnv = process.env,
): Promise<Config> {
  const configFolder = resolve(dirname(path));
  const file = await includeTagLists(readYamlFile(path, environment), dirname(path));
  const { content, placeOf, groups } = expandTemplates(file);
  const parsed = configSchema.safeParse(content ?? {}, { error: plainWording });
  if (!parsed.success) throw problemsError(problemsFrom(parsed.error.issues), placeOf);
  const { data, history, sources: writtenSources, assets, ...rest } = parsed.data;
  const sources = new Map(Object.entries(writtenSources ?? {}));
  checkSourceTagNames(sources, rest.telemetry, placeOf);
  return {
    ...rest,
    path,
    configFolder,
    dataFolder: resolve(configFolder, data),
    history: { maxBytes: history.maxSize, maxAgeMs: history.maxAge },
    sources,
    assets: Object.entries(assets ?? {}).map(([name, asset]) =>
      resolveAsset(name, asset, placeOf, { template: groups.get(name), timezone: rest.timezone }),
    ),
  };
}

function checkSourceTagNames(
  sources: Config['sources'],
  telemetry: Config['telemetry'],
  placeOf: PlaceOf,
): void {
  const owners = new Map<string, string>();
  const problems: Problem[] = [];
  for (const [source, { tags }] of sources) {
    for (const { name } of tags) {
      const owner = owners.get(name);
      if (owner === undefined) owners.set(name, source);
      else {
        const message = `is also a tag of ${owner}. Source tag names must be unique in a gateway`;
        problems.push({ path: ['sources', source, 'tags', name], message });
      }
    }
  }
  for (const name of telemetry ? telemetry.deadbands.keys() : []) {
    const path = ['telemetry', 'deadbands', name];
    if (!owners.has(name)) problems.push({ path, message: 'unknown tag: no source has it' });
  }
  if (problems.length > 0) throw problemsError(problems, placeOf);
}
