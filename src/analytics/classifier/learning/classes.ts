import { type ClassLabel, classKey } from '../settings.js';

/** Training and the model grow with the square of the number of classes. */
const MOST_CLASSES = 40;
/** More different numbers than this are a measurement, if they have fractions or seldom repeat. */
const MOST_LOOSE_NUMBERS = 8;
const SELDOM_CASES = 3;

export interface Classes {
  /** Numbers in rising order, and then words in the order of the alphabet. */
  readonly classes: readonly ClassLabel[];
  /** For each value, its place in `classes`. */
  readonly labels: Int32Array;
}

/** A class is named by its commonest spelling. */
export function findClasses(values: readonly ClassLabel[]): Classes {
  const counts = new Map<ClassLabel, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const names = new Map<string, ClassLabel>();
  for (const [value] of [...counts].sort((a, b) => a[1] - b[1])) {
    names.set(classKey(value), typeof value === 'string' ? value.trim() : value);
  }
  const classes = [...names.values()].sort(inOrder);
  const places = new Map(classes.map((label, at) => [classKey(label), at]));
  return { classes, labels: Int32Array.from(values, (value) => places.get(classKey(value)) ?? 0) };
}

function inOrder(a: ClassLabel, b: ClassLabel): number {
  if (typeof a !== typeof b) return typeof a === 'number' ? -1 : 1;
  if (typeof a === 'number') return a - Number(b);
  return classKey(a) < classKey(b) ? -1 : 1;
}

/** What is awaited, where the target's values cannot be classes. */
export function objectionToClasses(
  target: string,
  { classes, labels }: Classes,
): string | undefined {
  const numbers = classes.filter((label) => typeof label === 'number');
  const isLoose = !numbers.every(Number.isInteger) || labels.length < SELDOM_CASES * classes.length;
  const found = `it has ${classes.length} different values in ${labels.length} cases`;
  if (numbers.length > (isLoose ? MOST_LOOSE_NUMBERS : MOST_CLASSES)) {
    return `classes in ${target}: ${found}, so it looks continuous. Use a soft sensor, or grade it with a formula`;
  }
  if (classes.length > MOST_CLASSES)
    return `at most ${MOST_CLASSES} classes in ${target}: ${found}`;
  return undefined;
}
