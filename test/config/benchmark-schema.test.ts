import { expect, it } from 'vitest';
import { benchmarkFitKey, benchmarkTags } from '../../src/analytics/benchmark/settings.js';
import { benchmarkSchema } from '../../src/config/benchmark-schema.js';

const written = { minimize: 'rate', conditions: { load: 10, mills: 'discrete' }, levers: ['o2'] };
const parsed = (more) => benchmarkSchema.parse({ ...written, ...more });

it('reads levers in either form, and says where each tag was written', () => {
  const settings = parsed({ levers: [101, { tag: 'o2', settle: '10m' }], price: 3 });
  expect(settings).toMatchObject({
    conditions: [
      { tag: 'load', width: 10 },
      { tag: 'mills', width: null },
    ],
    levers: [{ tag: '101' }, { tag: 'o2', settleMs: 600_000 }],
    price: { perHour: 3 },
    release: 'manual',
  });
  expect(benchmarkTags(settings).at(-1)).toEqual({ tag: 'o2', path: ['levers', 1] });
});

it('widens a bare date to cover that day in every time zone', () => {
  expect(parsed({ exclude: [{ from: '2026-03-02', to: '2026-03-02' }] }).exclude).toEqual([
    { fromMs: Date.parse('2026-03-01T10:00Z'), toMs: Date.parse('2026-03-03T12:00Z') - 1 },
  ]);
});

it('keeps a model through changes that training does not see', () => {
  const key = benchmarkFitKey(parsed({}));
  expect(
    benchmarkFitKey(parsed({ release: 'auto', price: 1, levers: [{ tag: 'o2', step: 1 }] })),
  ).toBe(key);
  expect(benchmarkFitKey(parsed({ limits: ['o2 >= 3'] }))).not.toBe(key);
});

it.each([
  [{ maximize: 'yield' }, [], /either `minimize` or `maximize`/],
  [{ context: ['o2'] }, ['levers', 0], /o2 is already under `context`/],
  [{ conditions: { load: 0 } }, ['conditions', 'load'], /width/],
  [{ conditions: {} }, ['conditions'], /at least one/],
  [{ levers: [{ tag: 'o2', step: -1 }] }, ['levers', 0, 'step'], /above zero/],
  [{ exclude: [{ from: '2026-03-01 08:00', to: '2026-03-02' }] }, ['exclude', 0, 'from'], /offset/],
  [{ exclude: [{ from: '2026-03-03', to: '2026-03-02' }] }, ['exclude', 0, 'to'], /before/],
])('refuses %j', (more, path, message) => {
  expect(benchmarkSchema.safeParse({ ...written, ...more }).error.issues).toMatchObject([
    { path, message: expect.stringMatching(message) },
  ]);
});
