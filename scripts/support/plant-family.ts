// A family of simulated plants whose true response to each lever is known. Each seed is another plant.
import { gaussian, type Random, seededRandom } from '../../src/numerics/random.js';

export interface Situation {
  /** Both run from about -1 to 1. */
  readonly load: number;
  readonly weather: number;
  /** 0 or 1: a second mill, or the heating season. */
  readonly mode: number;
  /** Unmeasured: the weather as a cooling pond feels it, hours late, and the fuel's quality. */
  readonly pond: number;
  readonly fuel: number;
}

export const MIDDLING: Situation = { load: 0, weather: 0, mode: 0, pond: 0, fuel: 0 };

export interface PlantKind {
  /** The levers do nothing. */
  readonly idle?: boolean;
  /** Shapes that were not used while the method was made. */
  readonly unseen?: boolean;
}

export interface PlantLever {
  readonly tag: string;
  /** A setting of 1 is about one standard deviation of operators' habits, and `scale` of the tag. */
  readonly centre: number;
  readonly scale: number;
  readonly usual: (situation: Situation) => number;
  /** What operators add to their setting, to no purpose. */
  readonly reaction: (situation: Situation) => number;
  /** The cost of a setting, counted from the usual one. */
  readonly cost: (setting: number, situation: Situation) => number;
  readonly crewHabits: readonly number[];
  readonly sensorNoise: number;
}

export interface Plant {
  readonly levers: readonly PlantLever[];
  readonly sign: 1 | -1;
  readonly hasMode: boolean;
  readonly baseline: (situation: Situation) => number;
  readonly cost: (settings: readonly number[], situation: Situation) => number;
  /** A tag that the levers move, and that must stay at or under 50. */
  readonly nox?: (settings: readonly number[], situation: Situation) => number;
  /** The least setting allowed for the first lever is `floor.at + floor.slope * load`. */
  readonly floor?: { readonly at: number; readonly slope: number };
  /** Standard deviations of how settings differ between shifts, and wander within them. */
  readonly habits: {
    readonly shift: number;
    readonly wander: number;
    readonly wanderHours: number;
  };
  readonly noise: {
    readonly white: number;
    readonly slow: number;
    readonly slowHours: number;
    readonly fuel: number;
  };
  readonly answerMinutes: number;
}

type Shape = (offset: number) => number;

const SHAPES: readonly Shape[] = [
  (x) => x * x,
  (x) => x * x,
  (x) => (x < 0 ? 2.5 : 0.5) * x * x,
  (x) => 2 * (Math.exp(-0.8 * x) + 0.8 * x - 1),
  (x) => 1.5 * x,
  (x) => 2.5 * Math.tanh(x / 1.5),
];
const UNSEEN_SHAPES: readonly Shape[] = [
  (x) => 1.8 * Math.abs(x),
  (x) => 4 * (1 - Math.exp((-x * x) / 2.5)),
  (x) => 2 * Math.max(0, Math.abs(x) - 0.5) ** 1.5,
  (x) => 2 * Math.log1p(Math.exp(1.5 * x)),
  (x) => 0.6 * x + 3 * Math.log1p(Math.exp(-3 * (x + 1))),
  (x) => 3 * Math.sqrt(1 + x * x),
];

