import { z } from 'zod';
import type { TrialSettings } from '../analytics/ledger/trial.js';
import { durationMs } from './scalars.js';

const MINUTE_MS = 60_000;
const PAIRS = { fewest: 3, most: 1000 };
const START_HELP = 'must be a time with its offset, such as 2027-03-01T08:00+08:00';
const SHIFT_HELP = 'must be a time of day, such as "08:00"';

export const shiftsSchema = z
  .array(z.string(SHIFT_HELP).regex(/^([01]?\d|2[0-3]):[0-5]\d$/, SHIFT_HELP))
  .min(1, 'must have at least one shift')
  .max(24, 'must have at most 24 shifts')
  .prefault(['00:00', '08:00', '16:00'])
  .transform((starts) =>
    starts
      .map(
        (start) =>
          start.split(':').reduce((minutes, part) => 60 * minutes + Number(part), 0) * MINUTE_MS,
      )
      .sort((a, b) => a - b),
  )
  .describe("When each shift begins, in the gateway's `timezone`.");

export const trialSchema = z
  .strictObject({
    from: z
      .union(
        [z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 })],
        START_HELP,
      )
      .describe('The start of the first block, with its offset.'),
    length: durationMs.prefault('28d').describe('How long the trial lasts.'),
    block: durationMs.prefault('1d').describe('How long advice stays on, or off.'),
  })
  .transform(
    ({ from, length, block }): TrialSettings => ({
      fromMs: Date.parse(from),
      blockMs: block,
      pairs: Math.floor(length / block / 2),
    }),
  )
  .refine(
    ({ pairs }) => pairs >= PAIRS.fewest && pairs <= PAIRS.most,
    `\`length\` must hold from ${2 * PAIRS.fewest} to ${2 * PAIRS.most} blocks`,
  )
  .describe('Alternates advice on and off in random blocks, to measure what it gains.');
