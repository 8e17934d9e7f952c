import type { EstimatorSettings } from '../estimator.js';

export interface ClassifierSettings extends EstimatorSettings {}

export type ClassLabel = number | string;

/** Equal for labels that differ only in letter case or surrounding space. */
export function classKey(label: ClassLabel): string {
  return String(label).trim().normalize().toLowerCase();
}

export function isSameClass(a: ClassLabel, b: ClassLabel): boolean {
  return classKey(a) === classKey(b);
}

/** A model is valid for as long as this stays the same. */
export function classifierFitKey({ target, inputs }: ClassifierSettings): string {
  return JSON.stringify({ target, inputs });
}
