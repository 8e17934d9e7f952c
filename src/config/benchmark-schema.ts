import { z } from 'zod';
import { type BenchmarkSettings, benchmarkTags } from '../analytics/benchmark/settings.js';
import { durationMs, tagName } from './scalars.js';

const MAX_CONDITIONS = 4;
const MAX_CONTEXT = 12;
const MAX_LEVERS = 16;
const MAX_WATCH = 64;
const MAX_LIMITS = 32;

const WIDTH_HELP = 'must be the width of one condition, above zero, or `discrete`';
const TIME_HELP =
  'must be a date such as 2026-03-01, or a time with its offset such as 2026-03-01T08:00+08:00';

const tagList = (most: number) =>
  z.array(tagName, 'must be a list of tags').max(most, `must have at most ${most} tags`);

const width = z
  .union([z.number().positive(WIDTH_HELP), z.literal('discrete')], WIDTH_HELP)
  .transform((written) => (written === 'discrete' ? null : written));

const lever = z.preprocess(
  (written) => (typeof written === 'object' ? written : { tag: written }),
  z.strictObject({
    tag: tagName.describe('The tag that measures the lever.'),
    step: z
      .number()
      .positive('must be above zero')
      .optional()
      .describe('The largest move to ask for at once, in the unit of the tag.'),
    settle: durationMs
      .optional()
      .describe('How long the plant takes to answer a move. Nothing is learned or advised then.'),
    setpoint: tagName
      .optional()
      .describe('The name of the set-point that the operator turns, for the text of advice.'),
  }),
);

const writtenTime = z.union(
  [z.iso.date(), z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 })],
  TIME_HELP,
);

/** A bare date is widened to cover that day in every time zone. */
function instantMs(written: string, timeOfBareDate: string): number {
  return Date.parse(written.includes('T') ? written : `${written}T${timeOfBareDate}`);
}

const period = z
  .strictObject({
    from: writtenTime.describe(
      'The first time to leave out, with its offset. A bare date covers that day in every zone.',
    ),
    to: writtenTime.describe('The last date or time to leave out.'),
  })
  .refine(({ from, to }) => !(instantMs(from, '00:00Z') > instantMs(to, '23:59:59Z')), {
    path: ['to'],
    error: 'must not be before `from`',
  })
  .transform(({ from, to }) => ({
    fromMs: instantMs(from, '00:00+14:00'),
    toMs: instantMs(to, '23:59:59.999-12:00'),
  }));

const price = z.preprocess(
  (written) => (typeof written === 'number' ? { perHour: written } : written),
  z.strictObject({
    perHour: z
      .number()
      .positive('must be above zero')
      .describe('What one unit of the objective is worth in an hour.'),
    times: tagName
      .optional()
      .describe('A tag to multiply by, such as the load where the objective is a rate per kWh.'),
    currency: z.string().min(1).max(16).optional().describe('Shown after amounts of money.'),
  }),
);

const writtenBenchmark = z.strictObject({
  minimize: tagName.optional().describe('The objective, where less is better.'),
  maximize: tagName.optional().describe('The objective, where more is better.'),
  conditions: z
    .record(tagName, width, 'must give each tag a width, as in { load: 10 }')
    .refine((written) => Object.keys(written).length > 0, 'must name at least one tag')
    .refine(
      (written) => Object.keys(written).length <= MAX_CONDITIONS,
      `must have at most ${MAX_CONDITIONS} tags; put the others under \`context\``,
    )
    .describe(
      `Up to ${MAX_CONDITIONS} tags that set the operating condition, the load first. Each has the width of one condition, or \`discrete\` where each number or boolean is a condition of its own.`,
    ),
  context: tagList(MAX_CONTEXT)
    .default([])
    .describe(
      'Tags that move the objective, but that nobody can set. List all such that operators respond to.',
    ),
  levers: z
    .array(lever, 'must be a list of tags')
    .max(MAX_LEVERS, `must have at most ${MAX_LEVERS} tags`)
    .default([])
    .describe('Tags that operators can set: each a name, or these keys.'),
  watch: tagList(MAX_WATCH)
    .default([])
    .describe('Tags shown with their benchmark value, and never advised.'),
  limits: z
    .array(z.string('must be a comparison, such as nox <= 50'), 'must be a list of comparisons')
    .max(MAX_LIMITS, `must have at most ${MAX_LIMITS} comparisons`)
    .default([])
    .describe(
      'Comparisons on any tags, constant or as curves, that advice never crosses. Operation that broke one is no benchmark.',
    ),
  exclude: z.array(period).default([]).describe('Periods to leave out of training.'),
  price: price
    .optional()
    .describe('Money per hour is saving × `perHour` × `times`. A bare number is `perHour`.'),
  release: z
    .enum(['manual', 'auto'])
    .default('manual')
    .describe('`manual` gives only a reference until a model is approved; `auto` approves each.'),
});

export const benchmarkSchema = writtenBenchmark.transform((written, context): BenchmarkSettings => {
  const { minimize, maximize, conditions, levers, ...rest } = written;
  const objective = minimize ?? maximize;
  if (objective === undefined || (minimize !== undefined && maximize !== undefined)) {
    context.addIssue('must have one objective: either `minimize` or `maximize`');
    return z.NEVER;
  }
  const settings: BenchmarkSettings = {
    ...rest,
    objective,
    goal: minimize === undefined ? 'maximize' : 'minimize',
    conditions: Object.entries(conditions).map(([tag, width]) => ({ tag, width })),
    levers: levers.map(({ settle, ...lever }) => (settle ? { ...lever, settleMs: settle } : lever)),
  };
  const roles = new Map<string, string | number>();
  for (const { tag, path } of benchmarkTags({ ...settings, price: undefined })) {
    const role = roles.get(tag);
    if (role === undefined) roles.set(tag, path[0]);
    else {
      const message = `${tag} is already under \`${role}\`; a tag can have only one role`;
      context.addIssue({ code: 'custom', path, message });
    }
  }
  return settings;
});
