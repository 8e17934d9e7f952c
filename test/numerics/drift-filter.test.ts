import { expect, it } from 'vitest';
import { fitDriftNoise, whiten } from '../../src/numerics/drift-filter.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { dot, standardDeviation } from '../../src/numerics/summary-statistics.js';

it('turns drifting noise at uneven times into white noise of unit variance', () => {
  const random = seededRandom(1);
  let [time, walk, wander] = [0, 100, 0];
  const times = new Float64Array(6000);
  const values = times.map((_, i) => {
    const elapsed = random() < 0.1 ? 10 : 1;
    const kept = Math.exp(-elapsed / 4);
    time += elapsed;
    times[i] = time;
    walk += Math.sqrt(0.2 * elapsed) * gaussian(random);
    wander = kept * wander + Math.sqrt(9 * (1 - kept * kept)) * gaussian(random);
    return walk + wander + gaussian(random);
  });
  const observations = { times, weights: times.map(() => 1) };
  const [white] = whiten({ walk: 0.2, wander: 9, fade: 4 }, observations, [values]).columns;
  expect(standardDeviation(white)).toBeCloseTo(1, 1);
  expect(dot(white.subarray(1), white) / white.length).toBeCloseTo(0, 1);

  const all = (value) => ({ walk: value, wander: value, fade: value });
  const fitted = fitDriftNoise(observations, values, {
    start: all(1),
    least: all(0.001),
    most: all(1000),
  });
  expect(Math.abs(Math.log(fitted.wander / 9))).toBeLessThan(0.7);
  expect(Math.abs(Math.log(fitted.fade / 4))).toBeLessThan(0.7);
});
