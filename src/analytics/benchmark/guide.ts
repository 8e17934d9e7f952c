import type { SlotOf } from '../table.js';
import { type Condition, ConditionTracker, conditionText } from './conditions.js';
import type { Guidance, NoGuidance, NoGuidanceReason, Reference } from './guidance.js';
import type { BenchmarkModel, ConditionBenchmark } from './model.js';
import type { BenchmarkSettings, Limit } from './settings.js';
import { TagDisplay, type UnitOf } from './shown-numbers.js';

export interface GuideContext {
  readonly slotOf: SlotOf;
  readonly unitOf: UnitOf;
  readonly limits: readonly Limit[];
  readonly sampleMs: number;
  /** False until the model is approved, which leaves only `reference`. */
  readonly mayAdvise?: boolean;
}

/** null is unknown. An asset with no `running` rule is running. */
export interface PlantState {
  readonly running: boolean | null;
  readonly steady: boolean | null;
}

/** Turns each frame into guidance. */
export class Guide {
  readonly #context: GuideContext;
  readonly #model: BenchmarkModel | undefined;
  readonly #tracker: ConditionTracker;
  readonly #benchmarks: ReadonlyMap<string, ConditionBenchmark>;
  readonly #essential: readonly string[];
  readonly #objective: TagDisplay;
  readonly #levers: readonly TagDisplay[];
  readonly #watch: readonly TagDisplay[];

  constructor(
    settings: BenchmarkSettings,
    model: BenchmarkModel | undefined,
    context: GuideContext,
  ) {
    const display = (tag: string) => new TagDisplay(tag, model, context.unitOf);
    this.#context = context;
    this.#model = model;
    this.#tracker = new ConditionTracker(settings.conditions, context.slotOf);
    this.#benchmarks = new Map(model?.conditions.map((found) => [found.cell.join(), found]));
    this.#essential = [...settings.conditions.map(({ tag }) => tag), settings.objective];
    this.#objective = display(settings.objective);
    this.#levers = settings.levers.map(({ tag }) => display(tag));
    this.#watch = settings.watch.map(display);
  }

  /** The condition of the last frame, or null if one of its tags had no value. */
  get condition(): Condition | null {
    return this.#tracker.condition;
  }

  step(_timeMs: number, values: Float64Array, { running, steady }: PlantState): Guidance {
    this.#tracker.step(values);
    const valueOfTag = (tag: string): number => values[this.#context.slotOf(tag)];
    if (running === false) return this.#none('stopped', 'The plant is stopped');
    if (!this.#model) return this.#none('no model', 'No benchmark has been trained yet');
    const idle = this.#model.stoppedBelow.find(([tag, floor]) => valueOfTag(tag) < floor);
    if (idle) return this.#none('stopped', `The plant looks stopped: ${idle[0]} is near zero`);
    const bad = this.#essential.find((tag) => !Number.isFinite(valueOfTag(tag)));
    const { condition, key } = this.#tracker;
    if (bad !== undefined || !condition) return this.#none('bad data', `No value for ${bad}`);
    if (running === null) return this.#none('bad data', 'Cannot tell whether the plant is running');
    if (steady === null) return this.#none('unsteady', 'Not yet known to be steady');
    if (!steady) return this.#none('unsteady', 'Waiting for the plant to settle');
    const benchmark = this.#benchmarks.get(key);
    if (!benchmark) {
      const text = `Too little history at ${conditionText(condition)}`;
      return this.#none('no history for this condition', text);
    }
    return this.#reference(condition, benchmark, valueOfTag);
  }

  #none(reason: NoGuidanceReason, text: string): NoGuidance {
    return { status: 'none', reason, condition: this.condition, text };
  }

  #reference(
    condition: Condition,
    benchmark: ConditionBenchmark,
    valueOfTag: (tag: string) => number,
  ): Reference {
    const objective = this.#objective;
    const best = benchmark.clusters[0].objective;
    const levers = this.#levers.flatMap((lever, at) => {
      const held = benchmark.levers[at];
      if (!held) return [];
      const shown = {
        actual: lever.roundOrNull(valueOfTag(lever.tag)),
        target: lever.round(held.centre),
        low: lever.round(held.low),
        high: lever.round(held.high),
        unit: lever.unit,
      };
      return [[lever.tag, shown] as const];
    });
    const watch = this.#watch.flatMap((watched, at) => {
      const held = benchmark.watch[at];
      if (!held) return [];
      const actual = watched.roundOrNull(valueOfTag(watched.tag));
      const shown = { actual, benchmark: watched.round(held.centre), unit: watched.unit };
      return [[watched.tag, shown] as const];
    });
    return {
      status: 'reference',
      condition,
      objective: {
        tag: objective.tag,
        unit: objective.unit,
        actual: objective.round(valueOfTag(objective.tag)),
        benchmark: objective.round(best),
      },
      levers: Object.fromEntries(levers),
      watch: watch.length > 0 ? Object.fromEntries(watch) : undefined,
      text: `Best seen in this condition: ${objective.tag} ${objective.text(best)}. For reference only`,
    };
  }
}
