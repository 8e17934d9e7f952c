import { benchmarkFitKey, benchmarkTags } from '../analytics/benchmark/settings.js';
import { classifierFitKey } from '../analytics/classifier/settings.js';
import { monitorFitKey } from '../analytics/monitor/settings.js';
import { softSensorFitKey } from '../analytics/soft-sensor/settings.js';
import { steadyFitKey } from '../analytics/steady/settings.js';
import {
  type AssetDefinition,
  type EstimatorDefinition,
  type InputDefinition,
  type TagDefinition,
  tagsBehind,
} from './definition.js';
import { partsOf, tagsIn } from './formula/expression.js';
import { durationText } from './time-text.js';

export const FROZEN_PART = 'frozen';
export const STEADY_PART = 'steady';
export const BENCHMARK_PART = 'benchmark';
export const monitorPart = (name: string): string => `monitors/${name}`;
export const estimatorPart = ({ kind, name }: EstimatorDefinition): string => `${kind}/${name}`;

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
  /** Needed to train it, and not to use it. */
  readonly target?: string;
}

const estimatorFitKey = ({ kind, settings }: EstimatorDefinition): string =>
  kind === 'classifiers' ? classifierFitKey(settings) : softSensorFitKey(settings);

function analyticParts(asset: AssetDefinition): ModelPart[] {
  const { steady, benchmark, limits, monitors, estimators } = asset;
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
  for (const estimator of estimators) {
    const { inputs: tags, target } = estimator.settings;
    parts.push({
      part: estimatorPart(estimator),
      settingsKey: estimatorFitKey(estimator),
      tags,
      target,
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

/** The tags that an analytic or a formula can use only if they hold numbers. */
export function tagsReadAsNumbers(asset: AssetDefinition): Set<string> {
  const expressions = [
    ...asset.formulas.map(({ expression }) => expression),
    ...asset.operations.map(({ when }) => when),
    ...(asset.running ? [asset.running] : []),
  ];
  return new Set([
    ...analyticParts(asset).flatMap(({ tags }) => tags),
    ...asset.estimators.flatMap(({ kind, settings }) =>
      kind === 'soft-sensors' ? settings.target : [],
    ),
    ...expressions.flatMap((expression) =>
      [...partsOf(expression)].flatMap((part) => (part.kind === 'tag' ? part.tag : [])),
    ),
  ]);
}

/** For each model that the asset can have, a text that changes when the model stops fitting. */
export function fitKeys(asset: AssetDefinition): Map<string, string> {
  // Frozen sensors are known by name, so that model outlasts a change of tags.
  const frozen = { part: FROZEN_PART, settingsKey: '{}', tags: [] };
  return new Map([frozen, ...analyticParts(asset)].map((each) => [each.part, fitKey(asset, each)]));
}

type FitEntries = [aspect: string, value: unknown][];

const SOURCE_ASPECT = 'the `from` of ';
const entriesOf = (key: string): Map<string, unknown> => new Map(JSON.parse(key) as FitEntries);

function changedAspects(trainedKey: string, configuredKey: string): string[] {
  const [trained, configured] = [trainedKey, configuredKey].map(entriesOf);
  const differs = (aspect: string): boolean =>
    JSON.stringify(trained.get(aspect)) !== JSON.stringify(configured.get(aspect));
  // A tag that only one of them has came or went with some setting, which is named.
  return [...trained.keys()].filter((aspect) => configured.has(aspect) && differs(aspect));
}

/** What differs between two fit keys, in words. */
export function misfitText(trainedKey: string, configuredKey: string): string {
  return `it was trained with a different ${changedAspects(trainedKey, configuredKey).join(', ') || 'objective or set of tags'}`;
}

/** The trained key, as if its tags had been read from where they are now. */
export function withSourcesOf(trainedKey: string, configuredKey: string): string {
  const configured = entriesOf(configuredKey);
  const entries = [...entriesOf(trainedKey)].map(([aspect, value]) => [
    aspect,
    aspect.startsWith(SOURCE_ASPECT) ? (configured.get(aspect) ?? value) : value,
  ]);
  return JSON.stringify(entries);
}

/** A line for each tag that `withSourcesOf` moved. */
export function movedSources(trainedKey: string, movedKey: string): string[] {
  const [trained, moved] = [trainedKey, movedKey].map(entriesOf);
  return changedAspects(trainedKey, movedKey).map(
    (aspect) =>
      `${aspect.slice(SOURCE_ASPECT.length)} was trained from ${trained.get(aspect)}, and is read here from ${moved.get(aspect)}`,
  );
}

function meaningOf(tag: TagDefinition): FitEntries {
  const aspect = `tag ${tag.name}`;
  if ('expression' in tag) return [[aspect, tag.expression]];
  if ('estimator' in tag) return [[aspect, estimatorFitKey(tag.estimator)]];
  return [
    [aspect, [tag.aggregate, tag.lab]],
    [SOURCE_ASPECT + tag.name, tag.from],
  ];
}

function fitKey(asset: AssetDefinition, { settingsKey, tags, target }: ModelPart): string {
  const settings: unknown = JSON.parse(settingsKey);
  const meanings = tagsBehind(asset, tags.concat(target ?? [])).flatMap(meaningOf);
  return JSON.stringify([
    ['`sample`', durationText(asset.sampleMs)],
    ...Object.entries(Array.isArray(settings) ? { tags: settings } : (settings as object)).map(
      ([key, value]) => [`\`${key}\``, value],
    ),
    ...meanings.sort(([a], [b]) => (a < b ? -1 : 1)),
  ]);
}
