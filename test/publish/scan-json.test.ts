import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../src/numerics/random.js';
import { packScan, unpackScan } from '../../src/publish/packed-scan.js';
import { scanJson } from '../../src/publish/scan-json.js';
import { splitToFit } from '../../src/publish/split-to-fit.js';
import { shortestFloat32 } from '../../src/sources/float32.js';

const NO_REASONS = new Map();

const finite = { noNaN: true, noDefaultInfinity: true };
const decimal = fc
  .tuple(fc.integer({ min: -(2 ** 29), max: 2 ** 29 }), fc.integer({ min: -25, max: 25 }))
  .map(([digits, power]) => Number(`${digits}e${power}`));
const number = fc
  .oneof(fc.double(finite), fc.float(finite).map(shortestFloat32), decimal, fc.maxSafeInteger())
  .map((value) => value + 0);
const text = fc.string({ unit: 'grapheme' });
const entry = fc.oneof(
  number,
  number,
  fc.boolean(),
  text,
  fc.bigInt(),
  fc.constantFrom(null, undefined),
);
const tags = fc.uniqueArray(fc.tuple(text, entry, fc.constantFrom('timeout', 'a "b"')), {
  selector: ([name]) => name,
  size: 'medium',
});

function readingsOf(rows) {
  const reasons = rows.flatMap(([, value, reason], index) =>
    value === null ? [[index, reason]] : [],
  );
  return { values: rows.map(([, value]) => value), quality: new Map(reasons) };
}

describe('a packed scan', () => {
  it('gives back every value and reason, unpacked or as JSON in any number of parts', () => {
    const property = fc.property(tags, fc.integer({ min: 1, max: 3000 }), (rows, maxBytes) => {
      const body = packScan(readingsOf(rows));
      expect(unpackScan(body)).toEqual(readingsOf(rows));
      const names = rows.map(([name]) => name);
      const parts = splitToFit(names.length, maxBytes, (from, to) =>
        scanJson({ seq: 1 }, names, body, from, to),
      ).map((part) => JSON.parse(String(part)));
      const merged = (key) => new Map(parts.flatMap((part) => Object.entries(part[key])));
      const sent = rows.filter(([, value]) => value !== undefined);
      expect(merged('values')).toEqual(
        new Map(
          sent.map(([name, value]) => [name, typeof value === 'bigint' ? `${value}` : value]),
        ),
      );
      const bad = rows.filter(([, value]) => value === null);
      expect(merged('quality')).toEqual(new Map(bad.map(([name, , reason]) => [name, reason])));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('writes numbers of every size and at every edge as JSON.stringify does', () => {
    const random = seededRandom(2);
    const edges = [0, 1, 9999, 10_000, 1e8, 2 ** 27 - 1, 2 ** 27, 2 ** 28 - 1, 2 ** 28, 99_999_999];
    const values = [
      ...edges,
      ...Array.from({ length: 3000 }, () => Math.floor(2 ** (29 * random()))),
    ]
      .flatMap((digits) =>
        Array.from({ length: 15 }, (_, places) => Number(`${digits}e-${places}`)),
      )
      .filter((value) => value === 0 || value >= 1e-6)
      .map((value, index) => (index % 2 ? -value : value));
    const names = values.map((_, index) => `t${index}`);
    const json = scanJson({ seq: 1 }, names, packScan({ values, quality: NO_REASONS }));
    const byName = Object.fromEntries(names.map((name, index) => [name, values[index]]));
    const expected = JSON.stringify({ seq: 1, values: byName, quality: {} }).split(',');
    expect(
      String(json)
        .split(',')
        .filter((field, n) => field !== expected[n]),
    ).toEqual([]);
  });

  it.each([1e-9, 0.01, 15, 500, 1e6, 1e12])(
    'takes at most 5 bytes for a float32 near %d',
    (size) => {
      const random = seededRandom(3);
      const values = Array.from({ length: 1000 }, () =>
        shortestFloat32(Math.fround(size * (0.5 + random()))),
      );
      const bytes = packScan({ values, quality: NO_REASONS }).length / values.length;
      expect(bytes).toBeLessThanOrEqual(size > 1e-3 && size < 1e8 ? 4.1 : 5);
    },
  );

  it('takes 5 bytes for a float32 that comes as a double, and keeps all its digits', () => {
    const body = packScan({ values: [Math.fround(0.1)], quality: NO_REASONS });
    expect(body.length).toBe(5);
    expect(String(scanJson({ seq: 1 }, ['a'], body))).toContain('"a":0.10000000149011612}');
  });

  it('keeps long runs of left-out tags, a dead device and long text small and in place', () => {
    const values = [
      ...Array(700).fill(undefined),
      'x'.repeat(200_000),
      ...Array(500).fill(null),
      1,
    ];
    const quality = new Map(Array.from({ length: 500 }, (_, n) => [701 + n, 'timeout']));
    const body = packScan({ values, quality });
    expect(body.length).toBeLessThan(200_600);
    expect(unpackScan(body)).toEqual({ values, quality });
  });

  it('turns a number that JSON cannot hold into bad quality', () => {
    const body = packScan({ values: [NaN], quality: NO_REASONS });
    expect(JSON.parse(String(scanJson({ seq: 1 }, ['a'], body)))).toEqual({
      seq: 1,
      values: { a: null },
      quality: { a: 'not finite' },
    });
  });
});
