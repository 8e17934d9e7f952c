// Tennessee Eastman (Downs and Vogel, 1993; runs by Russell, Chiang and Braatz, 2000): trained on
// d00, false alarms on d00_te, and detection on the rows of each other run after its fault starts.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean } from '../../src/numerics/summary-statistics.js';
import type { Figure } from '../figure.js';
import { isAnomalous, percentOf, runMonitor } from '../support/monitor-runs.js';

const ROWS_BEFORE_FAULT = 160;

export default async function measure(dataFolder: string): Promise<Figure[]> {
  const folder = join(dataFolder, 'tennessee-eastman');
  const read = (name: string): number[][] =>
    readFileSync(join(folder, name), 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/).map(Number));
  const faults = readdirSync(folder)
    .filter((name) => /^d(?!00)\d\d_te\.dat$/.test(name))
    .sort();
  const columns = read('d00.dat');
  const [normal, ...faulty] = await runMonitor({
    tags: columns.map((_, tag) => `x${tag + 1}`),
    sampleMs: 180_000,
    training: columns[0].map((_, row) => columns.map((column) => column[row])),
    replays: ['d00_te.dat', ...faults].map(read),
  });
  const detected = faulty.map((verdicts) =>
    percentOf(verdicts.slice(ROWS_BEFORE_FAULT), isAnomalous),
  );
  return [
    {
      name: `Mean detection of ${faults.length} faults`,
      value: mean(detected),
      unit: '%',
      atLeast: 80,
    },
    { name: 'False alarms', value: percentOf(normal, isAnomalous), unit: '%', atMost: 3 },
    ...detected.map((value, at) => ({
      name: `Fault ${Number(faults[at].slice(1, 3))}`,
      value,
      unit: '%',
    })),
  ];
}
