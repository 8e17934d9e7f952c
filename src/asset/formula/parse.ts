import type jsep from 'jsep';
import { UserError } from '../../user-error.js';
import { parseDurationMs } from '../time-text.js';
import type { Expression } from './expression.js';
import { OPERATIONS, type OperationName } from './operations.js';
import { parseSyntax, type Syntax } from './syntax.js';

const MAX_FORMULA_CHARACTERS = 4000;
const MAX_NESTING = 32;

const OTHER_SPELLINGS = new Map([
  ['&&', 'and'],
  ['||', 'or'],
  ['**', '^'],
]);
const COMPARISONS = new Set(['<', '<=', '>', '>=', '==', '!=']);
const ONE_VALUE_FUNCTIONS = ['abs', 'sqrt', 'exp', 'ln', 'log10', 'round', 'floor', 'ceil'];
const FUNCTIONS = ['if', 'mean', 'lag', 'min', 'max', ...ONE_VALUE_FUNCTIONS];

export function parseFormula(text: string): Expression {
  if (text.length > MAX_FORMULA_CHARACTERS) {
    throw new UserError(`is over ${MAX_FORMULA_CHARACTERS} characters; split it into several tags`);
  }
  let depth = 0;
  for (const character of text) {
    if (character === ')') depth--;
    if (character === '(' && ++depth > MAX_NESTING) {
      throw new UserError(`nests over ${MAX_NESTING} parentheses; split it into several tags`);
    }
  }
  let syntax: Syntax;
  try {
    syntax = parseSyntax(text);
  } catch (error) {
    throw new UserError(`is not a formula: ${(error as Error).message}`);
  }
  return translate(syntax);
}

function apply(operation: OperationName, ...operands: Expression[]): Expression {
  return { kind: 'apply', operation, operands };
}

function translate(written: jsep.Expression): Expression {
  const node = written as Syntax;
  switch (node.type) {
    case 'Parenthesised':
      return translate(node.inner);
    case 'Identifier':
      return { kind: 'tag', tag: node.name };
    case 'Literal':
      if (typeof node.value !== 'string') return { kind: 'number', value: Number(node.value) };
      throw new UserError(
        `text can only be compared with a tag, as in mode == ${node.raw}. ` +
          'To name a tag that holds spaces or signs, put it in `backticks`',
      );
    case 'UnaryExpression':
      return unary(node.operator, translate(node.argument));
    case 'BinaryExpression':
      return binary(node);
    case 'ConditionalExpression':
      return apply('if', ...[node.test, node.consequent, node.alternate].map(translate));
    case 'CallExpression':
      return call(String(node.callee.name), node.arguments);
    default:
      throw new UserError(
        'is not one formula. Look for a missing operator or a decimal comma, and put a tag name ' +
          `that holds spaces or signs in \`backticks\`. The functions are ${FUNCTIONS.join(', ')}`,
      );
  }
}

function unary(operator: string, operand: Expression): Expression {
  if (operator === '+') return operand;
  return apply(operator === '-' ? 'negate' : 'not', operand);
}

function binary(node: jsep.BinaryExpression): Expression {
  const operator = OTHER_SPELLINGS.get(node.operator) ?? node.operator;
  const [left, right] = [node.left, node.right] as Syntax[];
  if (!Object.hasOwn(OPERATIONS, operator)) throw new UserError(`${operator} is not an operator`);
  // jsep binds signs tightest, but engineers read -x ^ 2 as -(x ^ 2).
  if (operator === '^' && left.type === 'UnaryExpression') {
    return unary(left.operator, binary({ ...node, left: left.argument }));
  }
  if (COMPARISONS.has(operator)) {
    refuseAmbiguousComparison(left, right);
    const textTest = textComparison(left, right) ?? textComparison(right, left);
    if (textTest && operator === '==') return textTest;
    if (textTest && operator === '!=') return apply('not', textTest);
  }
  return apply(operator as OperationName, translate(left), translate(right));
}

function refuseAmbiguousComparison(left: Syntax, right: Syntax): void {
  const isComparison = (side: Syntax): boolean =>
    side.type === 'BinaryExpression' && COMPARISONS.has(side.operator);
  if (isComparison(left) || isComparison(right)) {
    throw new UserError('comparisons cannot be chained; write a < b and b < c');
  }
  if (left.type === 'UnaryExpression' && ['not', '!'].includes(left.operator)) {
    throw new UserError('not before a comparison needs parentheses, as in not (a > b)');
  }
}

function textComparison(tag: Syntax, text: Syntax): Expression | undefined {
  return tag.type === 'Identifier' && text.type === 'Literal' && typeof text.value === 'string'
    ? { kind: 'hasText', tag: tag.name, text: text.value }
    : undefined;
}

function call(name: string, written: jsep.Expression[]): Expression {
  if (!FUNCTIONS.includes(name)) {
    throw new UserError(`${name} is not a function. The functions are ${FUNCTIONS.join(', ')}`);
  }
  if (name === 'mean' || name === 'lag') {
    const spanMs = parseDurationMs(String(written[1]?.name ?? written[1]?.value));
    if (written.length !== 2 || !spanMs) {
      throw new UserError(`${name} takes a value and a duration, as in ${name}(load, 10m)`);
    }
    return { kind: name, operand: translate(written[0]), spanMs };
  }
  const operands = written.map(translate);
  if (name === 'min' || name === 'max') {
    if (operands.length < 2) throw new UserError(`${name} takes two values or more`);
    return operands.reduce((sofar, next) => apply(name, sofar, next));
  }
  if (name === 'if' && operands.length !== 3) {
    throw new UserError('if takes a test and two values, as in if(load > 100, a, b)');
  }
  if (name !== 'if' && operands.length !== 1) throw new UserError(`${name} takes one value`);
  return apply(name as OperationName, ...operands);
}
