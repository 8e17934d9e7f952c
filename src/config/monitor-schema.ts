import { z } from 'zod';
import type { MonitorSettings } from '../analytics/monitor/settings.js';
import { tagName } from './scalars.js';

/** A frame costs the square of the number of tags. */
const MAX_TAGS = 100;

const bandSchema = z
  .strictObject({
    low: z.number().optional().describe('The lower end of the usual range.'),
    high: z.number().optional().describe('The upper end of the usual range.'),
    better: z
      .enum(['low', 'high'])
      .optional()
      .describe('The end past which a value is better than usual. Left out: both ends are bad.'),
  })
  .refine(({ low, high }) => low !== undefined || high !== undefined, 'needs low, high or both')
  .refine(({ low = -Infinity, high = Infinity }) => low < high, 'low must be below high');

export const monitorSchema = z
  .strictObject({
    tags: z
      .array(tagName)
      .min(1, 'must name at least one tag')
      .max(MAX_TAGS, `must name at most ${MAX_TAGS} tags: use a monitor for each part of the plant`)
      .superRefine((tags, context) => {
        const repeat = tags.findIndex((tag, index) => tags.indexOf(tag) < index);
        if (repeat < 0) return;
        context.addIssue({ code: 'custom', path: [repeat], message: `repeats ${tags[repeat]}` });
      })
      .describe(
        'The tags whose joint behaviour is learned and watched. Include the load and the weather, so that their effects are explained.',
      ),
    bands: z
      .record(tagName, bandSchema)
      .optional()
      .describe(
        'The usual range of any tag, listed or not; one end is enough. Bands apply even while the monitor is learning.',
      ),
  })
  .transform(
    ({ tags, bands = {} }): MonitorSettings => ({
      tags,
      bands: Object.entries(bands).map(([tag, band]) => ({ tag, ...band })),
    }),
  );
