import { describe, expect, it, onTestFinished } from 'vitest';
import {
  trainingFrameCount,
  trainingHistory,
} from '../../../src/gateway/training/training-history.js';
import { History } from '../../../src/store/history.js';
import { assetFrom, testWorkspace } from '../../config/written-config.js';

const DAY_MS = 86_400_000;
const daysFrom = (year, count) =>
  Array.from({ length: count }, (_, day) => Date.UTC(year, 0, 1 + day));

/** A daemon has stored a frame at each of these times, in this order. */
async function stored(timesMs, keys = {}) {
  const asset = await assetFrom({ sample: '1d', tags: { load: null }, ...keys });
  const history = History.open(testWorkspace({ gateway: 'g' }).folder, {
    maxBytes: 1e9,
    maxAgeMs: 1e15,
  });
  onTestFinished(() => history.close());
  for (const timeMs of timesMs) history.append(asset, { timeMs, values: Float64Array.of(1) });
  history.flush();
  function used(resetAtMs) {
    const { mostFrames, frames, leftOut } = trainingHistory(history, asset, resetAtMs);
    const timesMs = [...frames()].slice(0, mostFrames).map(({ timeMs }) => timeMs);
    return { timesMs, leftOut };
  }
  return {
    asset,
    history,
    used,
    count: (resetAtMs) => trainingFrameCount(history, asset, resetAtMs),
  };
}

describe('training uses', () => {
  it('the newest span of an unbroken history', async () => {
    const days = daysFrom(2026, 100);
    const { used, count } = await stored(days, { training: { span: '30d' } });
    expect(used()).toEqual({ timesMs: days.slice(-30), leftOut: expect.stringMatching(/span/) });
    expect(count()).toBe(30);
  });

  it.each([
    ['old history, once there are frames of today', [...daysFrom(2019, 100), ...daysFrom(2027, 2)]],
    ['real history, after a clock that leapt', [...daysFrom(2027, 100), ...daysFrom(2099, 1)]],
  ])('%s', async (_, timesMs) => {
    expect((await stored(timesMs)).used()).toEqual({ timesMs, leftOut: undefined });
  });

  it('every entered result, however many there are', async () => {
    const days = daysFrom(2020, 1500);
    const { used, history, asset } = await stored([], { training: { span: '2000d' } });
    for (const sampledAtMs of days)
      history.enter({ asset: asset.name, from: 'load', sampledAtMs: sampledAtMs - 1, value: 1 });
    history.flush();
    expect(history.summary(asset)).toMatchObject({ frameCount: 1500, withoutHistory: [] });
    expect(used().timesMs).toEqual(days);
  });

  it('nothing from before a reset, and counts none of it towards training again', async () => {
    const days = daysFrom(2026, 100);
    const { used, count } = await stored(days);
    const resetAtMs = days[90] - DAY_MS / 2;
    expect(used(resetAtMs)).toEqual({
      timesMs: days.slice(90),
      leftOut: expect.stringMatching(/the reset at/),
    });
    expect(count(resetAtMs)).toBe(10);
    expect(used(days[99] + 1).timesMs).toEqual([]);
  });
});
