import { z } from 'zod';
import { type Command, LONGEST_SHELVING_MS } from '../asset/alerts/commands.js';
import { durationText } from '../asset/time-text.js';
import { plainWording, problemsFrom } from '../config/problems.js';
import { durationMs } from '../config/scalars.js';
import { UserError } from '../user-error.js';

const MAX_FAULT_CHARACTERS = 300;

const signature = { by: z.string().max(100).optional(), note: z.string().max(1000).optional() };
const alert = z.string().max(200);

const commandSchema = z.discriminatedUnion(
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
  ],
  'must be acknowledge, shelve, unshelve, accept or reset',
);

export function readCommand(payload: Buffer): Command {
  let written: unknown;
  try {
    written = JSON.parse(payload.toString());
  } catch {
    throw new UserError('it is not JSON');
  }
  const { data, error } = commandSchema.safeParse(written, { error: plainWording });
  if (data) return data.action === 'shelve' ? { ...data, forMs: data.for } : data;
  const [{ path, message }] = problemsFrom(error.issues);
  throw new UserError(`${path.join('.') || 'action'}: ${message}`.slice(0, MAX_FAULT_CHARACTERS));
}
