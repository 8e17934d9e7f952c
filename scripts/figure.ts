/** One measured result. A figure that is outside its bounds fails the run. */
export interface Figure {
  readonly name: string;
  readonly value: number;
  readonly unit?: string;
  readonly atLeast?: number;
  readonly atMost?: number;
}

/** The default export of each file in eval/ and bench/. Benchmarks make their own data. */
export type Measurement = (dataFolder: string) => Promise<Figure[]>;

export function meetsTarget({ value, atLeast = -Infinity, atMost = Infinity }: Figure): boolean {
  return value >= atLeast && value <= atMost;
}

export function figureText(figure: Figure): string {
  const bounds = [
    ...(figure.atLeast === undefined ? [] : [`at least ${figure.atLeast}`]),
    ...(figure.atMost === undefined ? [] : [`at most ${figure.atMost}`]),
  ].join(', ');
  const shown = Number.isInteger(figure.value) ? figure.value : Number(figure.value.toPrecision(4));
  const verdict = bounds && ` (${bounds}: ${meetsTarget(figure) ? 'met' : 'MISSED'})`;
  return `${figure.name}: ${shown}${figure.unit ? ` ${figure.unit}` : ''}${verdict}`;
}
