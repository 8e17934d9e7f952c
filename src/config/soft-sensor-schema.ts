import { z } from 'zod';
import type { SoftSensorSettings } from '../analytics/soft-sensor/settings.js';
import { durationMs, tagName } from './scalars.js';

/** Training costs the square of the number of inputs. */
const MAX_INPUTS = 60;

export const softSensorSchema = z
  .strictObject({
    target: tagName.describe('The tag whose lab results are estimated.'),
    inputs: z
      .array(tagName)
      .min(1, 'must name at least one tag')
      .max(MAX_INPUTS, `must name at most ${MAX_INPUTS} tags: keep those that move the target`)
      .describe('The tags that the estimate is made from. Their lags are found in training.'),
    feedback: durationMs
      .optional()
      .describe(
        'How long after sampling a result is known. Left out, past results are not inputs.',
      ),
  })
  .superRefine(({ target, inputs }, context) => {
    inputs.forEach((tag, index) => {
      const path = ['inputs', index];
      if (tag === target) {
        const message = `${tag} is the target: set feedback to use its past results`;
        context.addIssue({ code: 'custom', path, message });
      } else if (inputs.indexOf(tag) < index) {
        context.addIssue({ code: 'custom', path, message: `repeats ${tag}` });
      }
    });
  })
  .transform(
    ({ target, inputs, feedback }): SoftSensorSettings => ({
      target,
      inputs,
      feedbackMs: feedback,
    }),
  );
