import type { BenchmarkModel } from './model.js';

export type UnitOf = (tag: string) => string | undefined;

/** Shows one tag's values with no more digits than mean something. */
export class TagDisplay {
  readonly tag: string;
  readonly unit: string | undefined;
  readonly #factor: number;

  constructor(tag: string, model: BenchmarkModel | undefined, unitOf: UnitOf) {
    this.tag = tag;
    this.unit = unitOf(tag);
    this.#factor = 10 ** (model?.decimals.find(([name]) => name === tag)?.[1] ?? 3);
  }

  round(value: number): number {
    return Math.round(value * this.#factor) / this.#factor + 0;
  }

  /** Rounds so as to end no farther from `anchor`. */
  roundTowards(value: number, anchor: number): number {
    const scaled = value * this.#factor;
    return (
      (value > anchor ? Math.floor(scaled + 1e-6) : Math.ceil(scaled - 1e-6)) / this.#factor + 0
    );
  }

  /** With one more decimal, for a small difference between two values. */
  roundFinely(value: number): number {
    return Math.round(value * this.#factor * 10) / (this.#factor * 10) + 0;
  }

  roundOrNull(value: number): number | null {
    return Number.isFinite(value) ? this.round(value) : null;
  }

  withUnit(value: number): string {
    return this.unit ? `${value} ${this.unit}` : `${value}`;
  }

  text(value: number): string {
    return this.withUnit(this.round(value));
  }

  get heading(): string {
    return this.unit ? `${this.tag} (${this.unit})` : this.tag;
  }
}

export function significant(value: number, digits: number): number {
  return Number(value.toPrecision(digits)) + 0;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
