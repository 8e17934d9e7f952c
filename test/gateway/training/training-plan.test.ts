import { describe, expect, it } from 'vitest';
import { TrainingPlan } from '../../../src/gateway/training/training-plan.js';
import { assetFrom } from '../../config/written-config.js';
import { boilerAsset } from '../../daemon/small-boiler.js';

const DAY_MS = 86_400_000;
const model = (automatic) => ({
  trainedAtMs: 0,
  fromMs: 0,
  toMs: DAY_MS,
  frameCount: 1000,
  automatic,
});

/** For each moment in turn, the order's parts, or undefined where nothing is trained. */
async function orders(moments, keys = {}) {
  const plan = new TrainingPlan(await assetFrom(boilerAsset(keys)));
  return moments.map(
    ({ benchmark, ...moment }) =>
      plan.next({
        nowMs: 0,
        liveFrames: 0,
        learningMonitors: [],
        retrained: [{ part: 'benchmark', newest: benchmark }],
        ...moment,
      })?.parts,
  );
}

describe('the daemon trains by itself', () => {
  it('with no model, each time that history has grown by a quarter', async () => {
    const moments = [10, 100, 110, 125].map((storedFrames) => ({ storedFrames }));
    expect(await orders(moments)).toEqual([undefined, ['benchmark'], undefined, ['benchmark']]);
  });

  it("when its own model is outgrown, but not an engineer's", async () => {
    const moments = [false, true].map((automatic) => ({
      storedFrames: 2000,
      benchmark: model(automatic),
    }));
    expect(await orders(moments)).toEqual([undefined, ['benchmark']]);
  });

  it('on the schedule, unless that is off', async () => {
    const moments = [6, 7].map((days) => ({
      nowMs: days * DAY_MS,
      storedFrames: 1100,
      benchmark: model(false),
    }));
    expect(await orders(moments)).toEqual([undefined, ['benchmark']]);
    expect(await orders(moments, { training: { every: false } })).toEqual([undefined, undefined]);
  });

  it('a monitor that is warming up, only on frames that it has not seen', async () => {
    const common = {
      benchmark: model(false),
      learningMonitors: ['monitors/process'],
      liveFrames: 90,
    };
    const moments = [90, 900, 900].map((storedFrames) => ({ ...common, storedFrames }));
    expect(await orders(moments)).toEqual([undefined, ['monitors/process'], undefined]);
  });
});
