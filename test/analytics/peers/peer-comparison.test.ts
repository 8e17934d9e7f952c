import { describe, expect, it } from 'vitest';
import { PeerComparison } from '../../../src/analytics/peers/peer-comparison.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';

/** Members that stand far apart, under one large swing. `valueAt` adds to that. */
function compare(memberCount, frames, valueAt, seed = 1) {
  const random = seededRandom(seed);
  let peers = new PeerComparison(1);
  const largest = Array(memberCount).fill(0);
  for (let frame = 0; frame < frames; frame++) {
    const readings = largest.map((_, member) => ({
      member: `m${member}`,
      values: Float64Array.of(100 * member + valueAt(frame, member, () => gaussian(random))),
    }));
    peers.step(readings);
    if (frame % 500 === 0) peers = new PeerComparison(1, JSON.parse(JSON.stringify(peers.save())));
    readings.forEach((reading, member) => {
      largest[member] = Math.max(largest[member], peers.largestDeparture(reading)?.deviations ?? 0);
    });
  }
  return largest;
}

describe('comparing peers', () => {
  it.each([8, 40])('of %i, only the member that creeps away stands apart', (memberCount) => {
    const creep = (frame, member) => (member === 3 ? 0.002 * frame : 0);
    const largest = compare(
      memberCount,
      3000,
      (frame, member, noise) => 50 * Math.sin(frame / 90) + noise() + creep(frame, member),
    );
    expect(largest.flatMap((deviations, member) => (deviations > 6 ? member : []))).toEqual([3]);
  });

  it('is not upset when half the members drop out', () => {
    const largest = compare(20, 600, (frame, member, noise) =>
      frame > 300 && member < 10 ? NaN : noise(),
    );
    expect(Math.max(...largest)).toBeGreaterThan(1);
    expect(Math.max(...largest)).toBeLessThan(6);
  });

  it('counts a held value once, so that a new lab result is no drift', () => {
    const held = [];
    const largest = compare(20, 20_000, (frame, member, noise) => {
      if (frame === 0 || (frame + 7 * member) % 150 === 0) held[member] = noise();
      return held[member];
    });
    expect(Math.max(...largest)).toBeGreaterThan(1);
    expect(Math.max(...largest)).toBeLessThan(6);
  });

  it('says nothing of fewer than five', () => {
    expect(compare(4, 500, (frame, member, noise) => noise() + (member ? 0 : frame))).toEqual([
      0, 0, 0, 0,
    ]);
  });
});
