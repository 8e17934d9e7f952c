import { z } from 'zod';
import {
  DEFAULT_WINDOW_FRAMES,
  DEFAULT_WINDOW_MS,
  type SteadySettings,
} from '../analytics/steady/settings.js';
import { durationMs, tagName } from './scalars.js';

const THRESHOLD_HELP = 'must be auto, or the largest standard deviation as a number from 0 up';

const threshold = z.union(
  [z.literal('auto'), z.number().nonnegative(THRESHOLD_HELP)],
  THRESHOLD_HELP,
);

export const steadySchema = z
  .union(
    [
      z.literal(false),
      z.strictObject({
        window: durationMs
          .optional()
          .describe('How long the tags must be settled. Left out: 10m, or five frames if longer.'),
        tags: z
          .union(
            [z.array(tagName), z.record(tagName, threshold)],
            'must be a list of tags, or map each tag to auto or its largest standard deviation',
          )
          .optional()
          .describe(
            'The tags to judge, each with `auto` or its largest standard deviation in the ' +
              'window. A plain list means `auto` for each. Left out: the condition tags.',
          ),
      }),
    ],
    'must be false, or a map with window and tags',
  )
  .describe(
    'When the asset counts as steady. `false` calls every frame steady, for averaged data.',
  );

export type WrittenSteady = z.output<typeof steadySchema>;

/** Applies the defaults. `widthOf` gives the width of one condition, for a condition tag. */
export function resolveSteady(
  written: WrittenSteady | undefined,
  sampleMs: number,
  conditionTags: readonly string[],
  widthOf?: (tag: string) => number | undefined,
): SteadySettings | false {
  if (written === false) return false;
  const tags = written?.tags ?? [...conditionTags];
  const thresholds = new Map<string, number | 'auto'>(
    Array.isArray(tags) ? tags.map((tag) => [tag, 'auto']) : Object.entries(tags),
  );
  return {
    windowMs: written?.window ?? Math.max(DEFAULT_WINDOW_MS, DEFAULT_WINDOW_FRAMES * sampleMs),
    isDefaultWindow: written?.window === undefined,
    tags: [...thresholds].map(([tag, maxStdDev]) => {
      const conditionWidth = widthOf?.(tag);
      return { tag, maxStdDev, ...(conditionWidth !== undefined && { conditionWidth }) };
    }),
  };
}
