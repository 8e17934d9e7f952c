// A steam unit of 100 Modbus tags with every analytic on, trained on its own history.
// It lives one minute for each frame, so that a short run meets changes of load too.
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { STEAM_UNIT_TAGS, SteamUnit } from '../../src/simulator/steam-unit.js';
import { type Device, startDevice } from './noisy-device.js';
import { STEAM_ASSET } from './steam-history.js';
import type { Workspace } from './trimtab.js';

const MAIN_TAGS = STEAM_UNIT_TAGS.map(({ name }) => name);
const OTHER_TAGS = Array.from({ length: 100 - MAIN_TAGS.length }, (_, tag) => `other${tag}`);
const TAGS = [...MAIN_TAGS, ...OTHER_TAGS];
const HISTORY_FRAMES = 20_000;
const START_MS = Date.UTC(2023, 0, 1);

export class FullAsset {
  /** When the device last served the final tag of a scan. */
  readonly repliedAtMs: number[] = [];
  readonly #sampleMs: number;
  readonly #unit = new SteamUnit(7, START_MS);
  readonly #random = seededRandom(2);
  #minutes = 0;

  constructor(sampleMs: number) {
    this.#sampleMs = sampleMs;
  }

  get settings(): object {
    return {
      ...STEAM_ASSET,
      sample: `${this.#sampleMs}ms`,
      steady: { window: `${10 * this.#sampleMs}ms` },
      benchmark: { ...STEAM_ASSET.benchmark, conditions: { load: 10 }, release: 'auto' },
      monitors: { process: { tags: TAGS } },
    };
  }

  /** The history ends now. */
  writeHistory(workspace: Workspace): string {
    const endMs = Math.floor(Date.now() / this.#sampleMs) * this.#sampleMs;
    const lines = Array.from({ length: HISTORY_FRAMES }, (_, frame) => {
      const time = new Date(endMs - (HISTORY_FRAMES - frame) * this.#sampleMs).toISOString();
      return `${time},${this.#nextFrame().map((value) => value.toFixed(3))}\n`;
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

  /** Each other tag follows two of the main ones, with noise. */
  #nextFrame(): number[] {
    this.#unit.advanceTo(START_MS + 60_000 * ++this.#minutes);
    const main = MAIN_TAGS.map((tag) => this.#unit.read(tag));
    const others = OTHER_TAGS.map(
      (_, tag) =>
        (main[tag % main.length] + main[tag % 7] / 2) * (1 + gaussian(this.#random) / 300),
    );
    return [...main, ...others];
  }
}
