import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { tagContext } from '../../src/asset/definition.js';
import { AGGREGATES, frameTimeMs } from '../../src/asset/frame.js';
import { FrameAccumulator } from '../../src/asset/frame-accumulator.js';
import { FrameDeriver } from '../../src/asset/frame-deriver.js';
import { assetFrom } from '../config/written-config.js';
import { rawFrame } from './raw-frame.js';

describe('a frame', () => {
  it('covers the interval that ends at its time', () => {
    expect([1, 60_000, 60_001].map((ms) => frameTimeMs(ms, 60_000))).toEqual([
      60_000, 60_000, 120_000,
    ]);
  });

  it('holds each aggregate of its readings', () => {
    const accumulator = new FrameAccumulator(AGGREGATES.map((aggregate) => ({ aggregate })));
    fc.assert(
      fc.property(fc.array(fc.integer({ min: -999, max: 999 }), { minLength: 1 }), (readings) => {
        for (const reading of readings)
          for (const slot of AGGREGATES.keys()) accumulator.add(slot, reading);
        const mean = readings.reduce((a, b) => a + b) / readings.length;
        const variance = readings.reduce((sum, x) => sum + (x - mean) ** 2, 0) / readings.length;
        const expected = [
          mean,
          Math.min(...readings),
          Math.max(...readings),
          Math.sqrt(variance),
          readings.at(-1),
        ];
        expect([...accumulator.close(0).values]).toEqual(expected.map((x) => expect.closeTo(x, 8)));
      }),
      { seed: 1 },
    );
  });

  it('keeps a constant exact, takes the last text or boolean, and starts empty', () => {
    const accumulator = new FrameAccumulator(Array(3).fill({ aggregate: 'mean' }));
    for (const [text, flag] of [
      ['a', true],
      ['b', true],
      ['c', false],
    ]) {
      for (const [slot, reading] of [0.1, text, flag].entries()) accumulator.add(slot, reading);
    }
    const { values, texts } = accumulator.close(0);
    expect([[...values], [...texts]]).toEqual([[0.1, NaN, 0], [[1, 'c']]]);
    expect(accumulator.close(1)).toEqual({ timeMs: 1, values: new Float64Array(3).fill(NaN) });
  });
});

async function deriving(keys, blankFrozen?) {
  const asset = await assetFrom(keys);
  const deriver = new FrameDeriver(asset, { blankFrozen });
  const { slotOf } = tagContext(asset);
  return (minute, given) => {
    const frame = deriver.derive(rawFrame(asset, minute * 60_000, given));
    const shown = asset.tagOrder.map((tag) => [
      tag,
      frame.texts?.get(slotOf(tag)) ?? frame.values[slotOf(tag)],
    ]);
    const fresh = asset.tagOrder.filter((tag) => frame.fresh[slotOf(tag)]);
    return { ...Object.fromEntries(shown), running: frame.running, fresh };
  };
}

describe('a derived frame', () => {
  it('applies ranges before formulas, and to formulas', async () => {
    const derive = await deriving({
      tags: { x: { range: [0, 10] }, y: { formula: '2 * x', range: [0, 15] } },
    });
    const results = [7, 10, 11].map((x, minute) => derive(minute, { x }));
    expect(results).toMatchObject([
      { x: 7, y: 14 },
      { x: 10, y: NaN },
      { x: NaN, y: NaN },
    ]);
  });

  it('is running, stopped or unknown, and looks for frozen sensors unless stopped', async () => {
    const derive = await deriving(
      { tags: { total: { formula: 'mean(a + b, 1m)' } }, running: 'total > 5' },
      (_timeMs, values) => values.fill(NaN, 0, 1),
    );
    const results = [{ a: 4, b: 4 }, { a: 1, b: 1 }, { a: 1 }].map((given, minute) =>
      derive(minute, given),
    );
    expect(results).toMatchObject([
      { running: true, a: NaN, total: NaN },
      { running: false, a: 1, total: 2 },
      { running: null },
    ]);
  });
});

describe('a lab result', () => {
  const keys = {
    tags: {
      fe: { lab: true, maxAge: '1h', range: [0, 1] },
      ppm: { formula: 'fe * 1e4' },
      volts: {},
    },
  };

  it('is new only in its own frame, for formulas over it too', async () => {
    const derive = await deriving(keys);
    const fresh = [0.2, undefined, 0.2].map((fe, minute) => derive(minute, { fe, volts: 4 }).fresh);
    expect(fresh).toEqual([['fe', 'ppm'], [], ['fe', 'ppm']]);
  });

  it('stands until it is too old, and is not replaced by one out of range', async () => {
    const derive = await deriving(keys);
    const shown = [[0, 0.2], [10, 99], [60], [61]].map(
      ([minute, fe]) => derive(minute, { fe, volts: 4 }).ppm,
    );
    expect(shown).toEqual([2000, 2000, 2000, NaN]);
  });

  it('may be a word', async () => {
    const derive = await deriving({
      tags: { grade: { lab: true }, bad: { formula: 'grade == "severe"' } },
    });
    derive(0, { grade: 'severe' });
    expect(derive(5, {})).toMatchObject({ grade: 'severe', bad: 1, fresh: [] });
  });
});
