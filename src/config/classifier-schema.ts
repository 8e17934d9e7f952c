import { z } from 'zod';
import type { ClassifierSettings } from '../analytics/classifier/settings.js';
import { tagName } from './scalars.js';

/** Each case that a model keeps holds a number for each input. */
const MAX_INPUTS = 100;

export const classifierSchema = z
  .strictObject({
    target: tagName.describe('The tag that holds the known class, as a number or a word.'),
    inputs: z
      .array(tagName)
      .min(1, 'must name at least one tag')
      .max(MAX_INPUTS, `must name at most ${MAX_INPUTS} tags`)
      .describe('The tags from which the class is told.'),
  })
  .superRefine(({ target, inputs }, context) => {
    inputs.forEach((tag, index) => {
      const refuse = (message: string): void =>
        context.addIssue({ code: 'custom', path: ['inputs', index], message });
      if (tag === target) refuse(`is the target, ${tag}, which cannot also be an input`);
      else if (inputs.indexOf(tag) < index) refuse(`repeats ${tag}`);
    });
  })
  .transform((settings): ClassifierSettings => settings);
