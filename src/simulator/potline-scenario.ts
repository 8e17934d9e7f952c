import { type Frame, type FrameLayout, frameTimeMs } from '../asset/frame.js';
import { type Cell, Potline } from './potline.js';
import type { Instant, PlantScenario } from './scenario.js';

const MINUTE_MS = 60_000;
const DAY_MS = 1440 * MINUTE_MS;
/** With it, no healthy cell wanders far enough for an alert while the script plays. */
const SEED = 2;
/** The line keeps its own time, so that the same things happen whenever the demo is started. */
const LINE_START_MS = 200 * DAY_MS;
/** Half a year of daily lab results, and the last days minute by minute. */
const HISTORY = { dailyFromMs: 170 * DAY_MS, fullFromMs: 3 * DAY_MS };
/** Run unpaced, so that each cell's place among its peers is known when the watching begins. */
const WARM_UP_MINUTES = 125;
const DRIFT = { fromMinute: 120, toMinute: 420, voltsPerMinute: 0.0004 };

/** By the minute after the warm-up: what happens, and how it is told. */
const SCRIPT = new Map<number, [string, (line: Potline) => void]>([
  [
    5,
    [
      'The feeder of the 7th cell blocks',
      ({ cells }) => Object.assign(cells[6].faults, { feedLost: 0.3 }),
    ],
  ],
  [25, ['The feeder is cleared', ({ cells }) => Object.assign(cells[6].faults, { feedLost: 0 })]],
  [30, ['The lab finds iron in the 3rd cell', ({ cells }) => contaminate(cells[2])]],
  [
    60,
    [
      'A rectifier trips, and the line loses 40 kA',
      (line) => Object.assign(line, { lostKiloamps: 40 }),
    ],
  ],
  [80, ['The rectifier is back', (line) => Object.assign(line, { lostKiloamps: 0 })]],
  [DRIFT.fromMinute, ['The voltage of the 12th cell begins to creep up', () => {}]],
]);

function contaminate(cell: Cell): void {
  cell.faults.extraIronPercent = 0.1;
  cell.takeSample();
}

/** A potline, with a cell for each asset, in which one thing after another goes wrong. */
export class PotlineScenario implements PlantScenario {
  readonly startMs: number;
  readonly #layouts: readonly FrameLayout[];
  readonly #line: Potline;
  readonly #readers = new Map<string, () => number>();

  constructor(layouts: readonly FrameLayout[], nowMs: number) {
    this.startMs = frameTimeMs(nowMs - WARM_UP_MINUTES * MINUTE_MS, MINUTE_MS);
    this.#layouts = layouts;
    const line = new Potline(layouts.length, SEED, LINE_START_MS - HISTORY.dailyFromMs - DAY_MS);
    this.#line = line;
    for (const [index, { inputs }] of layouts.entries()) {
      const { readings } = line.cells[index];
      for (const { from, name } of inputs) {
        this.#readers.set(from, () =>
          name === 'current' ? line.kiloamps : (readings.get(name) ?? Number.NaN),
        );
      }
    }
  }

  /** Six digits survive a float32 register, so the first scan knows history's last lab result. */
  readonly read = (tag: string): number =>
    Number((this.#readers.get(tag)?.() ?? Number.NaN).toPrecision(6));

  history(): Frame[][] {
    const frames = this.#layouts.map((): Frame[] => []);
    for (
      let agoMs = HISTORY.dailyFromMs;
      agoMs >= 0;
      agoMs -= agoMs > HISTORY.fullFromMs ? DAY_MS : MINUTE_MS
    ) {
      const timeMs = this.startMs - agoMs;
      this.#line.advanceTo(LINE_START_MS - agoMs);
      for (const [index, { inputs }] of this.#layouts.entries()) {
        const { hasNewResult } = this.#line.cells[index];
        const values = inputs.map(({ from, lab }) =>
          lab && !hasNewResult ? Number.NaN : this.read(from),
        );
        frames[index].push({ timeMs, values: new Float64Array(values) });
      }
    }
    return frames;
  }

  *instants(): Iterable<Instant> {
    for (let minute = 1 - WARM_UP_MINUTES; ; minute++) {
      const timeMs = this.startMs + (WARM_UP_MINUTES + minute) * MINUTE_MS;
      const [note, happen] = SCRIPT.get(minute) ?? [];
      happen?.(this.#line);
      if (minute > DRIFT.fromMinute && minute <= DRIFT.toMinute) {
        this.#line.cells[11].faults.extraVolts += DRIFT.voltsPerMinute;
      }
      this.#line.advanceTo(LINE_START_MS + timeMs - this.startMs);
      yield { timeMs, lastsMs: minute > 0 ? MINUTE_MS : 0, note };
    }
  }
}
