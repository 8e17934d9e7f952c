import type { SlotOf } from '../table.js';
import { Adviser } from './advice/adviser.js';
import type { ValueOfTag } from './advice/space.js';
import type { UpkeepState } from './advice/upkeep.js';
import { type Condition, ConditionTracker, conditionText } from './conditions.js';
import type { Guidance, NoGuidance, NoGuidanceReason, Obstacle, Reference } from './guidance.js';
import type { BenchmarkModel, ConditionBenchmark } from './model.js';
import type { BenchmarkSettings, Limit } from './settings.js';
import { TagDisplay, type UnitOf } from './shown-numbers.js';

export interface GuideContext {
  readonly slotOf: SlotOf;
  readonly unitOf: UnitOf;
  readonly limits: readonly Limit[];
  readonly sampleMs: number;
  /** False until the model is approved, which leaves only `reference`. */
  readonly mayAdvise: boolean;
}

/** null is unknown. An asset with no `running` rule is running. */
export interface PlantState {
  readonly running: boolean | null;
  readonly steady: boolean | null;
}

/** What a guide has found of how its model's advice holds up. It is plain JSON. */
export type GuideState = UpkeepState;

function obstacleIn({ evidence: { missing }, surface }: BenchmarkModel): Obstacle {
  if (missing !== undefined) return { cause: surface ? 'unproven' : 'history', missing };
  return {
    cause: 'approval',
    missing: 'Advice is ready, and waits for an engineer to approve the model',
  };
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
  readonly #adviser: Adviser | undefined;

  /** `saved` is what `save` gave. State from another model is ignored. */
  constructor(
    settings: BenchmarkSettings,
    model: BenchmarkModel | undefined,
    context: GuideContext,
    saved?: GuideState,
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
    if (model?.surface && model.advice && context.mayAdvise) {
      const { surface, advice } = model;
      this.#adviser = new Adviser({ settings, surface, advice, display, ...context }, saved);
    }
  }

  /** To keep over a restart, so that withdrawn advice stays withdrawn. */
  save(): GuideState | undefined {
    return this.#adviser?.upkeep.state;
  }

  /** Whether advice is withdrawn because it stopped holding. */
  get withdrawn(): boolean {
    return this.#adviser?.upkeep.withdrawn ?? false;
  }

  /** The condition of the last frame, or null if one of its tags had no value. */
  get condition(): Condition | null {
    return this.#tracker.condition;
  }

  step(timeMs: number, values: Float64Array, { running, steady }: PlantState): Guidance {
    this.#tracker.step(values);
    const valueOfTag = (tag: string): number => values[this.#context.slotOf(tag)];
    this.#adviser?.watchMoves(timeMs, valueOfTag);
    if (running === false) return this.#none('stopped', 'The plant is stopped');
    if (!this.#model) return this.#none('no model', 'No benchmark has been trained yet');
    const idle = this.#model.stoppedBelow.find(([tag, floor]) => valueOfTag(tag) < floor);
    if (idle) return this.#none('stopped', `The plant looks stopped: ${idle[0]} is near zero`);
    const bad = this.#essential.find((tag) => !Number.isFinite(valueOfTag(tag)));
    const { condition, key } = this.#tracker;
    if (bad !== undefined || !condition) return this.#none('bad data', `No value for ${bad}`, bad);
    if (running === null) return this.#none('bad data', 'Cannot tell whether the plant is running');
    if (steady === null) return this.#none('unsteady', 'Not yet known to be steady');
    if (!steady) return this.#none('unsteady', 'Waiting for the plant to settle');
    const benchmark = this.#benchmarks.get(key);
    if (!benchmark) {
      const text = `Too little history at ${conditionText(condition)}`;
      return this.#none('no history for this condition', text);
    }
    const outcome = this.#adviser?.advise(timeMs, valueOfTag) ?? obstacleIn(this.#model);
    if ('reason' in outcome) return this.#none(outcome.reason, outcome.text, outcome.tag);
    if ('missing' in outcome) return this.#reference(condition, benchmark, valueOfTag, outcome);
    const { objective, levers, ...worth } = outcome;
    const watch = this.#watched(benchmark, valueOfTag);
    return { status: 'advice', condition, objective, levers, watch, ...worth };
  }

  /** The objective of the best operation seen in the present condition. */
  get bestSeen(): number | undefined {
    return this.#benchmarks.get(this.#tracker.key)?.clusters[0].objective;
  }

  #none(reason: NoGuidanceReason, text: string, tag?: string): NoGuidance {
    return { status: 'none', reason, tag, condition: this.condition, text };
  }

  #watched(benchmark: ConditionBenchmark, valueOfTag: ValueOfTag): Reference['watch'] {
    let watch: Reference['watch'];
    for (const [at, watched] of this.#watch.entries()) {
      const held = benchmark.watch[at];
      if (!held) continue;
      const actual = watched.roundOrNull(valueOfTag(watched.tag));
      const shown = { actual, benchmark: watched.round(held.centre), unit: watched.unit };
      watch = { ...watch, [watched.tag]: shown };
    }
    return watch;
  }

  #reference(
    condition: Condition,
    benchmark: ConditionBenchmark,
    valueOfTag: ValueOfTag,
    obstacle: Obstacle,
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
      watch: this.#watched(benchmark, valueOfTag),
      ...obstacle,
      text: `Best seen in this condition: ${objective.tag} ${objective.text(best)}. For reference only`,
    };
  }
}
