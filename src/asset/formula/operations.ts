/** NaN is no value, going in and coming out. Truth is 1 or 0, and any other number is true. */
type Operation = (a: number, b: number, c: number) => number;

const isTrue = (value: number): boolean => value !== 0 && !Number.isNaN(value);

function onKnown(operation: (a: number, b: number) => number | boolean): Operation {
  return (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? Number.NaN : Number(operation(a, b)));
}

const bothTrue = onKnown(() => true);
const bothFalse = onKnown(() => false);

export const OPERATIONS = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '^': onKnown((a, b) => a ** b),
  '<': onKnown((a, b) => a < b),
  '<=': onKnown((a, b) => a <= b),
  '>': onKnown((a, b) => a > b),
  '>=': onKnown((a, b) => a >= b),
  '==': onKnown((a, b) => a === b),
  '!=': onKnown((a, b) => a !== b),
  // One side can settle these, even when the other has no value.
  and: (a, b, c) => (a === 0 || b === 0 ? 0 : bothTrue(a, b, c)),
  or: (a, b, c) => (isTrue(a) || isTrue(b) ? 1 : bothFalse(a, b, c)),
  not: (a) => (Number.isNaN(a) ? a : Number(a === 0)),
  negate: (a) => -a,
  if(test, whenTrue, whenFalse) {
    if (Number.isNaN(test)) return test;
    return test === 0 ? whenFalse : whenTrue;
  },
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  abs: Math.abs,
  sqrt: Math.sqrt,
  exp: Math.exp,
  ln: Math.log,
  log10: Math.log10,
  round: Math.round,
  floor: Math.floor,
  ceil: Math.ceil,
} satisfies Record<string, Operation>;

export type OperationName = keyof typeof OPERATIONS;
