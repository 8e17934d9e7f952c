import type { Value } from '../packed-scan.js';

/** A message's leaves by path, such as `guidance/levers/o2/target`. A list becomes JSON text. */
export function flatten(path: string, payload: object): Map<string, Value | null> {
  const leaves = new Map<string, Value | null>();
  const visit = (name: string, value: unknown): void => {
    if (Array.isArray(value)) {
      leaves.set(name, JSON.stringify(value));
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, inner] of Object.entries(value)) visit(`${name}/${key}`, inner);
    } else if (value !== undefined) {
      const isNoNumber = typeof value === 'number' && !Number.isFinite(value);
      leaves.set(name, isNoNumber ? null : (value as Value | null));
    }
  };
  // Each metric has its own time, and a death tells the host when values stop being valid.
  visit(path, { ...payload, time: undefined, validUntil: undefined });
  return leaves;
}
