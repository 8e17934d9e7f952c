import type {
  AssetDefinition,
  EstimateDefinition,
  EstimatorDefinition,
} from '../asset/definition.js';
import { feedbackMsOf, tagsBehind } from '../asset/definition.js';
import { tagsIn } from '../asset/formula/expression.js';
import type { WrittenAsset, WrittenTag } from './asset-schema.js';
import type { KeyPath, Problem } from './problems.js';

export interface Mention {
  readonly tag: string;
  readonly path: KeyPath;
}

const KEY_OF_KIND = { 'soft-sensors': 'softSensors', classifiers: 'classifiers' } as const;

const pathOf = ({ kind, name }: EstimatorDefinition): KeyPath => [KEY_OF_KIND[kind], name];

export function estimatorsIn({ softSensors, classifiers }: WrittenAsset): EstimatorDefinition[] {
  return [
    ...Object.entries(softSensors).map(
      ([name, settings]) => ({ kind: 'soft-sensors', name, settings }) as const,
    ),
    ...Object.entries(classifiers).map(
      ([name, settings]) => ({ kind: 'classifiers', name, settings }) as const,
    ),
  ];
}

export function estimatorMentions(estimators: readonly EstimatorDefinition[]): Mention[] {
  return estimators.flatMap((estimator) => [
    ...estimator.settings.inputs.map((tag, at) => ({
      tag,
      path: [...pathOf(estimator), 'inputs', at],
    })),
    { tag: estimator.settings.target, path: [...pathOf(estimator), 'target'] },
  ]);
}

/** An estimator's name stands for its estimate, unless a listed tag, a target or an input has it. */
export function estimatesRead(
  estimators: readonly EstimatorDefinition[],
  listed: ReadonlyMap<string, WrittenTag>,
  readByOthers: ReadonlySet<string>,
): EstimateDefinition[] {
  const measured = new Set(estimatorMentions(estimators).map(({ tag }) => tag));
  return estimators
    .filter(({ name }) => readByOthers.has(name) && !listed.has(name) && !measured.has(name))
    .map((estimator) => ({
      name: estimator.name,
      unit: listed.get(estimator.settings.target)?.unit,
      lab: false,
      estimator,
    }));
}

/** The defaults that a tag gets from being a target. Its own keys go over them. */
export function keysAsTarget(
  tag: string,
  estimators: readonly EstimatorDefinition[],
  { isListed, isReadByOthers }: { isListed: boolean; isReadByOthers: boolean },
): WrittenTag & { isClass?: boolean } {
  const aiming = estimators.filter(({ settings }) => settings.target === tag);
  if (aiming.length === 0) return {};
  // The mean of two classes is no class.
  if (aiming.some(({ kind }) => kind === 'classifiers'))
    return { aggregate: 'last', setpoint: true, isClass: true };
  const delay = Math.max(...aiming.map(feedbackMsOf));
  const isTargetAlone =
    !isReadByOthers && estimators.every(({ settings }) => !settings.inputs.includes(tag));
  return { delay, lab: isTargetAlone && !isListed, setpoint: isTargetAlone };
}

export function estimateProblem(asset: AssetDefinition): Problem | undefined {
  const estimateBehind = (tags: readonly string[]): string | undefined =>
    tagsBehind(asset, tags).find((tag) => 'estimator' in tag)?.name;
  const readers = [
    { path: ['running'], tags: asset.running ? tagsIn(asset.running) : [] },
    ...estimatorMentions(asset.estimators).map(({ tag, path }) => ({ path, tags: [tag] })),
  ];
  for (const { path, tags } of readers) {
    const name = estimateBehind(tags);
    if (name) return { path, message: `must rest on measurements, and ${name} is an estimate` };
  }
  const twice = asset.estimators.find(
    ({ name }, at) => asset.estimators.findIndex((other) => other.name === name) < at,
  );
  return twice && { path: pathOf(twice), message: 'is also the name of a soft sensor' };
}
