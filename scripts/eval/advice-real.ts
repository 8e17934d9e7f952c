// Advice on real plants: trained on the first 70 % of rows, replayed on the rest, and tried on placebos.
import type { Guidance } from '../../src/analytics/benchmark/guidance.js';
import { slopeTest } from '../../src/analytics/benchmark/learning/later-days.js';
import { columnOf, type Table } from '../../src/analytics/table.js';
import { LeastSquares } from '../../src/numerics/least-squares.js';
import { mean, pick, standardDeviation } from '../../src/numerics/summary-statistics.js';
import type { Figure } from '../figure.js';
import { throughCommands } from '../support/advice-commands.js';
import {
  type BenchmarkedPlant,
  chiller,
  coalUnit,
  gasTurbine,
  withCoalRate,
} from '../support/plant-tables.js';

/** How far a placebo shifts the objective's unexplained part, as a share of the rows. */
const PLACEBO_SHIFTS = [0.23, 0.41, 0.59, 0.77];

/** A cubic in each condition and context tag, with their products, over `rows`. */
function givenColumns(
  { table, asset: { benchmark } }: BenchmarkedPlant,
  rows: readonly number[],
): Float64Array[] {
  const scaled = [...Object.keys(benchmark.conditions), ...benchmark.context].map((tag) => {
    const values = pick(columnOf(table, tag), rows);
    const [centre, scale] = [mean(values), standardDeviation(values) || 1];
    return values.map((value) => (value - centre) / scale);
  });
  return scaled.flatMap((column, at) => [
    column,
    column.map((value) => value ** 3),
    ...scaled.slice(0, at + 1).map((other) => column.map((value, i) => value * other[i])),
  ]);
}

/** No setting can explain an objective whose unexplained part comes from another time. */
function placebo(plant: BenchmarkedPlant, shift: number): Table {
  const objective = columnOf(plant.table, plant.asset.benchmark.minimize).slice();
  const rows = [...objective.keys()].filter((row) => objective[row] > 0);
  const fit = new LeastSquares([
    new Float64Array(rows.length).fill(1),
    ...givenColumns(plant, rows),
  ]);
  const unexplained = fit.residuals(pick(objective, rows));
  rows.forEach((row, at) => {
    objective[row] +=
      unexplained[(at + Math.floor(shift * rows.length)) % rows.length] - unexplained[at];
  });
  return {
    ...plant.table,
    columns: new Map([...plant.table.columns, [plant.asset.benchmark.minimize, objective]]),
  };
}

async function replayed({ asset }: BenchmarkedPlant, table: Table): Promise<Guidance[]> {
  return (await throughCommands(asset, table, Math.floor(0.7 * table.timesMs.length))).guidance;
}

/** Within each later day, was the objective really worse by the saving that was on offer? */
function heldUp(plant: BenchmarkedPlant, guidance: readonly Guidance[]): Figure[] {
  const split = plant.table.timesMs.length - guidance.length;
  const advised = guidance.flatMap((said, at) =>
    said.status === 'advice' ? [{ said, row: split + at }] : [],
  );
  if (advised.length === 0) return [];
  const rows = advised.map(({ row }) => row);
  const days = pick(plant.table.timesMs, rows).map((timeMs) => Math.floor(timeMs / 86_400_000));
  const withinDays = (column: Float64Array): Float64Array =>
    column.map(
      (value, at) =>
        value - mean(column.subarray(days.indexOf(days[at]), days.lastIndexOf(days[at]) + 1)),
    );
  const fit = new LeastSquares(givenColumns(plant, rows).map(withinDays));
  const offered = Float64Array.from(advised, ({ said }) => said.saving.expected);
  const actual = pick(columnOf(plant.table, plant.asset.benchmark.minimize), rows);
  const { finding } = slopeTest(
    fit.residuals(withinDays(offered)),
    fit.residuals(withinDays(actual)),
    days,
  );
  const moves = Object.keys(advised[0].said.levers).flatMap((tag) => {
    const asked = advised.map(({ said }) => said.levers[tag].target - said.levers[tag].actual);
    return [
      { name: `${plant.name}: mean move asked of ${tag}`, value: mean(asked) },
      { name: `${plant.name}: mean size of that move`, value: mean(asked.map(Math.abs)) },
    ];
  });
  return [
    ...moves,
    {
      name: `${plant.name}: saving on offer`,
      value: (100 * mean(offered)) / mean(actual),
      unit: '% of the objective',
    },
    {
      name: `${plant.name}: share of it that later days showed`,
      value: 100 * finding.slope,
      unit: '%',
    },
    {
      name: `${plant.name}: standard error of that share`,
      value: 100 * finding.slopeError,
      unit: '%',
    },
  ];
}

function percentWith(status: Guidance['status'], guidance: readonly Guidance[]): number {
  return (100 * guidance.filter((said) => said.status === status).length) / guidance.length;
}

export default async function adviceReal(dataFolder: string): Promise<Figure[]> {
  const figures: Figure[] = [];
  const plants = [withCoalRate(coalUnit(dataFolder)), chiller(dataFolder), gasTurbine(dataFolder)];
  for (const plant of plants) {
    const guidance = await replayed(plant, plant.table);
    const onPlacebos: Guidance[] = [];
    for (const shift of PLACEBO_SHIFTS)
      onPlacebos.push(...(await replayed(plant, placebo(plant, shift))));
    figures.push(
      {
        name: `${plant.name}: later frames with a reference`,
        value: percentWith('reference', guidance),
        unit: '%',
      },
      {
        name: `${plant.name}: later frames with advice`,
        value: percentWith('advice', guidance),
        unit: '%',
      },
      {
        name: `${plant.name}: later frames in which advice was withdrawn`,
        value:
          100 *
          mean(
            guidance.map((said) =>
              Number(said.status === 'reference' && /withdrawn/.test(said.missing)),
            ),
          ),
        unit: '%',
      },
      ...heldUp(plant, guidance),
      {
        name: `${plant.name}, ${PLACEBO_SHIFTS.length} placebos: later frames with advice`,
        value: percentWith('advice', onPlacebos),
        unit: '%',
        atMost: 2,
      },
    );
  }
  return figures;
}
