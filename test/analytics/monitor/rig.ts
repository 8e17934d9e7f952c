// A small plant and a harness for running monitors over it.
import { Monitor } from '../../../src/analytics/monitor/monitor.js';
import { trainMonitor } from '../../../src/analytics/monitor/train.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';

export const MINUTE = 60_000;
export const DAY = 1440;
export const TAGS = ['load', 'coal', 'o2', 'flue', 'voltage', 'vibration'];

/** Returns a function that gives the next frame. Load steps every four hours unless it is given. */
export function plant(seed, loads = [120, 160, 200, 240, 280]) {
  const random = seededRandom(seed);
  const noise = (size) => size * gaussian(random);
  let minute = 0;
  let load = loads[0];
  return (heldLoad?) => {
    const target = heldLoad ?? loads[(3 * Math.floor(minute++ / 240)) % loads.length];
    load += Math.max(-4, Math.min(4, target - load));
    const o2 = 2 + 400 / load + noise(0.1);
    return {
      load: load + noise(0.5),
      coal: 10 + 0.3 * load + noise(0.3),
      o2,
      flue: 90 + 0.15 * load + 4 * o2 + noise(0.5),
      voltage: 4.2 + noise(0.02),
      vibration: 45 + noise(1),
    };
  };
}

export const frames = (count, next) => Array.from({ length: count }, (_, at) => next(at));
export const plus = (frame, changes) => ({
  ...frame,
  ...Object.fromEntries(Object.entries(changes).map(([tag, by]) => [tag, frame[tag] + by])),
});
export const shareOf = (verdicts, status) =>
  verdicts.filter((verdict) => verdict.status === status).length / verdicts.length;

export function train(
  settings,
  rows,
  { stepMs = MINUTE, usable = rows.map(() => 1), seed = 1 } = {},
) {
  const columns = new Map(
    Object.keys(rows[0]).map((tag) => [tag, Float64Array.from(rows, (row) => row[tag])]),
  );
  const table = { timesMs: Float64Array.from(rows, (_, at) => at * stepMs), columns };
  const history = { table, usable: Uint8Array.from(usable), sampleMs: MINUTE };
  return trainMonitor({ bands: [], ...settings }, history, seed, () => {});
}

/** Feeds frames, written as objects, to a monitor. A lab tag is fresh when its value changes. */
export class Run {
  slots: string[] = [];
  timeMs = 0;
  last = {};

  constructor(settings, state, { stepMs = MINUTE, ...context } = {}) {
    const slotOf = (tag) =>
      this.slots.includes(tag) ? this.slots.indexOf(tag) : this.slots.push(tag) - 1;
    this.stepMs = stepMs;
    this.build = (from) =>
      new Monitor({ bands: [], ...settings }, from, { slotOf, sampleMs: MINUTE, ...context });
    this.monitor = this.build(state);
  }

  step(frame, notes = {}) {
    const values = Float64Array.from(this.slots, (tag) => frame[tag] ?? Number.NaN);
    const fresh = Uint8Array.from(this.slots, (tag) => (frame[tag] === this.last[tag] ? 0 : 1));
    this.last = frame;
    this.timeMs += this.stepMs;
    return this.monitor.step(this.timeMs, values, { fresh, ...notes });
  }

  over(count, next, notes?) {
    return frames(count, (at) => this.step(next(at), notes));
  }

  restart() {
    this.monitor = this.build(JSON.parse(JSON.stringify(this.monitor.save())));
  }
}
