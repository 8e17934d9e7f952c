// Soft sensors on public plant data, through import, train and replay.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Figure } from '../figure.js';
import {
  estimateByCommands,
  MINUTE_MS,
  type Rows,
  type Score,
  scoreOf,
} from '../support/soft-sensor-runs.js';

function readRows(path: string, headerLines: number): number[][] {
  const lines = readFileSync(path, 'utf8').split('\n').slice(headerLines);
  return lines
    .filter((line) => line.trim())
    .map((line) =>
      line
        .trim()
        .split(/[\s,]+/)
        .map(Number),
    );
}

async function score(rows: Rows, cut: number, lateSamples?: number): Promise<Score> {
  const inputs = rows[0].slice(1).map((_, at) => `u${at + 1}`);
  const settings = { target: 'y', inputs, feedbackMs: lateSamples && lateSamples * MINUTE_MS };
  return scoreOf(rows, await estimateByCommands(settings, rows, cut));
}

function figuresOf(
  name: string,
  { rmse, coveredPercent, unanswered }: Score,
  atMost?: number,
): Figure[] {
  return [
    { name: `${name}: RMSE`, value: rmse, atMost },
    {
      name: `${name}: results within the interval`,
      value: coveredPercent,
      unit: '%',
      atLeast: 85,
      atMost: 95,
    },
    { name: `${name}: results with no estimate`, value: unanswered, atMost: 8 },
  ];
}

export default async function softSensorPublic(dataFolder: string): Promise<Figure[]> {
  const debutanizer = readRows(join(dataFolder, 'debutanizer', 'debutanizer_data.txt'), 2);
  const powerPlant = readRows(join(dataFolder, 'power-plant', 'ccpp.csv'), 1);
  return [
    ...figuresOf('Debutanizer, results 4 samples late', await score(debutanizer, 1604, 4), 0.021),
    ...figuresOf('Power plant', await score(powerPlant, 7000), 3.9),
    // Its rows are shuffled, so past results can only mislead.
    ...figuresOf('Power plant, with feedback', await score(powerPlant, 7000, 4), 3.9),
  ];
}
