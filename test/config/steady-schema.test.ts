import { expect, test } from 'vitest';
import { resolveSteady, steadySchema } from '../../src/config/steady-schema.js';

const resolve = (written, sampleMs = 60_000) =>
  resolveSteady(steadySchema.optional().parse(written), sampleMs, ['load']);

test('by default judges the condition tags over 10m or five frames', () => {
  const tags = [{ tag: 'load', maxStdDev: 'auto' }];
  expect(resolve(undefined)).toEqual({ windowMs: 600_000, isDefaultWindow: true, tags });
  expect(resolve({}, 600_000)).toMatchObject({ windowMs: 3_000_000, tags });
  expect(resolve(false)).toBe(false);
});

test('takes tags as a map or a list', () => {
  expect(resolve({ window: '5m', tags: { a: 'auto', b: 1.5 } })).toEqual({
    windowMs: 300_000,
    isDefaultWindow: false,
    tags: [
      { tag: 'a', maxStdDev: 'auto' },
      { tag: 'b', maxStdDev: 1.5 },
    ],
  });
  expect(resolve({ tags: [101, '101'] }).tags).toEqual([{ tag: '101', maxStdDev: 'auto' }]);
});

test.each([true, { windw: '5m' }, { window: 5 }, { tags: { a: -1 } }, { tags: 'a' }])(
  'refuses %j',
  (written) => expect(steadySchema.safeParse(written).success).toBe(false),
);