function leverOf(
  at: number,
  acts: boolean,
  kind: PlantKind,
  crews: number,
  habit: number,
  random: Random,
): PlantLever {
  const between = (low: number, high: number): number => low + (high - low) * random();
  const sometimes = (chance: number, size: number): number =>
    random() < chance ? size * between(-1, 1) : 0;
  const shapes = kind.unseen ? UNSEEN_SHAPES : SHAPES;
  const shape = shapes[Math.floor(random() * shapes.length)];
  const weight = acts ? between(0.15, 1) : 0;
  const facing = random() < 0.5 ? 1 : -1;
  const follows = kind.idle ? 0.8 : 0.45;
  const [withLoad, withWeather, bend, jump] = [
    sometimes(follows, 4),
    sometimes(follows, 2),
    sometimes(follows / 2, 2),
    sometimes(kind.idle ? 0.3 : 0.05, 2),
  ];
  const [withPond, withFuel] = [sometimes(follows / 2, 2), sometimes(follows / 3, 0.8)];
  // Some levers are almost wholly in a controller's hands.
  const tightness = random() < follows / 3 ? 5 : 1;
  const usual = ({ load, weather }: Situation): number =>
    tightness * (withLoad * load + withWeather * Math.tanh(1.5 * weather) + bend * load * load) +
    (load > 0.2 ? jump : 0);
  // Operators may move a lever with the load although its best value stays put.
  const needless = sometimes(0.3, 1);
  const best = {
    at: between(-1.1, 1.1),
    load: sometimes(0.7, 0.9),
    weather: sometimes(0.3, 0.4),
    mode: sometimes(0.5, 0.6),
    bend: sometimes(0.3, 0.5),
  };
  const steeper = sometimes(0.4, 0.4);
  const raw = Array.from({ length: crews }, () => gaussian(random));
  const middle = raw.reduce((sum, value) => sum + value) / crews;
  const spread = Math.hypot(...raw.map((value) => value - middle)) / Math.sqrt(crews);
  return {
    tag: `lever${at + 1}`,
    centre: between(20, 500),
    scale: between(0.3, 4),
    usual,
    reaction: ({ load, pond, fuel }) => withPond * pond + withFuel * fuel + needless * load,
    cost: (setting, { load, weather, mode }) => {
      const optimum =
        best.at +
        best.load * load +
        best.weather * weather +
        best.mode * mode +
        best.bend * (load * load - 0.3);
      return weight * (1 + steeper * load) * shape(facing * (setting - optimum));
    },
    crewHabits: raw.map((value) => (habit * (value - middle)) / spread),
    sensorNoise: between(0.02, 0.25),
  };
}

export function plantOf(seed: number, kind: PlantKind = {}): Plant {
  const random = seededRandom(Math.imul(seed, 2_654_435_761));
  const between = (low: number, high: number): number => low + (high - low) * random();
  const count = 1 + (seed % 8);
  const crews = 3 + Math.floor(3 * random());
  const habit = between(0.3, 0.96);
  const noisiness = random() < 0.3 ? 2.5 : 1;
  const shiftShare = between(0.1, 0.9);
  const acting = Array.from(
    { length: count },
    (_, at) => !kind.idle && (at === 0 || random() < 0.75),
  );
  const levers = acting.map((acts, at) => leverOf(at, acts, kind, crews, habit, random));
  const pairs = levers.flatMap((_, a) =>
    levers
      .slice(0, a)
      .flatMap((_, b) =>
        acting[a] && acting[b] && random() < 1 / count
          ? [{ a, b, weight: between(-0.35, 0.35) }]
          : [],
      ),
  );
  const [curve, valves, mill, warmth, both] = [
    between(5, 25),
    between(0, 1.5),
    random() < 0.3 ? 2 : 0,
    between(1, 6),
    between(0, 2),
  ];
  const hasMode = random() < 0.25;
  const limit = kind.idle ? 1 : random();
  const slopeAtUsual = (lever: PlantLever): number =>
    lever.cost(0.1, MIDDLING) - lever.cost(-0.1, MIDDLING);
  // NOx rises the way that the first two levers save.
  const noxSlopes = levers
    .slice(0, 2)
    .map((lever) => -Math.sign(slopeAtUsual(lever)) * between(1.5, 4));
  const noxLevel = between(44, 47);
  return {
    levers,
    sign: random() < 0.25 ? -1 : 1,
    hasMode,
    baseline: ({ load, weather, mode, pond }) =>
      warmth * pond +
      curve * Math.exp(-load) +
      valves * Math.sin(7 * load) +
      (load > 0.2 ? mill : 0) +
      warmth * (weather + 0.3 * weather ** 2) +
      both * load * weather +
      3 * mode,
    cost: (settings, situation) =>
      levers.reduce((sum, lever, at) => sum + lever.cost(settings[at], situation), 0) +
      pairs.reduce((sum, { a, b, weight }) => sum + weight * settings[a] * settings[b], 0),
    nox:
      limit < 0.2
        ? (settings, { load }) =>
            noxSlopes.reduce((sum, slope, at) => sum + slope * settings[at], noxLevel + 2 * load)
        : undefined,
    floor:
      limit >= 0.2 && limit < 0.35
        ? { at: between(-1, -0.3), slope: between(-0.4, 0.4) }
        : undefined,
    habits: {
      shift: Math.sqrt((1 - habit ** 2) * shiftShare),
      wander: Math.sqrt((1 - habit ** 2) * (1 - shiftShare)),
      wanderHours: between(1, 12),
    },
    noise: {
      white: noisiness * between(0.5, 4),
      slow: noisiness * between(0.2, 1.5),
      slowHours: between(0.5, 10),
      fuel: between(0.5, 4),
    },
    answerMinutes: random() < 0.3 ? between(3, 20) : 0,
  };
}
