import { z } from 'zod';
import { type Command, LONGEST_SHELVING_MS } from '../../asset/alerts/commands.js';
import type { LabCommand } from '../../asset/lab-entry.js';
import { durationText } from '../../asset/time-text.js';
import { plainWording, problemsFrom } from '../../config/problems.js';
import { durationMs } from '../../config/scalars.js';
import { UserError } from '../../user-error.js';

const MAX_FAULT_CHARACTERS = 300;

const signature = { by: z.string().max(100).optional(), note: z.string().max(1000).optional() };
const alert = z.string().max(200);

export const commandSchema = z.discriminatedUnion(
  'action',
  [
    z.strictObject({ action: z.enum(['acknowledge', 'accept', 'unshelve']), alert, ...signature }),
    z.strictObject({
      action: z.literal('shelve'),
      alert,
      for: durationMs.refine(
        (ms) => ms <= LONGEST_SHELVING_MS,
        `must be at most ${durationText(LONGEST_SHELVING_MS)}`,
      ),
      ...signature,
    }),
    z.strictObject({ action: z.literal('reset'), ...signature }),
    z.strictObject({
      action: z.literal('lab'),
      tag: z.string().max(256),
      value: z.union(
        [z.number(), z.string().trim().min(1).max(100), z.null()],
        'must be a number, a class, or null to withdraw a result',
      ),
      sampled: z.iso.datetime({
        offset: true,
        error: 'must be the time of sampling with its offset, such as 2027-01-02T08:30:00+08:00',
      }),
      correct: z.boolean().optional(),
      ...signature,
    }),
  ],
  'must be acknowledge, shelve, unshelve, accept, reset or lab',
);

export function readCommand(payload: Buffer): Command | LabCommand {
  let written: unknown;
  try {
    written = JSON.parse(payload.toString());
  } catch {
    throw new UserError('it is not JSON');
  }
  const { data, error } = commandSchema.safeParse(written, { error: plainWording });
  if (data?.action === 'lab') return { ...data, sampledAtMs: Date.parse(data.sampled) };
  if (data) return data.action === 'shelve' ? { ...data, forMs: data.for } : data;
  const [{ path, message }] = problemsFrom(error.issues);
  throw new UserError(`${path.join('.') || 'action'}: ${message}`.slice(0, MAX_FAULT_CHARACTERS));
}
