import { GasHierarchy, HIERARCHY_DEFAULTS } from '../../numerics/gas-hierarchy.js';
import type { SlotOf } from '../table.js';
import { fitNormalModel, MIN_FRAMES, type NormalModel } from './normal-model.js';
import type { Better, MonitorSettings } from './settings.js';
import type { Verdict } from './verdict.js';

export interface MonitorContext {
  readonly slotOf: SlotOf;
  readonly sampleMs: number;
  /** The benchmark's objective, where the asset has one. */
  readonly objective?: { readonly tag: string; readonly better: Better };
  /** The asset's lab tags. */
  readonly labTags?: ReadonlySet<string>;
}

/** What the pipeline knows of a frame besides its values. */
export interface FrameNotes {
  /** By slot: 1 where a lab tag has a new result in this frame. */
  readonly fresh?: Uint8Array;
  /** The asset's tags that have no value because they are frozen. */
  readonly frozen?: readonly string[];
}

export interface MonitorState {
  readonly model?: NormalModel;
  readonly warmUp: number[][];
}

export class Monitor {
  readonly #tags: readonly string[];
  readonly #slots: number[];
  #warmUp: number[][];
  #model: NormalModel | undefined;
  #gas: GasHierarchy | undefined;

  constructor(settings: MonitorSettings, state: MonitorState | undefined, context: MonitorContext) {
    this.#tags = settings.tags;
    this.#slots = settings.tags.map(context.slotOf);
    this.#warmUp = [...(state?.warmUp ?? [])];
    this.#model = state?.model;
  }

  step(_timeMs: number, values: Float64Array, _notes: FrameNotes = {}): Verdict {
    const row = this.#slots.map((slot) => values[slot]);
    const complete = row.every(Number.isFinite);
    if (!this.#model) {
      if (complete && this.#warmUp.push(row) >= MIN_FRAMES) {
        this.#model = fitNormalModel(this.#warmUp, 1);
        this.#warmUp = [];
      }
      return { status: 'learning', score: null, contributors: [] };
    }
    if (!complete) return { status: 'unknown', score: null, contributors: [] };
    const { centres, scales, threshold } = this.#model;
    this.#gas ??= new GasHierarchy(row.length, HIERARCHY_DEFAULTS, this.#model.gas);
    const point = Float64Array.from(row, (value, axis) => (value - centres[axis]) / scales[axis]);
    const { weights, winner, winnerDistance } = this.#gas.nearest(point);
    const score = Number(Math.sqrt(winnerDistance / threshold).toFixed(2));
    if (score <= 1) {
      this.#gas.learn(point);
      return { status: 'normal', score, contributors: [] };
    }
    const contributors = this.#tags.map((tag, axis) => {
      const weight = weights[winner * row.length + axis];
      const share = (point[axis] - weight) ** 2 / winnerDistance;
      return { tag, share, actual: row[axis], expected: centres[axis] + weight * scales[axis] };
    });
    contributors.sort((a, b) => b.share - a.share);
    return { status: 'anomalous', score, contributors: contributors.slice(0, 3) };
  }

  save(): MonitorState {
    const model = this.#model && { ...this.#model, gas: this.#gas?.save() ?? this.#model.gas };
    return { model, warmUp: [...this.#warmUp] };
  }
}
