import { classKey } from '../../analytics/classifier/settings.js';
import type { SlotOf } from '../../analytics/table.js';
import type { Frame } from '../frame.js';
import type { Expression } from './expression.js';
import { OPERATIONS } from './operations.js';
import { laggedValue, rollingMean } from './windows.js';

/** Gives NaN for no value. One with windows must see each frame once, in time order. */
export type Evaluate = (frame: Frame) => number;

const unusedOperand: Evaluate = () => 0;

export function compileFormula(expression: Expression, slotOf: SlotOf, sampleMs: number): Evaluate {
  const compile = (part: Expression): Evaluate => compileFormula(part, slotOf, sampleMs);
  switch (expression.kind) {
    case 'number':
      return () => expression.value;
    case 'tag': {
      const slot = slotOf(expression.tag);
      return (frame) => frame.values[slot];
    }
    case 'hasText': {
      const slot = slotOf(expression.tag);
      const wanted = classKey(expression.text);
      return (frame) => {
        const text = frame.texts?.get(slot);
        if (text !== undefined) return Number(classKey(text) === wanted);
        const value = frame.values[slot];
        return Number.isNaN(value) ? value : Number(String(value) === expression.text);
      };
    }
    case 'apply': {
      const operation: (a: number, b: number, c: number) => number =
        OPERATIONS[expression.operation];
      const [a, b = unusedOperand, c = unusedOperand] = expression.operands.map(compile);
      // Both branches of a conditional are worked out, so that their windows miss no frame.
      return (frame) => {
        const result = operation(a(frame), b(frame), c(frame));
        return Number.isFinite(result) ? result : Number.NaN;
      };
    }
    default: {
      const operand = compile(expression.operand);
      const makeWindow = expression.kind === 'mean' ? rollingMean : laggedValue;
      const step = makeWindow(expression.spanMs, sampleMs);
      return (frame) => step(frame.timeMs, operand(frame));
    }
  }
}
