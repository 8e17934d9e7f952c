import { z } from 'zod';
import { PEERS_WATCHER } from '../asset/definition.js';
import { parseFormula } from '../asset/formula/parse.js';
import { AGGREGATES } from '../asset/frame.js';
import { parseLimit } from '../asset/limits.js';
import { UserError } from '../user-error.js';
import { benchmarkSchema } from './benchmark-schema.js';
import { classifierSchema } from './classifier-schema.js';
import { shiftsSchema, trialSchema } from './ledger-schema.js';
import { monitorSchema } from './monitor-schema.js';
import { durationMs, durationOrZeroMs, tagName, topicName } from './scalars.js';
import { softSensorSchema } from './soft-sensor-schema.js';
import { steadySchema } from './steady-schema.js';

const MIN_SAMPLE_MS = 10;

const formula = z
  .union([z.string(), z.number(), z.boolean()], 'must be a formula, such as 1000 * coal / load')
  .meta({ title: 'formula' })
  .transform((written, context) => {
    try {
      return parseFormula(String(written));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      context.addIssue(error.message);
      return z.NEVER;
    }
  });

const INPUT_ONLY_KEYS = [
  'from',
  'aggregate',
  'hold',
  'lab',
  'maxAge',
  'delay',
  'setpoint',
] as const;

const tagSchema = z
  .strictObject({
    from: tagName.optional().describe("The source tag or file column. Left out: the tag's name."),
    formula: formula.optional().describe('Computes the tag from others.'),
    unit: z.string().max(32).optional().describe('Shown with the value.'),
    range: z
      .tuple([z.number(), z.number()], 'must be [lowest, highest]')
      .refine(([lowest, highest]) => lowest < highest, 'must be [lowest, highest], in that order')
      .optional()
      .describe('`[lowest, highest]`. Outside it a value is not believed.'),
    aggregate: z
      .enum(AGGREGATES)
      .optional()
      .describe(
        "How a frame's readings become one value; `std` is of the population. Left out: `mean`.",
      ),
    hold: durationOrZeroMs
      .optional()
      .describe("How long a file's value carries forward. Left out: 0."),
    lab: z.boolean().optional().describe('A series of rare results, each counted once.'),
    maxAge: durationMs
      .optional()
      .describe('How long a lab result stands. Left out: 2d, or two frames if longer.'),
    delay: durationOrZeroMs
      .optional()
      .describe(
        "How long after sampling a source shows a lab result. Left out: its soft sensor's feedback, or 0.",
      ),
    setpoint: z.boolean().optional().describe('Never call this tag frozen.'),
  })
  .superRefine((tag, context) => {
    const refuse = (key: keyof typeof tag, message: string): void => {
      if (tag[key] !== undefined) context.addIssue({ code: 'custom', path: [key], message });
    };
    if (tag.formula) {
      for (const key of INPUT_ONLY_KEYS) refuse(key, 'does not apply to a formula tag');
    } else if (tag.lab) {
      if (tag.aggregate !== 'last') refuse('aggregate', 'a lab tag takes the last result');
      if (tag.hold) refuse('hold', 'a lab result is held by maxAge');
    } else {
      for (const key of ['maxAge', 'delay'] as const) refuse(key, 'applies only with lab: true');
    }
  });

export const assetSchema = z
  .strictObject({
    sample: durationMs
      .refine((ms) => ms >= MIN_SAMPLE_MS, `must be at least ${MIN_SAMPLE_MS}ms`)
      .prefault('1m')
      .describe('The length of a frame.'),
    tags: z
      .record(tagName, tagSchema.nullable())
      .default({})
      .describe(
        'A name that is used but not listed is the source tag or file column of that name.',
      ),
    running: formula
      .optional()
      .describe(
        'While it is false or has no value, nothing is learned, advised or raised. Left out: always true.',
      ),
    steady: steadySchema.optional(),
    benchmark: benchmarkSchema
      .optional()
      .describe('Learns the best operation in each condition, and advises.'),
    shifts: shiftsSchema,
    trial: trialSchema.optional(),
    monitors: z
      .record(
        topicName.refine(
          (name) => name !== PEERS_WATCHER,
          'is the name of the comparison in a group; choose another',
        ),
        monitorSchema,
      )
      .default({})
      .describe('Watchers for unfamiliar operation, by name.'),
    softSensors: z
      .record(topicName, softSensorSchema)
      .default({})
      .describe('Estimates of lab values, by name.'),
    classifiers: z
      .record(topicName, classifierSchema)
      .default({})
      .describe('Estimates of a class or grade, by name.'),
    operations: z
      .record(
        tagName,
        z.strictObject({
          when: formula.describe('True while the operation is under way.'),
          settle: durationOrZeroMs.prefault(0).describe('How long the plant takes to recover.'),
        }),
      )
      .default({})
      .describe('Known operations, during which monitors neither learn nor alert.'),
    alerts: z
      .strictObject({
        raiseAfter: durationOrZeroMs
          .optional()
          .describe(
            'How long a monitor must be anomalous; each normal frame takes one off the count. Left out: 5 frames, at most 30m.',
          ),
        clearAfter: durationOrZeroMs
          .optional()
          .describe(
            'How long it must then be normal, or the asset stopped, without a break. Left out: 15 frames, at most 2h.',
          ),
      })
      .default({})
      .describe('When an anomaly raises an alert, and when that clears.'),
    training: z
      .strictObject({
        every: z
          .union([z.literal(false), durationMs])
          .prefault('7d')
          .describe('How often the daemon retrains; `false` for never.'),
        span: durationMs.prefault('730d').describe('How much of the newest history is used.'),
      })
      .prefault({})
      .describe('When models are trained, and on what.'),
  })
  .transform((asset, context) => {
    if (asset.trial && !asset.benchmark) {
      context.addIssue({
        code: 'custom',
        path: ['trial'],
        message: 'needs a `benchmark` beside it',
      });
    }
    const limits = (asset.benchmark?.limits ?? []).flatMap((text, index) => {
      try {
        return [parseLimit(text)];
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        const path = ['benchmark', 'limits', index];
        context.addIssue({ code: 'custom', path, message: error.message });
        return [];
      }
    });
    return { ...asset, limits };
  });

export type WrittenAsset = z.output<typeof assetSchema>;
export type WrittenTag = z.output<typeof tagSchema>;
