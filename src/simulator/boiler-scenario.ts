import { type Frame, type FrameLayout, frameTimeMs } from '../asset/frame.js';
import { seededRandom } from '../numerics/random.js';
import { type Blend, Boiler, type Firing } from './boiler.js';
import type { Instant, PlantScenario } from './scenario.js';

const HOUR_MS = 3_600_000;
const SEED = 1;
/** An ash analysis each day, and an inspection each shift of twelve hours. */
const HISTORY_HOURS = 180 * 24;
const GRADE_TAG = 'slag_grade';

interface Act {
  readonly note: string;
  readonly blend?: Blend;
  readonly firing?: Firing;
  readonly losesGasTemperature?: boolean;
}

/** By the hour. It starts again after the last. */
const SCRIPT: readonly (readonly [hour: number, Act])[] = [
  [
    0,
    {
      note: 'The boiler burns a refractory coal',
      blend: { refractory: 9, ironRich: 1 },
      firing: { loadMw: 250, swirl: 0.4 },
    },
  ],
  [1, { note: 'The lab reports an ash rich in iron', blend: { refractory: 1, ironRich: 3 } }],
  [2, { note: 'Load rises, and the fireball swells', firing: { loadMw: 325, swirl: 0.9 } }],
  [3, { note: 'The furnace pyrometer fails', losesGasTemperature: true }],
  [
    4,
    {
      note: 'The pyrometer is back, and the crew tightens the fireball at lower load',
      firing: { loadMw: 260, swirl: 0.1 },
    },
  ],
  [5, { note: 'Straw is fired, for the first time', blend: { ironRich: 1, straw: 3 } }],
];
const SCRIPT_HOURS = 7;

/** A boiler whose coal and firing change, for better and for worse. */
export class BoilerScenario implements PlantScenario {
  readonly startMs: number;
  readonly #layout: FrameLayout;
  readonly #boiler = new Boiler(SEED);
  #act?: Act;

  constructor(layout: FrameLayout, nowMs: number) {
    this.#layout = layout;
    this.startMs = frameTimeMs(nowMs, layout.sampleMs);
  }

  readonly read = (tag: string): number | null =>
    tag === 'gas_temp' && this.#act?.losesGasTemperature
      ? null
      : (this.#boiler.readings.get(tag) ?? null);

  history(): Frame[][] {
    const random = seededRandom(SEED + 1);
    const { inputs } = this.#layout;
    const gradeSlot = inputs.findIndex(({ name }) => name === GRADE_TAG);
    const frames = Array.from({ length: HISTORY_HOURS }, (_, hour): Frame => {
      const isAnalysed = hour % 24 === 0;
      if (isAnalysed) {
        this.#boiler.bunker({
          refractory: 2 * random() ** 2,
          ironRich: random() ** 2,
          limeRich: random() ** 3,
        });
      }
      this.#boiler.fire({ loadMw: 180 + 150 * random(), swirl: random() });
      const values = inputs.map(
        ({ from, lab }) => (lab && !isAnalysed ? null : this.read(from)) ?? Number.NaN,
      );
      return {
        timeMs: this.startMs - (HISTORY_HOURS - hour) * HOUR_MS,
        values: new Float64Array(values),
        texts: hour % 12 === 6 ? new Map([[gradeSlot, this.#boiler.inspect()]]) : undefined,
      };
    });
    return [frames];
  }

  *instants(): Iterable<Instant> {
    const { sampleMs } = this.#layout;
    let firing: Firing = { loadMw: 0, swirl: 0 };
    for (let elapsedMs = 0; ; elapsedMs += sampleMs) {
      const act = SCRIPT.findLast(([hour]) => hour <= (elapsedMs / HOUR_MS) % SCRIPT_HOURS)?.[1];
      const begun = act === this.#act ? undefined : act;
      this.#act = act;
      if (begun?.blend) this.#boiler.bunker(begun.blend);
      firing = begun?.firing ?? firing;
      this.#boiler.fire(firing);
      yield { timeMs: this.startMs + elapsedMs + sampleMs, lastsMs: sampleMs, note: begun?.note };
    }
  }
}
