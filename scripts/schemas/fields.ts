// Fields that several messages share.
import { z } from 'zod';

export const time = z.string().regex(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
export const count = z.int().min(0);
export const share = z.number().min(0).max(1);
export const tags = z.array(z.string());
/** A lab's result, or a class. */
export const label = z.union([z.number(), z.string()]);
export const estimate = z.object({ expected: z.number(), low: z.number(), high: z.number() });

/** Given the daemon's own type, the compiler notices a choice that is missing here. */
export function choiceOf<Choice extends string>(meanings: Record<Choice, string>): z.ZodType {
  const lines = Object.entries(meanings).map(([choice, meaning]) => `${choice}: ${meaning}.`);
  return z.enum(Object.keys(meanings)).describe(lines.join(' '));
}

export const numbered = {
  epoch: z.string().describe('Changes only when `seq` cannot go on.'),
  seq: z.int().min(1).describe('Rises by one for each message of a topic, from 1.'),
  clockUnset: z.literal(true).optional().describe("The gateway's clock, and so `time`, is wrong."),
};

export const contributors = z
  .array(z.object({ tag: z.string(), share, actual: z.number(), expected: z.number() }))
  .describe('Largest first.');

export const trouble = {
  contributors: contributors.optional(),
  outOfBand: tags.optional(),
  tag: z.string().optional().describe('The tag that has drifted, or that the members share.'),
  drifted: z.number().optional().describe('How far it has moved from its peers.'),
  members: z.array(z.string()).optional().describe("The assets that share a group's alert."),
};

export const statement = {
  period: z.string().describe("The shift's local start, or the month."),
  adviceHours: z.number(),
  followed: share,
  offered: z.number(),
  gained: estimate,
  money: z.object({ offered: z.number(), gained: estimate }).optional(),
};

export const trialResult = {
  finished: z.boolean(),
  pairs: count,
  gained: estimate.optional().describe('From three pairs of blocks on.'),
};
