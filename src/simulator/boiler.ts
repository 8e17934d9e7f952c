// A tangentially fired furnace that burns a blend of coals. It slags when the flame is hot for the
// ash, the ash is fluxed by iron and lime, and the fireball sweeps the walls.
import { gaussian, type Random, seededRandom } from '../numerics/random.js';
import { clamp, dot, sum } from '../numerics/summary-statistics.js';

export type SlagGrade = 'slight' | 'medium' | 'severe';

const OXIDES = ['sio2', 'al2o3', 'tio2', 'fe2o3', 'cao', 'mgo', 'na2o', 'k2o'] as const;

/** Each fuel's ash, in per cent of `OXIDES`. */
const FUELS = {
  refractory: [53, 33, 1.3, 4.5, 2.5, 0.8, 0.3, 0.8],
  ironRich: [43, 21, 1, 21, 5, 1.2, 0.5, 1.4],
  limeRich: [38, 15, 0.8, 9, 23, 3.5, 1.6, 0.9],
  straw: [42, 2, 0.1, 1.5, 11, 3.5, 2, 29],
} as const;

/** Parts of the ash that come from each fuel. */
export type Blend = Partial<Record<keyof typeof FUELS, number>>;

export interface Firing {
  readonly loadMw: number;
  /** From 0 to 1: how far the secondary air swells the fireball. */
  readonly swirl: number;
}

const RATED_MW = 330;
const EQUIVALENT_WIDTH_M = 13.1;
/** The severity at which slagging becomes medium, and severe. */
const GRADE_LIMITS = [-0.6, 0.9];
/** What the indices do not show, and an inspector's eye. */
const INSPECTION_NOISE = 0.25;

export class Boiler {
  readonly readings = new Map<string, number>();
  readonly #random: Random;
  #ash = { softeningCelsius: Number.NaN, baseToAcid: Number.NaN };
  #severity = Number.NaN;

  constructor(seed: number) {
    this.#random = seededRandom(seed);
  }

  /** Fills the bunkers, and has the lab analyse the ash. */
  bunker(blend: Blend): void {
    const shares = Object.keys(FUELS).map((fuel) => blend[fuel as keyof Blend] ?? 0);
    const oxides = OXIDES.map((_, at) => {
      const mixed =
        dot(
          shares,
          Object.values(FUELS).map((ash) => ash[at]),
        ) / sum(shares);
      return mixed * (1 + this.#noise(0.05));
    });
    const baseToAcid = sum(oxides.slice(3)) / sum(oxides.slice(0, 3));
    // Bases flux the ash until a eutectic, past which it grows refractory again.
    const softeningCelsius = 1150 + 750 * (Math.min(baseToAcid, 1) - 0.8) ** 2 + this.#noise(20);
    this.#ash = { softeningCelsius, baseToAcid };
    this.readings.set('softening_temp', softeningCelsius + this.#noise(10));
    for (const [at, oxide] of OXIDES.entries()) {
      this.readings.set(oxide, oxides[at] * (1 + this.#noise(0.01)));
    }
  }

  fire({ loadMw, swirl }: Firing): void {
    const gasCelsius = 1130 + (370 * loadMw) / RATED_MW;
    const circleRatio = 0.42 + 0.22 * swirl;
    const { softeningCelsius, baseToAcid } = this.#ash;
    const stickiness = (gasCelsius - softeningCelsius - 110) / 130;
    // A wide fireball does harm only with ash that sticks.
    const sweep = 9 * (circleRatio - 0.53) * clamp(1 + stickiness, 0, 1.5);
    this.#severity = stickiness + 1.5 * (baseToAcid - 0.35) + sweep;
    this.readings
      .set('load', loadMw + this.#noise(1))
      .set('gas_temp', gasCelsius + this.#noise(4))
      .set('circle', circleRatio * EQUIVALENT_WIDTH_M + this.#noise(0.04));
  }

  inspect(): SlagGrade {
    const seen = this.#severity + this.#noise(INSPECTION_NOISE);
    if (seen < GRADE_LIMITS[0]) return 'slight';
    return seen < GRADE_LIMITS[1] ? 'medium' : 'severe';
  }

  #noise(stdDev: number): number {
    return stdDev * gaussian(this.#random);
  }
}
