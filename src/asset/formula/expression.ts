import type { OperationName } from './operations.js';

/** A parsed formula. It is plain data, so it can be compared, and sent to the training process. */
export type Expression =
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'tag'; readonly tag: string }
  | { readonly kind: 'hasText'; readonly tag: string; readonly text: string }
  | { readonly kind: 'apply'; readonly operation: OperationName; readonly operands: Expression[] }
  | { readonly kind: 'mean' | 'lag'; readonly operand: Expression; readonly spanMs: number };

/** The expression and everything inside it. */
export function partsOf(expression: Expression): Expression[] {
  if ('operands' in expression) return [expression, ...expression.operands.flatMap(partsOf)];
  if ('operand' in expression) return [expression, ...partsOf(expression.operand)];
  return [expression];
}

export function tagsIn(expression: Expression): string[] {
  return [...new Set(partsOf(expression).flatMap((part) => ('tag' in part ? [part.tag] : [])))];
}
