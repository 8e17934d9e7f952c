/** Returns a number in [0, 1). */
export type Random = () => number;

/** A generator whose whole state is one integer, so that a model can be saved in mid-stream. */
export interface RandomState {
  counter: number;
}

/** A Weyl sequence passed through the 32-bit finaliser of MurmurHash3. */
export function nextRandom(state: RandomState): number {
  state.counter = (state.counter + 0x9e3779b9) | 0;
  let bits = state.counter;
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

export function seededRandom(seed: number): Random {
  const state: RandomState = { counter: seed | 0 };
  return () => nextRandom(state);
}

/** One draw from the standard normal distribution (Box and Muller). */
export function gaussian(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}
