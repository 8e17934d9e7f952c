// Teaches jsep the formula language: plant tag names, word operators and powers.
import jsep from 'jsep';

const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?![\p{L}\p{N}_.])/iuy;
/** DCS names may start with a digit and hold dots. Durations such as 10m match too. */
const PLAIN_NAME = /[\p{L}\p{N}_$][\p{L}\p{N}\p{M}_$.]*/uy;
const QUOTED_NAME = /`([^`]+)`/y;
const CALL_OR_KEYWORD = /[a-z]\w*\s*\(|(?:not|true|false)(?![\p{L}\p{N}_.])/uy;

/** jsep forgets parentheses, and they decide what `-x ^ 2` and `a < b < c` mean. */
export interface Parenthesised extends jsep.Expression {
  type: 'Parenthesised';
  inner: jsep.Expression;
}

export type Syntax = jsep.CoreExpression | Parenthesised;

function matchAt(pattern: RegExp, scope: jsep.HookScope): RegExpExecArray | null {
  pattern.lastIndex = scope.index;
  return pattern.exec(scope.expr);
}

for (const operator of ['|', '&', '^', '<<', '>>', '>>>', '===', '!==', '??']) {
  jsep.removeBinaryOp(operator);
}
jsep.removeUnaryOp('~');
jsep.addBinaryOp('or', jsep.binary_ops['||']);
jsep.addBinaryOp('and', jsep.binary_ops['&&']);
jsep.addBinaryOp('^', jsep.binary_ops['**'], true);
jsep.addUnaryOp('not');

jsep.hooks.add('gobble-token', function gobbleNameOrGroup(found) {
  if (this.char === '(') {
    found.node = { type: 'Parenthesised', inner: this.gobbleGroup() };
    return;
  }
  if (matchAt(NUMBER, this) || matchAt(CALL_OR_KEYWORD, this)) return;
  const name = matchAt(QUOTED_NAME, this) ?? matchAt(PLAIN_NAME, this);
  if (!name) return;
  this.index += name[0].length;
  found.node = { type: 'Identifier', name: name[1] ?? name[0] };
});

/** Throws jsep's error, which gives the character at which the text stopped making sense. */
export function parseSyntax(text: string): Syntax {
  return jsep(text) as Syntax;
}
