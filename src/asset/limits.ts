import type { Limit } from '../analytics/benchmark/settings.js';
import { UserError } from '../user-error.js';
import type { LimitDefinition } from './definition.js';
import { compileFormula } from './formula/compile.js';
import { partsOf, tagsIn } from './formula/expression.js';
import { parseFormula } from './formula/parse.js';

export function parseLimit(text: string): LimitDefinition {
  const comparison = parseFormula(text);
  if (comparison.kind !== 'apply' || !['<', '<=', '>', '>='].includes(comparison.operation)) {
    throw new UserError('a limit is one comparison with <= or >=, such as nox <= 50');
  }
  if (partsOf(comparison).some((part) => 'spanMs' in part || part.kind === 'hasText')) {
    throw new UserError('a limit cannot use mean, lag or text; put that part in a formula tag');
  }
  const { operation, operands } = comparison;
  const largerFirst = operation.startsWith('>') ? operands : operands.toReversed();
  return { text, margin: { kind: 'apply', operation: '-', operands: largerFirst } };
}

/** The limit can then be tried on values that no frame held, such as a target. */
export function compileLimit({ text, margin }: LimitDefinition): Limit {
  const tags = tagsIn(margin);
  const evaluate = compileFormula(margin, (tag) => tags.indexOf(tag), 1);
  const trial = { timeMs: 0, values: new Float64Array(tags.length) };
  return {
    text,
    tags,
    margin(readTag) {
      for (let slot = 0; slot < tags.length; slot++) trial.values[slot] = readTag(tags[slot]);
      return evaluate(trial);
    },
  };
}
