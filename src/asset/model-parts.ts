import { benchmarkFitKey, benchmarkTags } from '../analytics/benchmark/settings.js';
import { monitorFitKey } from '../analytics/monitor/settings.js';
import { steadyFitKey } from '../analytics/steady/settings.js';
import {
  type AssetDefinition,
  type InputDefinition,
  measuredTags,
  tagsBehind,
} from './definition.js';
import { tagsIn } from './formula/expression.js';
import { durationText } from './time-text.js';

export const FROZEN_PART = 'frozen';
export const STEADY_PART = 'steady';
export const BENCHMARK_PART = 'benchmark';
export const monitorPart = (name: string): string => `monitors/${name}`;

export interface TrainedModel {
  readonly version: number;
  readonly body: unknown;
  /** Whether operators may be given advice from it. */
  readonly released: boolean;
}

/** By part. */
export type AssetModels = ReadonlyMap<string, TrainedModel>;

interface ModelPart {
  readonly part: string;
  readonly settingsKey: string;
  readonly tags: readonly string[];
}

function analyticParts({ steady, benchmark, limits, monitors }: AssetDefinition): ModelPart[] {
  const parts: ModelPart[] = [];
  if (steady && steady.tags.length > 0) {
    const tags = steady.tags.map(({ tag }) => tag);
    parts.push({ part: STEADY_PART, settingsKey: steadyFitKey(steady), tags });
  }
  if (benchmark) {
    const tags = [
      ...benchmarkTags({ ...benchmark, price: undefined }).map(({ tag }) => tag),
      ...limits.flatMap(({ margin }) => tagsIn(margin)),
    ];
    parts.push({ part: BENCHMARK_PART, settingsKey: benchmarkFitKey(benchmark), tags });
  }
  for (const { name, settings } of monitors) {
    parts.push({
      part: monitorPart(name),
      settingsKey: monitorFitKey(settings),
      tags: settings.tags,
    });
  }
  return parts;
}

/** The inputs that `running` or an analytic cannot do without. Lab results may come later. */
export function neededInputs(asset: AssetDefinition): InputDefinition[] {
  const named = analyticParts(asset).flatMap(({ tags }) => tags);
  const behind = new Set(
    tagsBehind(asset, [...named, ...(asset.running ? tagsIn(asset.running) : [])]),
  );
  return asset.inputs.filter((input) => behind.has(input) && !input.lab);
}

/** For each model that the asset can have, a text that changes when the model stops fitting. */
export function fitKeys(asset: AssetDefinition): Map<string, string> {
  const frozen = { part: FROZEN_PART, settingsKey: '', tags: measuredTags(asset) };
  return new Map([frozen, ...analyticParts(asset)].map((each) => [each.part, fitKey(asset, each)]));
}

/** What differs between two fit keys, in words. */
export function misfitText(trainedKey: string, configuredKey: string): string {
  const [trained, configured] = [trainedKey, configuredKey].map(
    (key) => new Map<string, unknown>(JSON.parse(key)),
  );
  const changed = [...new Set([...trained.keys(), ...configured.keys()])].filter(
    (key) => JSON.stringify(trained.get(key)) !== JSON.stringify(configured.get(key)),
  );
  return `the configuration has changed in ${changed.join(', ')}`;
}

function fitKey(asset: AssetDefinition, { settingsKey, tags }: ModelPart): string {
  const meanings = tagsBehind(asset, tags)
    .map((tag): [string, unknown] => [
      `tag ${tag.name}`,
      'expression' in tag ? tag.expression : [tag.from, tag.aggregate, tag.lab],
    ])
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const sample = durationText(asset.sampleMs);
  return JSON.stringify([['sample', sample], ['its settings', settingsKey], ...meanings]);
}
