// Predicts each span of days from the days before it, and asks whether the predictions came true.
import { whiten } from '../../../numerics/drift-filter.js';
import { addScaled, LeastSquares } from '../../../numerics/least-squares.js';
import type { Random } from '../../../numerics/random.js';
import { NormalEquations, sparseRegression } from '../../../numerics/sparse-regression.js';
import { upperTailOfT } from '../../../numerics/student-t.js';
import { dot, robustDeviation, sum } from '../../../numerics/summary-statistics.js';
import type { DayEvidence, Finding } from '../advice/model.js';
import { offsetVariable } from '../advice/space.js';
import type { Design } from './design.js';
import { priorChances, type Whitened } from './response.js';
import { DAY_MS, SPELL_MS } from './spells.js';
import type { Study } from './study.js';

export interface LaterDays {
  readonly overall: Finding;
  /** The newest span alone. */
  readonly lately: Finding;
  readonly levers: readonly Finding[];
  /** For each lever, the part of its effect that came from sudden moves. */
  readonly atMoves: readonly Finding[];
  readonly byDay: readonly DayEvidence[];
  readonly excessVariance: number;
}

/** Where each tested span starts, as a share of the days. */
const SPAN_STARTS = [0.25, 0.4, 0.55, 0.7, 0.85];
const SWEEPS = 32;
const SUDDEN_DEVIATIONS = 4;
const NO_FINDING: Finding = { slope: 0, slopeError: 1, chance: 1 };

/** The slope of `seen` on `predicted`, with whole days as the units of evidence. */
export function slopeTest(predicted: Float64Array, seen: Float64Array, dayOfHour: Float64Array) {
  const totals = new Map<number, { squares: number; products: number }>();
  dayOfHour.forEach((day, hour) => {
    const total = totals.get(day) ?? { squares: 0, products: 0 };
    total.squares += predicted[hour] ** 2;
    total.products += predicted[hour] * seen[hour];
    if (total.squares > 0) totals.set(day, total);
  });
  const days = [...totals.values()];
  const squares = dot(predicted, predicted);
  const products = dot(predicted, seen);
  const slope = products / squares;
  // Where a few days carry most of the evidence, it is worth only those few.
  const effectiveDays = squares ** 2 / sum(days.map((day) => day.squares ** 2));
  const jackknife = sum(
    days.map((day) => ((products - day.products) / (squares - day.squares) - slope) ** 2),
  );
  const expected = Math.max(0, dot(seen, seen) - slope * products) / (seen.length - 1) / squares;
  const slopeError = Math.sqrt(Math.max(jackknife, expected, 1e-12));
  if (!(effectiveDays >= 1.5 && Number.isFinite(slopeError)))
    return { finding: NO_FINDING, byDay: [], excessVariance: 1 };
  const chance = upperTailOfT(
    slope / slopeError,
    Math.min(days.length - 1, Math.round(effectiveDays)),
  );
  return {
    finding: { slope, slopeError, chance },
    byDay: [...totals].map(([day, total]) => ({
      dayMs: day * DAY_MS,
      slope: total.products / total.squares,
      weight: total.squares / squares,
    })),
    excessVariance: Math.max(1, jackknife / expected || 1),
  };
}

/** A lever's offsets as they would be if it only ever made its sudden moves, whitened. */
function suddenMoves(
  { spells, space, variables }: Study,
  { noise, hours }: Whitened,
  lever: number,
): Float64Array {
  const offsets = variables[offsetVariable(space, lever)];
  const changes = offsets.map((offset, spell) => offset - offsets[Math.max(0, spell - 1)]);
  const sudden = SUDDEN_DEVIATIONS * robustDeviation(changes);
  let level = 0;
  const levels = changes.map((change, spell) => {
    const elapsedMs = spells.timesMs[spell] - spells.timesMs[Math.max(0, spell - 1)];
    if (Math.abs(change) > sudden * Math.max(1, elapsedMs / SPELL_MS)) level += change;
    return level;
  });
  return whiten(noise, hours, [spells.hourly(levels)]).columns[0];
}

