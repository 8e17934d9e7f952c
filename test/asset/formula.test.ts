import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compileFormula } from '../../src/asset/formula/compile.js';
import { tagsIn } from '../../src/asset/formula/expression.js';
import { parseFormula } from '../../src/asset/formula/parse.js';
import { compileLimit, parseLimit } from '../../src/asset/limits.js';

const MINUTE = 60_000;

function evaluator(text) {
  const expression = parseFormula(text);
  const tags = tagsIn(expression);
  const evaluate = compileFormula(expression, (tag) => tags.indexOf(tag), MINUTE);
  return (given = {}, minute = 0) =>
    evaluate({
      timeMs: minute * MINUTE,
      values: Float64Array.from(tags, (tag) => (typeof given[tag] === 'number' ? given[tag] : NaN)),
      texts: new Map(
        tags.flatMap((tag, slot) => (typeof given[tag] === 'string' ? [[slot, given[tag]]] : [])),
      ),
    });
}

describe('formulas', () => {
  it.each([
    ['1000 * coal / load', { coal: 63, load: 200 }, 315],
    ['DGS3 / 1JT66801S', { DGS3: 110, '1JT66801S': 220 }, 0.5],
    ['Boiler.O2 - 1e-1', { 'Boiler.O2': 3.1 }, 3],
    ['`Hz_ CHP` + `a-b`', { 'Hz_ CHP': 48, 'a-b': 2 }, 50],
    ['主汽温度 / 2', { 主汽温度: 540 }, 270],
    ['notch + android + order', { notch: 1, android: 2, order: 3 }, 6],
    ['constructor + toString', { constructor: 1, toString: 2 }, 3],
    ['10 - 4 - 3', {}, 3],
    ['2 ^ 3 ^ 2', {}, 512],
    ['-x ^ 2', { x: 3 }, -9],
    ['(-x) ** 2', { x: 3 }, 9],
    ['2 * -x ^ 2', { x: 3 }, -18],
    ['a > 1 and b > 1 or not (a > 0)', { a: 2, b: 0 }, 0],
    ['a > 1 && !b', { a: 2, b: 0 }, 1],
    ['load > 100 ? 1.5 : .5', { load: 50 }, 0.5],
    ['if(load > 100, a, b)', { load: 150, a: 7 }, 7],
    ['max(a, 2, b) + min(a, b) + abs(-1) + sqrt(4)', { a: 1, b: 5 }, 9],
    ['mode == "auto"', { mode: 'auto' }, 1],
    ["'auto' != mode", { mode: 'manual' }, 1],
    ['pump == true', { pump: 1 }, 1],
  ])('%s', (text, given, expected) => {
    expect(evaluator(text)(given)).toBeCloseTo(expected, 12);
  });

  it.each([
    'x + 1',
    'x > 1',
    'x != 1',
    'not x',
    'x ^ 0',
    'x ? 1 : 1',
    'max(x, 1)',
    'x == "a"',
    'x and 1',
    'x or 0',
    '1 / 0',
    '1 / (1 / 0)',
    'sqrt(-1)',
  ])('%s has no value when x has none', (text) => expect(evaluator(text)()).toBeNaN());

  it('lets one side settle and and or', () => {
    expect([evaluator('x and 0')(), evaluator('x or 2')()]).toEqual([0, 1]);
  });

  it.each([
    ['coal /', /Expected expression after \//],
    ['coal load', /missing operator/],
    ['1,5 * x', /decimal comma/],
    ['', /not one formula/],
    ['x[0]', /not one formula/],
    ['process.exit(1)', /not one formula/],
    ['eval("1")', /eval is not a function/],
    ['constructor(1)', /constructor is not a function/],
    ['1 < x < 5', /cannot be chained/],
    ['not x > 5', /needs parentheses/],
    ['x = 5', /not a formula/],
    ['"Hz CT" * 2', /backticks/],
    ['lag(x, 3)', /a value and a duration/],
    ['abs(1, 2)', /takes one value/],
    [`${'('.repeat(33)}1${')'.repeat(33)}`, /nests over 32/],
    ['x+'.repeat(2001), /over 4000 characters/],
  ])('refuses %s', (text, message) => {
    expect(() => parseFormula(text)).toThrow(message);
  });

  it('gives a result or a plain refusal for any text', () => {
    const pieces = fc.constantFrom(
      ...'x 1 . e ( ) , + - ^ ? : < = ! " ` [ ] ; not and mean( if( 10m'.split(' '),
      ' ',
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 10 }), (written) => {
        let outcome = 'number';
        try {
          outcome = typeof evaluator(written.join(''))({ x: 2 });
        } catch (error) {
          outcome = error.name;
        }
        expect(['number', 'UserError']).toContain(outcome);
      }),
      { seed: 1, numRuns: 5000 },
    );
  });
});

describe('windows', () => {
  const series = fc.array(
    fc.record({
      pause: fc.constantFrom(1, 1, 1, 2, 9),
      x: fc.option(fc.integer({ min: -99, max: 99 })),
    }),
    { maxLength: 60, size: 'max' },
  );

  it('lag by time, so a gap gives no value', () => {
    fc.assert(
      fc.property(series, (steps) => {
        const [lag, seen] = [evaluator('lag(x, 3m)'), new Map()];
        let minute = 0;
        for (const { pause, x } of steps) {
          minute += pause;
          seen.set(minute, x);
          expect(lag({ x }, minute)).toBe(seen.get(minute - 3) ?? NaN);
        }
      }),
      { seed: 2 },
    );
  });

  it('average the values that the span holds', () => {
    fc.assert(
      fc.property(series, (steps) => {
        const [mean, seen] = [evaluator('mean(x, 4m)'), new Map()];
        let minute = 0;
        for (const { pause, x } of steps) {
          minute += pause;
          seen.set(minute, x);
          const held = [0, 1, 2, 3].flatMap((back) => seen.get(minute - back) ?? []);
          const result = mean({ x }, minute);
          if (x === null || held.length === 1) expect(result).toBeNaN();
          if (held.length === 4 || !Number.isNaN(result)) {
            expect(result).toBeCloseTo(held.reduce((a, b) => a + b) / held.length, 9);
          }
        }
      }),
      { seed: 3 },
    );
  });

  it('keep no trace of a spike that has left the span', () => {
    const mean = evaluator('mean(x, 3m)');
    const results = [1, 3e38, 1, 1, 1, 1].map((x, minute) => mean({ x }, minute));
    expect(results.slice(4)).toEqual([1, 1]);
  });

  it('keep filling in the branch that is not taken', () => {
    const choose = evaluator('use ? lag(x, 1m) : 0');
    expect([choose({ use: 0, x: 5 }, 0), choose({ use: 1, x: 6 }, 1)]).toEqual([0, 5]);
  });
});

describe('limits', () => {
  it('have a margin that is positive while they hold', () => {
    const values = { o2: 4, load: 200, nox: 60 };
    const margins = ['o2 >= 6 - load / 80', 'nox <= 50', 'absent < 1'].map((text) =>
      compileLimit(parseLimit(text)).margin((tag) => values[tag] ?? NaN),
    );
    expect(margins).toEqual([0.5, -10, NaN]);
  });

  it.each(['nox', 'nox == 5', 'a < 1 and b < 2', 'mean(nox, 1h) < 50'])('refuse %s', (text) => {
    expect(() => parseLimit(text)).toThrow(/a limit/);
  });
});
