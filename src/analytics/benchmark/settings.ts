export interface ConditionSettings {
  readonly tag: string;
  /** The width of one condition, or null where each value is a condition of its own. */
  readonly width: number | null;
}

export interface LeverSettings {
  readonly tag: string;
  /** The largest move to ask for at once. */
  readonly step?: number;
  /** How long the plant takes to answer a move. */
  readonly settleMs?: number;
  /** What the operator really turns. It is a label, and need not be a tag. */
  readonly setpoint?: string;
}

/** One unit of the objective is worth `perHour`, multiplied by the tag `times` if there is one. */
export interface PriceSettings {
  readonly perHour: number;
  readonly times?: string;
  readonly currency?: string;
}

export interface Period {
  readonly fromMs: number;
  readonly toMs: number;
}

export interface BenchmarkSettings {
  readonly objective: string;
  readonly goal: 'minimize' | 'maximize';
  readonly conditions: readonly ConditionSettings[];
  readonly context: readonly string[];
  readonly levers: readonly LeverSettings[];
  readonly watch: readonly string[];
  /** Comparisons, as they were written. */
  readonly limits: readonly string[];
  readonly exclude: readonly Period[];
  readonly price?: PriceSettings;
  readonly release: 'manual' | 'auto';
}

/** One of `limits`, compiled. */
export interface Limit {
  readonly text: string;
  readonly tags: readonly string[];
  /** 0 or more when the limit holds, and NaN when one of its tags has no value. */
  margin(valueOfTag: (tag: string) => number): number;
}

export interface NamedTag {
  readonly tag: string;
  /** Where under `benchmark` it was written. */
  readonly path: (string | number)[];
}

/** Each tag that the settings name, but for those inside `limits`. */
export function benchmarkTags(settings: BenchmarkSettings): NamedTag[] {
  const { objective, goal, conditions, context, levers, watch, price } = settings;
  return [
    { tag: objective, path: [goal] },
    ...conditions.map(({ tag }) => ({ tag, path: ['conditions', tag] })),
    ...context.map((tag, index) => ({ tag, path: ['context', index] })),
    ...levers.map(({ tag }, index) => ({ tag, path: ['levers', index] })),
    ...watch.map((tag, index) => ({ tag, path: ['watch', index] })),
    ...(price?.times === undefined ? [] : [{ tag: price.times, path: ['price', 'times'] }]),
  ];
}

/** The settings that a trained model depends on. A model fits the settings with its key. */
export function benchmarkFitKey(settings: BenchmarkSettings): string {
  const { objective, goal, conditions, context, levers, watch, limits, exclude } = settings;
  return JSON.stringify({
    [goal]: objective,
    conditions: conditions.map(({ tag, width }) => [tag, width]),
    context,
    levers: levers.map(({ tag, settleMs }) => [tag, settleMs ?? 0]),
    watch,
    limits: limits.map((text) => text.replaceAll(/\s/g, '')),
    exclude: exclude.map(({ fromMs, toMs }) => [fromMs, toMs]),
  });
}

/** Multiplies the objective into a cost, of which less is always better. */
export function costSign({ goal }: BenchmarkSettings): 1 | -1 {
  return goal === 'minimize' ? 1 : -1;
}
