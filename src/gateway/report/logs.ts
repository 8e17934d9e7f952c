// Keeps what a report needs of each frame's messages.
import type { Advice, Guidance } from '../../analytics/benchmark/guidance.js';
import type { Verdict } from '../../analytics/monitor/verdict.js';
import type { MonitorEpisode, ShownGuidance, ShownLever } from '../../web/report/study.js';

/** Unfamiliar frames this many steps apart, or fewer, are one episode. */
const EPISODE_GAP_FRAMES = 10;

interface LeverTotals {
  worth: number;
  readonly steps: Map<number, { frames: number; target: number; low: number; high: number }>;
}

export class GuidanceLog {
  readonly #conditionTag: string;
  readonly #benchmark: Float64Array;
  readonly #saving: Float64Array;
  readonly #totals = { frames: 0, expected: 0, low: 0, high: 0, perHour: 0, pricedFrames: 0 };
  readonly #levers = new Map<string, LeverTotals>();

  constructor(rowCount: number, conditionTag: string) {
    this.#conditionTag = conditionTag;
    this.#benchmark = new Float64Array(rowCount).fill(Number.NaN);
    this.#saving = this.#benchmark.slice();
  }

  add(row: number, guidance: Guidance): void {
    if (guidance.status === 'none') return;
    this.#benchmark[row] = guidance.objective.benchmark;
    if (guidance.status === 'advice') this.#addAdvice(row, guidance);
  }

  get shown(): ShownGuidance {
    const { frames, expected, low, high, perHour, pricedFrames } = this.#totals;
    const levers = [...this.#levers].map(([tag, { worth, steps }]): [string, ShownLever] => {
      const targets = [...steps].map(([at, total]) => ({
        at,
        target: total.target / total.frames,
        low: total.low / total.frames,
        high: total.high / total.frames,
      }));
      return [tag, { worth: worth / frames, targets: targets.sort((a, b) => a.at - b.at) }];
    });
    return {
      benchmark: this.#benchmark,
      saving: this.#saving,
      meanSaving: {
        frames,
        expected: expected / frames,
        low: low / frames,
        high: high / frames,
        perHour: pricedFrames > 0 ? perHour / pricedFrames : undefined,
      },
      levers: new Map(levers),
    };
  }

  #addAdvice(row: number, { condition, levers, saving }: Advice): void {
    const totals = this.#totals;
    this.#saving[row] = saving.expected;
    totals.frames++;
    totals.expected += saving.expected;
    totals.low += saving.low;
    totals.high += saving.high;
    totals.perHour += saving.perHour?.expected ?? 0;
    totals.pricedFrames += saving.perHour ? 1 : 0;
    const [from, to] = condition[this.#conditionTag];
    for (const [tag, { share, target, low, high, goal = target }] of Object.entries(levers)) {
      const lever = this.#levers.get(tag) ?? { worth: 0, steps: new Map() };
      const step = lever.steps.get((from + to) / 2) ?? { frames: 0, target: 0, low: 0, high: 0 };
      lever.worth += share * saving.expected;
      step.frames++;
      step.target += goal;
      step.low += low + goal - target;
      step.high += high + goal - target;
      this.#levers.set(tag, lever);
      lever.steps.set((from + to) / 2, step);
    }
  }
}

export class VerdictLog {
  readonly scores: Float64Array;
  readonly episodes: MonitorEpisode[] = [];
  readonly #timesMs: Float64Array;
  readonly #sampleMs: number;

  constructor(timesMs: Float64Array, sampleMs: number) {
    this.scores = new Float64Array(timesMs.length).fill(Number.NaN);
    this.#timesMs = timesMs;
    this.#sampleMs = sampleMs;
  }

  add(row: number, { status, score, contributors }: Verdict): void {
    this.scores[row] = score ?? Number.NaN;
    if (status !== 'anomalous' && status !== 'novel') return;
    let episode = this.episodes.at(-1);
    const sinceMs = this.#timesMs[row] - this.#timesMs[episode?.toRow ?? 0];
    if (episode?.status !== status || sinceMs > EPISODE_GAP_FRAMES * this.#sampleMs) {
      episode = { status, fromRow: row, toRow: row, frames: 0, peak: 0, contributors };
      this.episodes.push(episode);
    }
    episode.toRow = row;
    episode.frames++;
    if (score !== null && score > episode.peak)
      Object.assign(episode, { peak: score, contributors });
  }
}