export function testOnLaterDays(
  study: Study,
  design: Design,
  whitened: Whitened,
  random: Random,
): LaterDays {
  const { spells, space } = study;
  const { target, columns, noiseVariance } = whitened;
  const days = [...new Set(spells.dayOfHour)];
  const firstHours = SPAN_STARTS.map((share) =>
    spells.dayOfHour.indexOf(days[Math.round(share * days.length)]),
  );
  const edges = [...new Set([0, ...firstHours, target.length])];
  const equations = new NormalEquations(columns.length);
  const seen = target.slice();
  const predicted = space.levers.map(() => new Float64Array(target.length));
  for (let span = 1; span < edges.length - 1; span++) {
    equations.addRows(columns, target, edges[span - 1], edges[span]);
    const problem = { equations, noiseVariance, chances: priorChances(design), sweeps: SWEEPS };
    const part = (column: Float64Array) => column.subarray(edges[span], edges[span + 1]);
    sparseRegression(problem, random).coefficients.forEach((coefficient, at) => {
      const levers = design.candidates[at]?.levers;
      if (!levers) addScaled(part(seen), -coefficient, part(columns[at]));
      else
        for (const lever of levers)
          addScaled(part(predicted[lever]), coefficient / levers.length, part(columns[at]));
    });
  }
  const total = seen.map((_, hour) => sum(predicted.map((column) => column[hour])));
  const testFrom = (hour: number) =>
    slopeTest(total.subarray(hour), seen.subarray(hour), spells.dayOfHour.subarray(hour));
  const later = (column: Float64Array) => column.subarray(edges[1]);
  const linears = space.levers.map((_, lever) =>
    later(
      columns[
        design.candidates.findIndex(
          ({ term: [first, second], levers }) =>
            levers[0] === lever && first.power === 1 && !second,
        )
      ],
    ),
  );
  const findings = predicted.map((_, lever) => {
    // Levers that move together must each show an effect that the others cannot account for.
    const others = new LeastSquares(
      [predicted.map(later), linears].flatMap((all) => all.toSpliced(lever, 1)),
    );
    const [own, left, moves] = [predicted[lever], seen, suddenMoves(study, whitened, lever)].map(
      (column) => others.residuals(later(column)),
    );
    const part = dot(own, moves) / dot(moves, moves) || 0;
    const [always, atMoves] = [own, moves.map((move) => part * move)].map(
      (column) => slopeTest(column, left, later(spells.dayOfHour)).finding,
    );
    return { always, atMoves };
  });
  const { finding: overall, byDay, excessVariance } = testFrom(edges[1]);
  return {
    overall,
    lately: testFrom(edges[edges.length - 2]).finding,
    levers: findings.map(({ always }) => always),
    atMoves: findings.map(({ atMoves }) => atMoves),
    byDay,
    excessVariance,
  };
}

/** Any advice at all takes strong evidence; each further lever takes ordinary evidence. */
const CHANCE_FOR_ANY = 0.002;
export const CHANCE_FOR_EACH = 0.05;
/** An effect must come back at no less than this share of its predicted size. */
export const LEAST_SLOPE = 0.4;

export function isRefuted({ slope, slopeError }: Finding): boolean {
  return slope + 2.5 * slopeError < LEAST_SLOPE;
}

/** The levers whose effect is shown, allowing for their number by Holm's method. */
export function provenLevers(test: LaterDays): number[] {
  const { overall, levers } = test;
  if (overall.chance > CHANCE_FOR_ANY || overall.slope < LEAST_SLOPE || isRefuted(test.lately))
    return [];
  const ranked = levers
    .map((_, lever) => lever)
    .sort((a, b) => levers[a].chance - levers[b].chance);
  const failed = ranked.findIndex(
    (lever, rank) => levers[lever].chance > CHANCE_FOR_EACH / (levers.length - rank),
  );
  const shown = ranked
    .slice(0, failed < 0 ? undefined : failed)
    .filter((lever) => levers[lever].slope >= LEAST_SLOPE);
  // A lever that creeps with something unmeasured does nothing when an operator really moves it.
  // The other levers' effects were fitted beside its false one, so they are in doubt too.
  return shown.some((lever) => isRefuted(test.atMoves[lever])) ? [] : shown.sort((a, b) => a - b);
}
