// Prints the chiller's and the gas turbine's benchmarks. Neither has `running` or a range
// configured, so nothing but the defaults keeps a stopped plant from winning.
import type { Figure } from '../figure.js';
import { csvOf } from '../support/advice-commands.js';
import { type BenchmarkedPlant, chiller, gasTurbine } from '../support/plant-tables.js';
import { inWorkspace, payloadsOf } from '../support/trimtab.js';

/** A running plant's best is well above this share of its usual. A stopped one's is near zero. */
const LEAST_SHARE_OF_USUAL = 0.5;

export default async function measure(dataFolder: string): Promise<Figure[]> {
  const [ofChiller, ofTurbine] = [
    await benchmarksOf(chiller(dataFolder)),
    await benchmarksOf(gasTurbine(dataFolder)),
  ];
  const frozenPercent = Number(
    /WBT is frozen in \d+ frames \((\d+) %\)/.exec(ofChiller.findings)?.[1] ?? 0,
  );
  return [
    ...ofChiller.figures,
    {
      name: "Chiller's frames in which train names WBT as frozen",
      value: frozenPercent,
      unit: '%',
      atLeast: 70,
    },
    ...ofTurbine.figures,
  ];
}

function benchmarksOf(plant: BenchmarkedPlant): Promise<{ findings: string; figures: Figure[] }> {
  return inWorkspace({ gateway: 'eval', assets: { plant: plant.asset } }, async (workspace) => {
    const file = workspace.write('history.csv', csvOf(plant.table));
    await workspace.run('import', file);
    const findings = await workspace.run('train');
    console.log(findings.replace('plant', plant.name));
    const shown = payloadsOf(await workspace.replay(file), '/guidance').filter(
      ({ objective }) => objective,
    );
    const actuals = shown.map(({ objective }) => objective.actual).sort((a, b) => a - b);
    // Advice that offers no saving gives the present reading as its benchmark, however wild that is.
    const claims = shown.filter(({ saving }) => saving?.expected !== 0);
    const lowest = Math.min(...claims.map(({ objective }) => objective.benchmark));
    const conditions = new Set(shown.map(({ condition }) => JSON.stringify(condition)));
    const figures = [
      { name: `${plant.name}: conditions with a benchmark`, value: conditions.size, atLeast: 1 },
      {
        name: `${plant.name}: lowest benchmark, as a share of the median objective`,
        value: lowest / actuals[actuals.length >> 1],
        atLeast: LEAST_SHARE_OF_USUAL,
      },
    ];
    return { findings, figures };
  });
}
