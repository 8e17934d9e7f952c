// Advice on real plants: trained on the first 70 % of rows, replayed on the rest, and tried on placebos.
import type { Guidance } from '../../src/analytics/benchmark/guidance.js';
import { slopeTest } from '../../src/analytics/benchmark/learning/later-days.js';
import { columnOf, type Table } from '../../src/analytics/table.js';
import { LeastSquares } from '../../src/numerics/least-squares.js';
import { mean, pick, standardDeviation } from '../../src/numerics/summary-statistics.js';
import type { Figure } from '../figure.js';
import { throughCommands } from '../support/advice-commands.js';
import { chiller, coalUnit, gasTurbine } from '../support/plant-tables.js';

interface RealPlant {
  readonly name: string;
  readonly table: Table;
  readonly asset: object;
  readonly benchmark: {
    minimize: string;
    conditions: Record<string, number>;
    context: string[];
    levers: string[];
  };
}

/** How far a placebo shifts the objective's unexplained part, as a share of the rows. */
const PLACEBO_SHIFTS = [0.23, 0.41, 0.59, 0.77];

function realPlants(dataFolder: string): RealPlant[] {
  const coal = coalUnit(dataFolder).table;
  const rate = columnOf(coal, 'DGS3').map((fuel, row) => fuel / columnOf(coal, '1JT66801S')[row]);
  return [
    {
      name: 'coal unit',
      table: { ...coal, columns: new Map([...coal.columns, ['coal_rate', rate]]) },
      asset: { sample: '10m' },
      benchmark: {
        minimize: 'coal_rate',
        conditions: { '1JT66801S': 10 },
        context: ['CW213A'],
        levers: ['S831', 'S634', 'BG3506A', 'BG3506B'],
      },
    },
    {
      name: 'chiller',
      table: chiller(dataFolder).table,
      asset: { sample: '10m' },
      benchmark: {
        minimize: 'kW_RT',
        conditions: { RT: 50 },
        context: ['WBT'],
        levers: ['CHWS', 'Hz_ CHP', 'Hz_CHS', 'Hz_CDS', 'Hz_CT'],
      },
    },
    {
      name: 'gas turbine',
      table: gasTurbine(dataFolder).table,
      asset: { sample: '1h', steady: false },
      benchmark: {
        minimize: 'NOX',
        conditions: { TEY: 10, AT: 5 },
        context: ['AH', 'AP'],
        levers: ['TIT', 'TAT'],
      },
    },
  ];
}

/** A cubic in each condition and context tag, with their products, over `rows`. */
function givenColumns({ table, benchmark }: RealPlant, rows: readonly number[]): Float64Array[] {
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
function placebo(plant: RealPlant, shift: number): Table {
  const objective = columnOf(plant.table, plant.benchmark.minimize).slice();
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
    columns: new Map([...plant.table.columns, [plant.benchmark.minimize, objective]]),
  };
}

async function replayed({ asset, benchmark }: RealPlant, table: Table): Promise<Guidance[]> {
  const split = Math.floor(0.7 * table.timesMs.length);
  const written = { ...asset, benchmark: { ...benchmark, release: 'auto' } };
  return (await throughCommands(written, table, split)).guidance;
}

/** Within each later day, was the objective really worse by the saving that was on offer? */
function heldUp(plant: RealPlant, guidance: readonly Guidance[]): Figure[] {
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
  const actual = pick(columnOf(plant.table, plant.benchmark.minimize), rows);
  const { finding } = slopeTest(
    fit.residuals(withinDays(offered)),
    fit.residuals(withinDays(actual)),
    days,
  );
  const moves = Object.keys(advised[0].said.levers).map((tag) => ({
    name: `${plant.name}: mean size of the move asked of ${tag}`,
    value: mean(
      advised.map(({ said }) => Math.abs(said.levers[tag].target - said.levers[tag].actual)),
    ),
  }));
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
  for (const plant of realPlants(dataFolder)) {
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
