import { type Frame, type FrameLayout, frameTimeMs } from '../asset/frame.js';
import type { Instant, PlantScenario } from './scenario.js';
import { SteamUnit } from './steam-unit.js';

const MINUTE_MS = 60_000;
const SEED = 1;
const HISTORY_MS = 60 * 1440 * MINUTE_MS;
/** Run unpaced, so that the steady-state window is full when the watching begins. */
const WARM_UP_MS = 12 * MINUTE_MS;
const FIRST_HOLD_MS = 35 * MINUTE_MS;
const LEAK = { everyMs: 240 * MINUTE_MS, fromMs: 90 * MINUTE_MS, toMs: 130 * MINUTE_MS };

/** A steam unit with two months of history, whose condenser now and then leaks air. */
export class SteamScenario implements PlantScenario {
  readonly startMs: number;
  readonly #layout: FrameLayout;
  readonly #scanMs: number;
  readonly #unit: SteamUnit;
  /** The simulated unit knows its tags by the asset's names for them. */
  readonly #names: Map<string, string>;

  constructor(layout: FrameLayout, scanMs: number, nowMs: number) {
    this.startMs = frameTimeMs(nowMs - WARM_UP_MS, layout.sampleMs);
    this.#layout = layout;
    this.#scanMs = scanMs;
    this.#unit = new SteamUnit(SEED, this.startMs - HISTORY_MS);
    this.#names = new Map(layout.inputs.map(({ from, name }) => [from, name]));
  }

  readonly read = (tag: string): number => this.#unit.read(this.#names.get(tag) ?? tag);

  history(): Frame[][] {
    const { sampleMs, inputs } = this.#layout;
    const frames: Frame[] = [];
    for (let timeMs = this.startMs - HISTORY_MS; timeMs <= this.startMs; timeMs += sampleMs) {
      this.#unit.advanceTo(timeMs);
      frames.push({
        timeMs,
        values: new Float64Array(inputs.map(({ name }) => this.#unit.read(name))),
      });
    }
    return [frames];
  }

  *instants(): Iterable<Instant> {
    this.#unit.holdLoadUntil(this.startMs + FIRST_HOLD_MS);
    for (let ageMs = this.#scanMs; ; ageMs += this.#scanMs) {
      this.#unit.advanceTo(this.startMs + ageMs);
      const lastsMs = ageMs > WARM_UP_MS ? this.#scanMs : 0;
      yield { timeMs: this.startMs + ageMs, lastsMs, note: this.#switchLeak(ageMs % LEAK.everyMs) };
    }
  }

  #switchLeak(phaseMs: number): string | undefined {
    if (phaseMs !== LEAK.fromMs && phaseMs !== LEAK.toMs) return undefined;
    const leaks = phaseMs === LEAK.fromMs;
    this.#unit.injectFault(leaks ? 'air-leak' : undefined);
    return leaks ? 'The condenser begins to leak air' : 'The air leak is mended';
  }
}
