import { describe, expect, it } from 'vitest';
import { GasBlend } from '../../src/numerics/gas-blend.js';
import { GasHierarchy, HIERARCHY_DEFAULTS } from '../../src/numerics/gas-hierarchy.js';
import { NeuralGas } from '../../src/numerics/neural-gas.js';
import { packFloats } from '../../src/numerics/packed-floats.js';
import { seededRandom } from '../../src/numerics/random.js';

const onCosine = (random) => ((x) => Float64Array.of(x, Math.cos(x)))(3 * Math.PI * random());

function grown(options, inputs = 20_000) {
  const random = seededRandom(1);
  const gas = new GasHierarchy(2, { ...HIERARCHY_DEFAULTS, ...options });
  for (let input = 0; input < inputs; input++) gas.learn(onCosine(random));
  return gas;
}

function errorOf(gas) {
  const random = seededRandom(2);
  let total = 0;
  for (let input = 0; input < 500; input++) total += gas.nearest(onCosine(random)).winnerDistance;
  return total / 500;
}

describe('one gas', () => {
  it.each([
    [false, [0.2, 10 - 0.006 * 9]],
    // After this input the errors are 2 and 6.
    [true, [0.2 * (2 / 8), 10 - 0.006 * (6 / 8) * 9]],
  ])('moves its winner and its neighbour as published (adaptive: %s)', (adaptive, expected) => {
    const state = {
      weights: packFloats(Float32Array.of(0, 10)),
      errors: packFloats(Float32Array.of(1, 6)),
      wins: [0, 0],
      edges: [0, 1, 0],
      period: { inputs: 0, error: 0, errorSaved: 0, newest: -1, settledError: -1 },
    };
    const gas = new NeuralGas(1, 2, { ...HIERARCHY_DEFAULTS, adaptive }, state);
    gas.learn(Float64Array.of(1), false);
    expect([...gas.weights]).toEqual(expected.map((weight) => expect.closeTo(weight, 5)));
  });

  it('joins units along the curve, and not across it', () => {
    const { top } = grown({ maxDepth: 1 });
    const xs = Array.from({ length: top.size }, (_, unit) => top.positionOf(unit)[0]);
    const rank = (unit) => xs.filter((x) => x < xs[unit]).length;
    expect(top.size).toBeGreaterThan(5);
    expect(top.edges().map(([a, b]) => Math.abs(rank(a) - rank(b)))).toEqual(
      Array(top.size - 1).fill(1),
    );
  });

  it('stops growing sooner when more is asked of a new unit', () => {
    const sizeAt = (minImprovement) =>
      grown({ minImprovement, maxDepth: 1, maxTopUnits: 40 }, 6000).top.size;
    expect(sizeAt(0.5)).toBeLessThan(sizeAt(0.01) / 2);
  });
});

describe('the hierarchy', () => {
  it('gains detail with depth, within its limits', () => {
    const limits = { maxTopUnits: 4, maxChildUnits: 4, maxUnits: 50 };
    const [flat, deep] = [1, 3].map((maxDepth) => grown({ ...limits, maxDepth }));
    expect([flat.depth, deep.depth]).toEqual([1, 3]);
    expect(deep.units).toBeLessThanOrEqual(50);
    expect(errorOf(deep)).toBeLessThan(errorOf(flat) / 10);
  });

  it('does not grow on one repeated input', () => {
    const gas = new GasHierarchy(2, HIERARCHY_DEFAULTS);
    for (let input = 0; input < 1000; input++) gas.learn(Float64Array.of(1, 2));
    expect(gas.units).toBe(1);
  });

  it('goes on from a saved state exactly as it would have', () => {
    const random = seededRandom(3);
    const steady = new GasHierarchy(2, HIERARCHY_DEFAULTS);
    let restored = new GasHierarchy(2, HIERARCHY_DEFAULTS);
    for (let input = 0; input < 8000; input++) {
      const point = onCosine(random).map((value) => value + input / 1000);
      if (input % 7 === 0)
        restored = new GasHierarchy(
          2,
          HIERARCHY_DEFAULTS,
          JSON.parse(JSON.stringify(restored.save())),
        );
      steady.learn(point);
      restored.learn(point);
    }
    expect(restored.save()).toEqual(steady.save());
  });

  it('fills in an axis that has no value', () => {
    const expected = new Float64Array(2);
    new GasBlend(grown({})).locate(Float64Array.of(2, Number.NaN), 0.02, expected);
    expect(Math.abs(expected[1] - Math.cos(2))).toBeLessThan(0.1);
  });
});
