import type { Random } from '../../../numerics/random.js';
import { standardDeviation } from '../../../numerics/summary-statistics.js';
import type { OnProgress } from '../../table.js';
import type { AdviceModel, Evidence, LeverEvidence } from '../advice/model.js';
import type { CleanHistory } from '../cleaning.js';
import type { BenchmarkModel } from '../model.js';
import { type BenchmarkSettings, costSign } from '../settings.js';
import { designOf } from './design.js';
import { isFleeting } from './lasting.js';
import { isRefuted, type LaterDays, provenLevers, testOnLaterDays } from './later-days.js';
import { limitResponses } from './limit-room.js';
import { irregularityOf, responseOf, whitenedFor } from './response.js';
import { type Screening, screenLevers } from './screening.js';
import { isClearOfNoise } from './sensor-noise.js';
import { Spells } from './spells.js';
import { completeRows, type Study, studyOf } from './study.js';
import { findTargets, type TargetProblem, type Targets } from './targets.js';

export type Learned = Pick<BenchmarkModel, 'surface' | 'advice' | 'evidence' | 'warnings'>;

/** Under these, there are too few days both to choose on and to test on. */
const LEAST = { days: 6, hours: 72 };
/** A lever with less of the saving than this is not worth an operator's attention. */
const LEAST_SHARE = 0.01;
/** A saving under this share of the objective's spread could be a flaw in adjusting for conditions. */
const LEAST_SAVING = 0.004;

function tooLittleHistory(
  { days, hours }: Spells,
  sparseTags: readonly string[],
): string | undefined {
  if (days >= LEAST.days && hours.times.length >= LEAST.hours) return undefined;
  const having = sparseTags.length > 0 ? ` with a value for ${sparseTags.join(' and ')}` : '';
  return `Advice needs steady operation${having} in ${LEAST.hours} hours on ${LEAST.days} days; so far there are ${hours.times.length} on ${days}`;
}

function whyUnproven(test: LaterDays, fleeting: boolean): string {
  if (fleeting)
    return 'The objective moved with the levers from hour to hour, but not from one day to the next, so both may only wobble with the process. Moving a lever on purpose, and holding it for a few hours, would tell';
  const { slope, slopeError, chance } = test.overall;
  const tested = `${test.byDay.length} later days`;
  if (test.byDay.length === 0)
    return 'Too few days have shown the objective and the levers both varying';
  if (isRefuted(test.lately))
    return 'The effects that the levers had earlier have not held on the newest days';
  if (slope > 2 * slopeError && chance <= 0.002) {
    return `The objective moved with the levers on ${tested}, but none is shown to be the cause. Moving one at a time, and holding it for a few hours, would show it`;
  }
  if (slope > 2 * slopeError)
    return `The levers seemed to matter on ${tested}, but that could still be luck. More days would settle it`;
  return `No lever's effect came back on ${tested}. More days, or larger moves held for a few hours, would show one if it is there`;
}

function worthwhileTargets(
  problem: TargetProblem,
  leastSaving: number,
  random: Random,
): Targets | undefined {
  if (problem.levers.length === 0) return undefined;
  const found = findTargets(problem, random);
  if (!(found.typicalSaving > leastSaving)) return undefined;
  const levers = found.targets
    .filter(({ share }) => share >= LEAST_SHARE)
    .map(({ lever }) => lever);
  return levers.length === problem.levers.length
    ? found
    : worthwhileTargets({ ...problem, levers }, leastSaving, random);
}

function learnFrom(
  settings: BenchmarkSettings,
  clean: CleanHistory,
  study: Study,
  { unfit, warnings }: Screening,
  random: Random,
  onProgress: OnProgress,
): Learned {
  const { space, spells } = study;
  const design = designOf(study);
  const whitened = whitenedFor(settings.objective, study, design, random);
  onProgress(0.4);
  const test = testOnLaterDays(study, design, whitened, random);
  const tested = provenLevers(test);
  const objective = responseOf(study, design, whitened, tested, random);
  const atMoves = tested.map((lever) => test.atMoves[lever]);
  const fleeting = tested.length > 0 && isFleeting(study, objective, atMoves);
  const proven = fleeting ? [] : tested.filter((lever) => isClearOfNoise(study, objective, lever));
  onProgress(0.7);
  const trust = Math.min(1, test.overall.slope + test.overall.slopeError);
  const coefficients = objective.effect.coefficients.map(
    (value) => value * trust * costSign(settings),
  );
  const problem = {
    study,
    cost: { ...objective.effect, coefficients },
    levers: proven,
    limits: clean.limits,
    limitResponses:
      proven.length > 0 ? limitResponses(clean.limits, study, design, proven, random) : [],
  };
  const found = worthwhileTargets(
    problem,
    LEAST_SAVING * standardDeviation(spells.values(settings.objective)),
    random,
  );
  const advice: AdviceModel | undefined = found && {
    ...found,
    limitResponses: problem.limitResponses,
    trust,
    excessVariance: test.excessVariance,
    irregularity: trust * irregularityOf(study, objective.effect),
  };
  const levers = settings.levers.map(({ tag }): LeverEvidence => {
    const verdict = unfit.get(tag);
    if (verdict) return { tag, verdict };
    const at = space.levers.findIndex((lever) => lever.tag === tag);
    const isAdvised = found?.targets.some(({ lever }) => lever === at);
    return {
      tag,
      verdict: isAdvised ? 'advised' : proven.includes(at) ? 'too small' : 'not shown',
      finding: test.levers[at],
    };
  });
  const evidence: Evidence = {
    days: spells.days,
    overall: test.overall,
    laterDays: test.byDay,
    levers,
  };
  const surface = { space, objective };
  if (advice) return { surface, advice, evidence, warnings };
  const missing =
    space.levers.length === 0
      ? 'Advice needs a lever that operators move of their own accord'
      : proven.length > 0
        ? 'The levers matter, but no settings held within the limits save enough to be worth a move'
        : whyUnproven(test, fleeting);
  return { surface, evidence: { ...evidence, missing }, warnings };
}

export function learnAdvice(
  settings: BenchmarkSettings,
  clean: CleanHistory,
  random: Random,
  onProgress: OnProgress,
): Learned {
  const notYet = (spells: Spells, warnings: string[]): Learned | undefined => {
    const missing = tooLittleHistory(
      spells,
      settings.context.filter((tag) => !clean.context.includes(tag)),
    );
    return missing === undefined
      ? undefined
      : { evidence: { days: spells.days, laterDays: [], levers: [], missing }, warnings };
  };
  const rows = completeRows(settings, clean);
  const early = notYet(new Spells(clean.table, rows, clean.sampleMs, []), []);
  if (early) return early;
  const screening = screenLevers(settings, clean, rows, studyOf(settings, clean, rows, [], random));
  const levers = clean.levers.filter((tag) => !screening.unfit.has(tag));
  const study = studyOf(settings, clean, rows, levers, random);
  onProgress(0.2);
  return (
    notYet(study.spells, screening.warnings) ??
    learnFrom(settings, clean, study, screening, random, onProgress)
  );
}
