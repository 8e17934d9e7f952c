// Which fault is it? Tennessee Eastman (Downs and Vogel, 1993; runs by Russell, Chiang and Braatz,
// 2000): learned from one run of each class, and tested on another once its fault has started.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Figure } from '../figure.js';
import { type Case, compareOn } from '../support/classifier-runs.js';

const ROWS_BEFORE_FAULT = 160;
/** The grid search takes many minutes on every row, so both sides learn from one in this many. */
const LEARNED_STRIDE = 3;

export default async function measure(dataFolder: string): Promise<Figure[]> {
  const folder = join(dataFolder, 'tennessee-eastman');
  const read = (name: string): Case[] => {
    const lines = readFileSync(join(folder, name), 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/).map(Number));
    const rows =
      name === 'd00.dat' ? lines[0].map((_, row) => lines.map((line) => line[row])) : lines;
    return rows.map((inputs) => ({ inputs, label: Number(name.slice(1, 3)) }));
  };
  const runs = readdirSync(folder)
    .filter((name) => /^d\d\d\.dat$/.test(name))
    .sort();
  const learned = runs.flatMap((name) => read(name).filter((_, row) => row % LEARNED_STRIDE === 0));
  const tested = runs.flatMap((name) => read(name.replace('.', '_te.')).slice(ROWS_BEFORE_FAULT));
  return compareOn(`Normal running and ${runs.length - 1} faults`, [{ learned, tested }]);
}
