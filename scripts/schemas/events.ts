import { z } from 'zod';
import { contributors, label, numbered, statement, time, trialResult, trouble } from './fields.js';

const signed = { by: z.string().optional(), note: z.string().optional() };
const ofAlert = { alert: z.string(), monitor: z.string() };

/** The kinds of event, with the fields that they add. */
const KINDS: [kinds: string[], fields: z.ZodRawShape][] = [
  [['stopped', 'started', 'model', 'withdrawn', 'restored', 'refused'], {}],
  [['frozen', 'thawed'], { tag: z.string() }],
  [['approval'], { version: z.int() }],
  [['shift', 'month'], statement],
  [['trial'], trialResult],
  [['raised'], { ...ofAlert, ...trouble }],
  [['acknowledged', 'cleared', 'unshelved', 'accepted'], { ...ofAlert, ...signed }],
  [['shelved'], { ...ofAlert, until: time, ...signed }],
  [['novel'], { monitor: z.string(), contributors }],
  [
    ['lab'],
    { tag: z.string(), value: label.nullable(), sampled: time, was: label.optional(), ...signed },
  ],
  [['drifted', 'recovered'], { estimator: z.string() }],
  [['reset'], signed],
];

export const EVENT_KINDS = KINDS.flatMap(([kinds]) => kinds);

export const eventSchema = z.union(
  KINDS.map(([kinds, fields]) =>
    z.object({
      ...numbered,
      epoch: numbered.epoch.optional().describe('With `seq`, absent only in a replay.'),
      seq: numbered.seq.optional(),
      time,
      kind: z.enum(kinds),
      text: z.string(),
      ...fields,
    }),
  ),
);
