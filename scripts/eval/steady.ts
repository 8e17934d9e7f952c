// Steady state on simulated load changes and on real plants, and frozen sensors in the latter.
import {
  FrozenDetector,
  type FrozenStretch,
  findFrozen,
} from '../../src/analytics/frozen/index.js';
import { trainSteady } from '../../src/analytics/steady/index.js';
import { columnOf } from '../../src/analytics/table.js';
import { resolveSteady } from '../../src/config/steady-schema.js';
import { mean, sum } from '../../src/numerics/summary-statistics.js';
import type { Figure } from '../figure.js';
import {
  loadChangeFamily,
  RAMP_RISES,
  SCHEDULES,
  scoreLoadChanges,
} from '../support/load-changes.js';
import * as plants from '../support/plant-tables.js';

export default async function evaluateSteady(dataFolder: string): Promise<Figure[]> {
  return [...simulatedFigures(true), ...simulatedFigures(false), ...realFigures(dataFolder)];
}

function percent(name: string, share: number, bounds: Partial<Figure> = {}): Figure {
  return { name, value: 100 * share, unit: '%', ...bounds };
}

function simulatedFigures(isTrained: boolean): Figure[] {
  const how = isTrained ? 'trained' : 'online';
  const groups = Object.entries(RAMP_RISES).flatMap(([ramps, rises]) =>
    Object.entries(SCHEDULES).map(([scheduleName, schedule]) => ({
      name: `${ramps} ramps, ${scheduleName}`,
      scores: loadChangeFamily(rises, schedule).map(({ plant }, i) =>
        scoreLoadChanges(plant, { windows: 300, seed: 5000 + i, isTrained }),
      ),
    })),
  );
  const all = groups.flatMap(({ scores }) => scores);
  const settled = all.map((score) => score.settled);
  const ramping = all.map((score) => score.ramping);
  const meeting = all.filter((score) => score.settled >= 0.9 && score.ramping <= 0.05);
  return [
    percent(`${how}: settled frames called steady`, mean(settled), { atLeast: 90 }),
    percent(`${how}: the same on the worst plant`, Math.min(...settled)),
    percent(`${how}: ramping frames called steady`, mean(ramping), { atMost: 5 }),
    ...groups.map(({ name, scores }) =>
      percent(`${how}: the same for ${name}`, mean(scores.map((score) => score.ramping))),
    ),
    percent(`${how}: of ${all.length} plants, those meeting both`, meeting.length / all.length),
  ];
}

function realFigures(dataFolder: string): Figure[] {
  const coal = plants.coalUnit(dataFolder);
  const chiller = plants.chiller(dataFolder);
  const turbine = plants.gasTurbine(dataFolder);
  const pressure = plants.compressorPressure(dataFolder);
  const flow = plants.compressorFlow(dataFolder);
  const sound = [coal, pressure, flow, plants.tennesseeEastmanNormal(dataFolder)];
  const soundStretches = [...sound, ...plants.skabRuns(dataFolder)].flatMap(frozenStretches);
  return [
    ...steadyShares('coal unit, load', coal, ['1JT66801S']),
    ...steadyShares('chiller, RT', chiller, ['RT']),
    ...steadyShares('gas turbine, TEY and AT', turbine, ['TEY', 'AT']),
    ...steadyShares('compressor, pressure', pressure, [...pressure.table.columns.keys()]),
    ...steadyShares('compressor, flow', flow, [...flow.table.columns.keys()]),
    {
      name: 'frozen stretches in the coal unit, compressor, Tennessee Eastman and SKAB',
      value: soundStretches.length,
      atMost: 0,
    },
    ...frozenStretches(turbine).map(({ tag, value, fromRow, toRow }) => ({
      name: `gas turbine: ${tag} frozen at ${value}`,
      value: toRow - fromRow + 1,
      unit: 'rows',
    })),
    ...chillerFigures(chiller),
  ];
}

function steadyShares(name: string, history: plants.PlantHistory, tags: string[]): Figure[] {
  const settings = resolveSteady(undefined, history.sampleMs, tags);
  if (!settings) throw new Error('The default is to detect steady state');
  const { running, steady, unknown } = trainSteady(settings, history).frames;
  return [
    percent(`${name}: steady`, steady / running),
    percent(`${name}: unknown`, unknown / running),
  ];
}

function frozenStretches(history: plants.PlantHistory): FrozenStretch[] {
  return findFrozen([...history.table.columns.keys()], history).stretches;
}

function chillerFigures(chiller: plants.PlantHistory): Figure[] {
  const { table, usable, sampleMs } = chiller;
  const wetBulb = columnOf(table, 'WBT');
  const backwards = {
    table: { timesMs: table.timesMs, columns: new Map([['WBT', wetBulb.toReversed()]]) },
    usable: usable.toReversed(),
    sampleMs,
  };
  const frozenShare = (history: plants.PlantHistory): number => {
    const found = frozenStretches(history).filter(({ tag }) => tag === 'WBT');
    return sum(found.map(({ fromRow, toRow }) => toRow - fromRow + 1)) / wetBulb.length;
  };
  const detector = new FrozenDetector(['WBT'], undefined, { slotOf: () => 0, sampleMs });
  const running = [...wetBulb.keys()].filter((row) => usable[row]);
  const blanked = running.filter(
    (row) => detector.step(table.timesMs[row], wetBulb.slice(row, row + 1)).length > 0,
  );
  const others = frozenStretches(chiller).filter(({ tag }) => tag !== 'WBT');
  return [
    percent('chiller: WBT frozen, in training', frozenShare(chiller), { atLeast: 75 }),
    percent('chiller: the same with history reversed', frozenShare(backwards), { atLeast: 75 }),
    percent('chiller: WBT frozen, online', blanked.length / running.length, { atLeast: 75 }),
    { name: 'chiller: frozen stretches in other tags', value: others.length, atMost: 0 },
  ];
}
