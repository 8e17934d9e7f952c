import type { z } from 'zod';
import { UserError } from '../user-error.js';

export type KeyPath = readonly PropertyKey[];

/** Gives `file:line` for a key, or for the nearest key above it that was written. */
export type PlaceOf = (path: KeyPath) => string;

export interface Problem {
  readonly path: KeyPath;
  readonly message: string;
}

const MAX_PROBLEMS_SHOWN = 20;

const TYPE_WORDS = new Map([
  ['object', 'a set of keys and values'],
  ['record', 'a set of names and values'],
  ['array', 'a list, such as [a, b]'],
  ['string', 'text'],
  ['int', 'a whole number'],
  ['boolean', 'true or false'],
]);

export function problemsError(problems: readonly Problem[], placeOf: PlaceOf): UserError {
  const lines = problems.slice(0, MAX_PROBLEMS_SHOWN).map(({ path, message }) => {
    const key = path.map(String).join('.');
    return `${placeOf(path)}: ${key && `${key}: `}${message}`;
  });
  if (problems.length > lines.length) lines.push(`and ${problems.length - lines.length} more`);
  return new UserError(lines.join('\n'));
}

/** Words for the faults that a schema does not word itself. They never echo a value. */
export const plainWording: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'unrecognized_keys') {
    const { shape } = issue.inst as z.ZodObject;
    return `unknown key. The keys here are ${Object.keys(shape).join(', ')}`;
  }
  if (issue.code === 'invalid_value') return `must be ${issue.values.join(' or ')}`;
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is required';
  return `must be ${TYPE_WORDS.get(issue.expected) ?? `a ${issue.expected}`}`;
};

export function problemsFrom(issues: readonly z.core.$ZodIssue[], above: KeyPath = []): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const path = [...above, ...issue.path];
    const { message } = issue;
    switch (issue.code) {
      case 'unrecognized_keys':
        return issue.keys.map((key) => ({ path: [...path, key], message }));
      case 'invalid_key':
        return problemsFrom(issue.issues, path);
      case 'invalid_union':
        return unionProblems(issue, path);
      default:
        return [{ path, message }];
    }
  });
}

/** Reports the form that the user evidently meant, or else lists the forms. */
function unionProblems(issue: z.core.$ZodIssueInvalidUnion, path: KeyPath): Problem[] {
  const isOtherForm = ({ path: inner, code }: z.core.$ZodIssue): boolean =>
    inner.length === 0 && (code === 'invalid_type' || code === 'invalid_value');
  const meant = issue.errors
    .filter((issues) => !issues.some(isOtherForm))
    .map((issues) => problemsFrom(issues, path))
    .sort((a, b) => a.length - b.length);
  if (meant.length > 0) return meant[0];
  if (issue.message !== 'Invalid input') return [{ path, message: issue.message }];
  const forms = new Set(issue.errors.map((issues) => issues[0].message));
  return [{ path, message: [...forms].join(', or ').replaceAll(', or must be ', ', or ') }];
}
