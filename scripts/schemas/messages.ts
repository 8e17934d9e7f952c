// The payload of each topic, as subscribers may rely on it. Tests hold real messages to these.
import { z } from 'zod';
import type { NoGuidanceReason, Obstacle } from '../../src/analytics/benchmark/guidance.js';
import type { MonitorStatus } from '../../src/analytics/monitor/verdict.js';
import { commandSchema } from '../../src/gateway/live/command-reader.js';
import { eventSchema } from './events.js';
import {
  choiceOf,
  contributors,
  count,
  estimate,
  label,
  numbered,
  share,
  statement,
  tags,
  time,
  trialResult,
  trouble,
} from './fields.js';
import { statusSchema } from './status.js';

const retained = {
  time: time.describe('The end of the frame.'),
  validUntil: time.describe('Show nothing past this: the gateway may be dead.'),
};
const unit = z.string().optional();
const waitingFor = z.string().optional().describe('What training lacks, while there is no model.');
const condition = z
  .record(z.string(), z.tuple([z.number(), z.number()]))
  .describe("Each condition tag's range. A discrete tag's two ends are the same.");

const telemetry = z.object({
  ...numbered,
  time: time.describe('When the scan began.'),
  part: z.int().min(1).optional().describe('Of a scan that is too large for one message.'),
  parts: z.int().min(2).optional(),
  values: z
    .record(z.string(), z.union([z.number(), z.boolean(), z.string(), z.null()]))
    .describe('By tag. An integer beyond 2^53 is a decimal string.'),
  quality: z.record(z.string(), z.string()).describe('For each null value, why there is none.'),
});

const state = z.object({
  ...retained,
  running: z.boolean().nullable().describe('Null while a tag that the rule reads has no value.'),
  steady: z.boolean().nullable().describe('Null for unknown.'),
  condition: condition.nullable(),
  frozen: tags.describe('Tags that have gone flat, and are not believed.'),
  operation: z.string().optional().describe('The known operation that is under way.'),
});

const anyGuidance = {
  ...retained,
  text: z.string().describe('The same in English.'),
  trial: z.object({ on: z.boolean(), until: time }).optional().describe("A trial's present block."),
};
const measured = { actual: z.number().nullable(), benchmark: z.number(), unit };
const lever = {
  actual: z.number().nullable(),
  target: z.number(),
  low: z.number(),
  high: z.number(),
  unit,
};
const benchmarked = {
  ...anyGuidance,
  condition,
  objective: z.object({ tag: z.string(), ...measured }),
  watch: z.record(z.string(), z.object(measured)).optional(),
  brokenLimit: z.string().optional().describe('A limit that the present settings break.'),
};
const guidance = z.discriminatedUnion('status', [
  z
    .object({
      status: z.literal('advice'),
      ...benchmarked,
      levers: z.record(
        z.string(),
        z.object({
          ...lever,
          actual: z.number(),
          share: share.describe('Its part of the saving.'),
          goal: z.number().optional().describe('Where it is headed, if `target` is only a step.'),
          setpoint: z.string().optional().describe('What the operator turns.'),
        }),
      ),
      saving: estimate
        .extend({ perHour: estimate.extend({ currency: z.string().optional() }).optional() })
        .describe(
          "What moving to the targets gains, in the objective's unit, with a 90 % interval.",
        ),
      onTarget: z.boolean().describe('No move is worth making.'),
    })
    .describe('Settings that did better in time that was not used to choose them.'),
  z
    .object({
      status: z.literal('reference'),
      ...benchmarked,
      levers: z.record(z.string(), z.object(lever)),
      cause: choiceOf<Obstacle['cause']>({
        history: 'there is too little of it',
        unproven: 'no effect held on later days',
        approval: 'the model awaits it',
        'no value': '`tag` has none',
        unfamiliar: '`tag` is far outside its history',
        withdrawn: 'the plant no longer answers as it did',
        limits: 'no target is sure to keep them',
        'already better': 'than any target',
        trial: 'a block without advice',
      }),
      tag: z.string().optional(),
      missing: z.string().describe('The cause in English.'),
    })
    .describe('The best operation seen in this condition. It asks for no move.'),
  z.object({
    status: z.literal('none'),
    ...anyGuidance,
    condition: condition.nullable(),
    reason: choiceOf<NoGuidanceReason>({
      stopped: '`running` is false',
      unsteady: 'the plant, or the lever in `tag`, is settling',
      'bad data': '`tag` has no value',
      'no history for this condition': 'the model has no benchmark here',
      'no model': 'none has been trained that fits the configuration',
    }),
    tag: z.string().optional(),
    waitingFor,
  }),
]);

