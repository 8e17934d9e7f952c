import { type Frame, type FrameLayout, frameTimeMs } from '../asset/frame.js';
import { Column, LAB, REGIME_NAMES } from './column.js';
import type { Instant, PlantScenario } from './scenario.js';

const MINUTE_MS = 60_000;
const SEED = 1;
const HISTORY_MS = 250 * LAB.everyMs;
/** Run unpaced, so that the lags are full and the first result is near when the watching begins. */
const WARM_UP_MINUTES = 110;
const FAULTS = { lostFromMinute: 30, lostToMinute: 36, feedMinute: 60, damageMinute: 200 };

/** A propylene splitter, whose lab shows each result in a tag some hours after the sample. */
export class ColumnScenario implements PlantScenario {
  readonly startMs: number;
  readonly #layout: FrameLayout;
  readonly #column: Column;
  readonly #atLab: { dueMs: number; value: number }[] = [];
  #shownResult: number | null = null;
  #isRefluxLost = false;

  constructor(layout: FrameLayout, nowMs: number) {
    const sampledAtMs = frameTimeMs(nowMs - 2 * LAB.everyMs, LAB.everyMs);
    this.startMs = sampledAtMs - 5 * MINUTE_MS;
    this.#layout = layout;
    this.#column = new Column(SEED, this.startMs - HISTORY_MS);
  }

  readonly read = (tag: string): number | null => {
    if (tag === 'reflux' && this.#isRefluxLost) return null;
    return this.#column.readings.get(tag) ?? this.#shownResult;
  };

  /** As an export from the historian and the lab would be, each result at the time of its sample. */
  history(): Frame[][] {
    const column = this.#column;
    const frames: Frame[] = [];
    while (column.timeMs < this.startMs) {
      this.#stepMinute();
      const values = this.#layout.inputs.map(
        ({ from }) => column.readings.get(from) ?? column.sampled,
      );
      frames.push({ timeMs: column.timeMs, values: new Float64Array(values) });
    }
    return [frames];
  }

  *instants(): Iterable<Instant> {
    const column = this.#column;
    for (let minute = 1 - WARM_UP_MINUTES; ; minute++) {
      const { regime } = column;
      const notes = [this.#misbehave(minute), this.#stepMinute()];
      if (column.regime !== regime)
        notes.push(`The column changes to ${REGIME_NAMES[column.regime]}`);
      if (!Number.isNaN(column.sampled)) notes.push('A sample goes to the lab');
      const note = notes.filter(Boolean).join('. ') || undefined;
      yield { timeMs: column.timeMs, lastsMs: minute > 0 ? MINUTE_MS : 0, note };
    }
  }

  #misbehave(minute: number): string | undefined {
    this.#isRefluxLost = minute >= FAULTS.lostFromMinute && minute < FAULTS.lostToMinute;
    if (minute === FAULTS.lostFromMinute) return 'The reflux meter fails';
    if (minute === FAULTS.lostToMinute) return 'The reflux meter is back';
    if (minute === FAULTS.feedMinute) this.#column.changeFeed();
    if (minute !== FAULTS.damageMinute) return undefined;
    this.#column.damage = 0.4;
    return 'A tray is damaged. No tag shows it, so only results can correct the estimate';
  }

  #stepMinute(): string | undefined {
    const column = this.#column;
    column.stepMinute();
    const { timeMs, sampled } = column;
    if (!Number.isNaN(sampled)) this.#atLab.push({ dueMs: timeMs + LAB.delayMs, value: sampled });
    if (this.#atLab[0]?.dueMs !== timeMs) return undefined;
    this.#shownResult = this.#atLab.splice(0, 1)[0].value;
    return `The lab reports ${this.#shownResult.toFixed(3)} %`;
  }
}
