import { benchmarkTags } from '../analytics/benchmark/settings.js';
import { monitorTags } from '../analytics/monitor/settings.js';
import type { EpisodeTiming } from '../asset/alerts/episode.js';
import type { AssetDefinition, FormulaDefinition, InputDefinition } from '../asset/definition.js';
import { type Expression, partsOf, tagsIn } from '../asset/formula/expression.js';
import { durationText } from '../asset/time-text.js';
import type { WrittenAsset, WrittenTag } from './asset-schema.js';
import { type KeyPath, type PlaceOf, type Problem, problemsError } from './problems.js';
import {
  estimateProblem,
  estimatesRead,
  estimatorMentions,
  estimatorsIn,
  keysAsTarget,
  type Mention,
} from './resolve-estimates.js';
import { resolveSteady } from './steady-schema.js';

const MINUTE_MS = 60_000;
const DEFAULT_LAB_AGE_MS = 2 * 86_400_000;
const MAX_TAGS = 2000;
const MAX_WINDOW_FRAMES = 100_000;

interface WrittenFormula {
  readonly expression: Expression;
  readonly path: KeyPath;
}

type Refuse = (problem: Problem) => never;

/** Fills in defaults, finds every tag that the asset names, and puts its formulas in order. */
export function resolveAsset(
  name: string,
  written: WrittenAsset,
  placeInFile: PlaceOf,
  { template, timezone }: { template?: string; timezone?: string },
): AssetDefinition {
  const refuse: Refuse = ({ path, message }) => {
    throw problemsError([{ path: ['assets', name, ...path], message }], placeInFile);
  };
  const { sample: sampleMs, running, benchmark, limits, training } = written;
  const listed = new Map(Object.entries(written.tags).map(([tag, keys]) => [tag, keys ?? {}]));
  const widths = new Map(benchmark?.conditions.map(({ tag, width }) => [tag, width ?? undefined]));
  const steady = resolveSteady(written.steady, sampleMs, [...widths.keys()], (tag) =>
    widths.get(tag),
  );
  for (const formula of formulasIn(written)) checkWindows(formula, sampleMs, refuse);

  const firstMentions = new Map<string, KeyPath>();
  const estimators = estimatorsIn(written);
  const mentions = mentionsIn(written, steady);
  const listings = [...listed.keys()].map((tag) => ({ tag, path: ['tags', tag, 'from'] }));
  for (const { tag, path } of [...listings, ...mentions, ...estimatorMentions(estimators)]) {
    if (!firstMentions.has(tag)) firstMentions.set(tag, path);
  }
  if (firstMentions.size === 0) refuse({ path: [], message: 'names no tag. List some under tags' });
  if (firstMentions.size > MAX_TAGS) {
    refuse({ path: [], message: `has over ${MAX_TAGS} tags. Split it into several assets` });
  }
  const readByOthers = new Set(mentions.map(({ tag }) => tag));
  const estimates = estimatesRead(estimators, listed, readByOthers);
  const estimated = new Set(estimates.map((estimate) => estimate.name));
  const inputs = [...firstMentions]
    .filter(([tag]) => !listed.get(tag)?.formula && !estimated.has(tag))
    .map(([tag, path]) => {
      const standing = { isListed: listed.has(tag), isReadByOthers: readByOthers.has(tag) };
      const keys = { ...keysAsTarget(tag, estimators, standing), ...listed.get(tag) };
      return resolveInput(tag, keys, sampleMs, placeInFile(['assets', name, ...path]));
    });
  const asset: AssetDefinition = {
    name,
    sampleMs,
    inputs,
    formulas: orderFormulas(listed, estimated, refuse),
    estimates,
    tagOrder: [...firstMentions.keys()],
    running,
    steady,
    benchmark,
    shifts: { timezone, startsMs: written.shifts },
    trial: written.trial,
    limits,
    monitors: Object.entries(written.monitors).map(([name, settings]) => ({ name, settings })),
    estimators,
    operations: Object.entries(written.operations).map(([name, { when, settle }]) => ({
      name,
      when,
      settleMs: settle,
    })),
    alertTiming: alertTimingOf(written),
    group: Object.keys(written.monitors).length > 0 ? template : undefined,
    training: { everyMs: training.every, spanMs: training.span },
  };
  const problem = estimateProblem(asset);
  return problem ? refuse(problem) : asset;
}