const ledger = z.object({
  ...retained,
  objective: z.object({ tag: z.string(), unit }),
  currency: z.string().optional(),
  shifts: z.array(z.object(statement)).describe('The last three, oldest first.'),
  months: z.array(z.object(statement)).describe('The last two.'),
  trial: z.object(trialResult).optional(),
});

const monitor = z.object({
  ...retained,
  status: choiceOf<MonitorStatus>({
    learning: 'there is no model yet',
    normal: 'familiar',
    novel: 'a fresh and sustained improvement',
    anomalous: 'otherwise unfamiliar, or past the bad end of a band',
    unknown: 'stopped, in a known operation, or short of values',
  }),
  score: z.number().nullable().describe('Above 1 is unfamiliar.'),
  contributors,
  outOfBand: tags.optional(),
  frozen: tags.optional(),
});

const anyEstimate = {
  ...retained,
  target: z.string().describe('The tag that is estimated.'),
  unit,
  reason: z.string().optional().describe('Why there is no estimate.'),
  waitingFor,
  extrapolating: tags.optional().describe('Inputs that are far outside training.'),
  lastResult: z.object({ sampled: time, value: label, estimate: label.nullable() }).optional(),
  drifted: z.literal(true).optional().describe('Estimates no longer agree with the lab.'),
};
const softSensor = z.object({
  ...anyEstimate,
  value: z.number().nullable(),
  low: z.number().nullable().describe('`low` to `high` is a 90 % interval.'),
  high: z.number().nullable(),
  liveError: z.object({ results: count, rmse: z.number(), covered: share }).optional(),
});
const classifier = z.object({
  ...anyEstimate,
  class: label.nullable(),
  confidence: share.nullable().describe('The chance that the class is right.'),
  liveError: z.object({ results: count, accuracy: share }).optional(),
});

const alert = z.object({
  id: z.string().describe('What a command names it by.'),
  monitor: z.string(),
  raised: time,
  text: z.string(),
  acknowledged: z.boolean(),
  ...trouble,
});
const alerts = z.object({
  ...retained,
  active: z.array(alert),
  shelved: z.array(alert.extend({ until: time })),
});

/** By file name. Topics are MQTT filters under `trimtab/<gateway>/`. */
export const MESSAGES: Record<string, { topics: string[]; schema: z.ZodType }> = {
  status: { topics: ['status'], schema: statusSchema },
  telemetry: { topics: ['sources/+/telemetry/#'], schema: telemetry },
  state: { topics: ['assets/+/state'], schema: state },
  guidance: { topics: ['assets/+/guidance'], schema: guidance },
  ledger: { topics: ['assets/+/ledger'], schema: ledger },
  monitor: { topics: ['assets/+/monitors/+'], schema: monitor },
  'soft-sensor': { topics: ['assets/+/soft-sensors/+'], schema: softSensor },
  classifier: { topics: ['assets/+/classifiers/+'], schema: classifier },
  alerts: { topics: ['assets/+/alerts', 'groups/+/alerts'], schema: alerts },
  event: {
    topics: ['assets/+/events/#', 'groups/+/events/#', 'gateway/events/#'],
    schema: eventSchema,
  },
  command: { topics: ['commands/assets/+', 'commands/groups/+'], schema: commandSchema },
};
