// A steam unit of 100 Modbus tags with every analytic on, trained on its own history.
// It lives one minute for each frame, so that a short run meets changes of load too.
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { STEAM_UNIT_TAGS, SteamUnit } from '../../src/simulator/steam-unit.js';
import { type Device, startDevice } from './noisy-device.js';
import { STEAM_ASSET } from './steam-history.js';
import type { Workspace } from './trimtab.js';

const MAIN_TAGS = STEAM_UNIT_TAGS.map(({ name }) => name);
const LAB_TAGS = ['lab_ash', 'lab_grade'];
const OTHER_TAGS = Array.from(
  { length: 100 - MAIN_TAGS.length - LAB_TAGS.length },
  (_, tag) => `other${tag}`,
);
const MEASURED_TAGS = [...MAIN_TAGS, ...OTHER_TAGS];
const TAGS = [...MEASURED_TAGS, ...LAB_TAGS];
const FRAMES_PER_LAB_RESULT = 40;
const HISTORY_FRAMES = 20_000;
const START_MS = Date.UTC(2023, 0, 1);

export class FullAsset {
  /** When the device last served the final tag of a scan. */
  readonly repliedAtMs: number[] = [];
  readonly #sampleMs: number;
  readonly #unit = new SteamUnit(7, START_MS);
  readonly #random = seededRandom(2);
  #minutes = 0;
  #labResults: number[] = [];

  constructor(sampleMs: number) {
    this.#sampleMs = sampleMs;
  }

  get settings(): object {
    return {
      ...STEAM_ASSET,
      sample: `${this.#sampleMs}ms`,
      steady: { window: `${10 * this.#sampleMs}ms` },
      benchmark: { ...STEAM_ASSET.benchmark, conditions: { load: 10 }, release: 'auto' },
      monitors: { process: { tags: MEASURED_TAGS } },
      tags: { ...STEAM_ASSET.tags, lab_ash: { lab: true }, lab_grade: { lab: true } },
      softSensors: { ash: { target: 'lab_ash', inputs: MAIN_TAGS } },
      classifiers: { grade: { target: 'lab_grade', inputs: MAIN_TAGS } },
    };
  }

  /** The history ends now. */
  writeHistory(workspace: Workspace): string {
    const endMs = Math.floor(Date.now() / this.#sampleMs) * this.#sampleMs;
    const lines = Array.from({ length: HISTORY_FRAMES }, (_, frame) => {
      const time = new Date(endMs - (HISTORY_FRAMES - frame) * this.#sampleMs).toISOString();
      const cells = this.#nextFrame().map((value) => value.toFixed(3));
      if (!this.#isLabDue) cells.fill('', MEASURED_TAGS.length);
      return `${time},${cells}\n`;
    });
    return workspace.write('history.csv', `time,${TAGS}\n${lines.join('')}`);
  }

  serve(): Promise<Device> {
    let frame: number[] = [];
    return startDevice('modbus', TAGS, (name) => {
      const tag = TAGS.indexOf(name);
      if (tag === 0) frame = this.#nextFrame();
      if (tag === TAGS.length - 1)
        this.repliedAtMs.push(performance.timeOrigin + performance.now());
      return frame[tag];
    });
  }

  get #isLabDue(): boolean {
    return this.#minutes % FRAMES_PER_LAB_RESULT === 1;
  }

  /** Each other tag follows two of the main ones, with noise. */
  #nextFrame(): number[] {
    this.#unit.advanceTo(START_MS + 60_000 * ++this.#minutes);
    const main = MAIN_TAGS.map((tag) => this.#unit.read(tag));
    const others = OTHER_TAGS.map(
      (_, tag) =>
        (main[tag % main.length] + main[tag % 7] / 2) * (1 + gaussian(this.#random) / 300),
    );
    if (this.#isLabDue) {
      const [load, o2] = [this.#unit.read('load'), this.#unit.read('o2')];
      const ash = load / 50 - o2 + 10 + gaussian(this.#random) / 10;
      this.#labResults = [ash, Math.min(3, Math.floor(load / 70) - 1)];
    }
    return [...main, ...others, ...this.#labResults];
  }
}