/** By default 5 frames and 15, but slow frames are already averages and wait less. */
function alertTimingOf({ alerts, sample: sampleMs }: WrittenAsset): EpisodeTiming {
  const {
    raiseAfter = Math.min(5 * sampleMs, 30 * MINUTE_MS),
    clearAfter = Math.min(15 * sampleMs, 120 * MINUTE_MS),
  } = alerts;
  const frames = (durationMs: number): number => Math.max(1, Math.ceil(durationMs / sampleMs));
  return { beginAfter: frames(raiseAfter), endAfter: frames(clearAfter) };
}

function resolveInput(
  name: string,
  keys: WrittenTag & { isClass?: boolean },
  sampleMs: number,
  writtenAt: string,
): InputDefinition {
  const lab = keys.lab ?? false;
  const delayMs = lab ? sampleMs * Math.round((keys.delay ?? 0) / sampleMs) : 0;
  return {
    name,
    from: keys.from ?? name,
    unit: keys.unit,
    range: keys.range,
    aggregate: keys.aggregate ?? (lab ? 'last' : 'mean'),
    holdMs: keys.hold ?? 0,
    lab,
    delayMs,
    isClass: keys.isClass ?? false,
    maxAgeMs: keys.maxAge ?? delayMs + Math.max(DEFAULT_LAB_AGE_MS, 2 * sampleMs),
    setpoint: keys.setpoint ?? false,
    writtenAt,
  };
}

function formulasIn({ tags, running, limits, operations }: WrittenAsset): WrittenFormula[] {
  return [
    ...Object.entries(tags).flatMap(([tag, keys]) =>
      keys?.formula ? [{ expression: keys.formula, path: ['tags', tag, 'formula'] }] : [],
    ),
    ...(running ? [{ expression: running, path: ['running'] }] : []),
    ...Object.entries(operations).map(([name, { when }]) => ({
      expression: when,
      path: ['operations', name, 'when'],
    })),
    ...limits.map(({ margin }, index) => ({
      expression: margin,
      path: ['benchmark', 'limits', index],
    })),
  ];
}

function mentionsIn(written: WrittenAsset, steady: AssetDefinition['steady']): Mention[] {
  const under = (above: KeyPath, mentions: readonly Mention[]): Mention[] =>
    mentions.map(({ tag, path }) => ({ tag, path: [...above, ...path] }));
  return [
    ...formulasIn(written).flatMap(({ expression, path }) =>
      tagsIn(expression).map((tag) => ({ tag, path })),
    ),
    ...under(['benchmark'], written.benchmark ? benchmarkTags(written.benchmark) : []),
    ...(steady ? steady.tags : []).map(({ tag }) => ({ tag, path: ['steady', 'tags', tag] })),
    ...Object.entries(written.monitors).flatMap(([name, settings]) =>
      under(['monitors', name], monitorTags(settings)),
    ),
  ];
}

function checkWindows(
  { expression, path }: WrittenFormula,
  sampleMs: number,
  refuse: Refuse,
): void {
  for (const part of partsOf(expression)) {
    if (!('spanMs' in part)) continue;
    const window = `${part.kind} over ${durationText(part.spanMs)}`;
    const frames = `frames of ${durationText(sampleMs)}`;
    if (part.spanMs % sampleMs !== 0) {
      refuse({ path, message: `${window} must be a whole number of ${frames}` });
    }
    if (part.spanMs / sampleMs > MAX_WINDOW_FRAMES) {
      refuse({ path, message: `${window} is longer than ${MAX_WINDOW_FRAMES} ${frames}` });
    }
  }
}

function orderFormulas(
  listed: Map<string, WrittenTag>,
  estimated: ReadonlySet<string>,
  refuse: Refuse,
): FormulaDefinition[] {
  const ordered = new Map<string, FormulaDefinition>();
  const trail: string[] = [];
  const place = (name: string): void => {
    const { formula: expression, unit, range } = listed.get(name) ?? {};
    if (!expression || ordered.has(name)) return;
    if (trail.includes(name)) {
      const cycle = [...trail.slice(trail.indexOf(name)), name].join(' → ');
      const message = `formulas form a cycle: ${cycle}. A tag cannot be computed from itself`;
      refuse({ path: ['tags', name, 'formula'], message });
    }
    const operands = tagsIn(expression);
    trail.push(name);
    operands.forEach(place);
    trail.pop();
    const isLab = (tag: string): boolean => (ordered.get(tag) ?? listed.get(tag))?.lab === true;
    const lab = operands.length > 0 && operands.every(isLab);
    const readsEstimate = operands.some(
      (tag) => estimated.has(tag) || ordered.get(tag)?.readsEstimate,
    );
    ordered.set(name, { name, expression, unit, range, lab, readsEstimate });
  };
  for (const name of listed.keys()) place(name);
  return [...ordered.values()];
}
