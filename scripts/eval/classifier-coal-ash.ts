// Coal ash analyses, graded by their softening temperature, which is then not an input. It stands
// in for slagging grades, of which no table is public.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { seededRandom } from '../../src/numerics/random.js';
import type { Figure } from '../figure.js';
import { type Case, compareOn, type Split } from '../support/classifier-runs.js';

const OXIDES = ['SiO2', 'Al2O3', 'Fe2O3', 'MgO', 'CaO', 'Na2O', 'P2O5', 'K2O', 'TiO2', 'SO3'];
const SPLITS = 20;
const TESTED_SHARE = 0.25;

function gradeOf(softeningCelsius: number): string {
  if (softeningCelsius < 1260) return 'severe';
  return softeningCelsius <= 1390 ? 'medium' : 'slight';
}

export default async function measure(dataFolder: string): Promise<Figure[]> {
  const text = readFileSync(join(dataFolder, 'coal-ash', 'softening.csv'), 'utf8');
  const cases = Papa.parse<Record<string, string>>(text, { header: true })
    .data.filter((row) => row.Type === 'coal ash')
    .map(
      (row): Case => ({
        inputs: OXIDES.map((oxide) => Number(row[oxide])),
        label: gradeOf(Number(row.ST)),
      }),
    );
  const random = seededRandom(1);
  const testedCount = Math.round(TESTED_SHARE * cases.length);
  const splits = Array.from({ length: SPLITS }, (): Split => {
    const shuffled = cases
      .map((each) => ({ each, place: random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ each }) => each);
    return { tested: shuffled.slice(0, testedCount), learned: shuffled.slice(testedCount) };
  });
  return compareOn(`${cases.length} coal ashes, ${SPLITS} splits`, splits);
}
