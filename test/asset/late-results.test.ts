import { describe, expect, it } from 'vitest';
import { EstimateLog } from '../../src/analytics/estimate-log.js';
import { FrameDeriver } from '../../src/asset/frame-deriver.js';
import { AssetPipeline } from '../../src/asset/pipeline.js';
import { trainAsset } from '../../src/asset/train-asset.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { assetFrom } from '../config/written-config.js';
import { rawFrame } from './raw-frame.js';

const [MINUTE, DAY] = [60_000, 86_400_000];
const TODAY = 200 * DAY;

/** A cell whose monitor knows 200 daily samples. It restarts after every frame. */
async function cell({ hasModel = true } = {}) {
  const asset = await assetFrom({
    tags: { fe: { lab: true }, si: { lab: true } },
    monitors: { quality: { tags: ['fe', 'si'] } },
  });
  const random = seededRandom(1);
  const frames = Array.from({ length: 200 }, (_, day) =>
    rawFrame(asset, day * DAY, {
      fe: 0.2 + 0.01 * gaussian(random),
      si: 0.05 + 0.004 * gaussian(random),
    }),
  );
  const history = { mostFrames: frames.length, frames: () => frames };
  const trained = trainAsset(asset, history, { seed: 1, onProgress() {} }).models;
  const models = new Map(
    [...trained].map(([part, body]) => [part, { version: 1, body, released: true }]),
  );
  let [inUse, minute] = [hasModel ? models : new Map(), 0];
  let pipeline = new AssetPipeline(asset, inUse);
  /** Enters results, and gives the verdict and the events of the next frame. */
  function enter(values, sampledAtMs = TODAY) {
    for (const [tag, value] of Object.entries(values))
      pipeline.labResults.add({ tag, value, sampledAtMs });
    const { displays, events } = pipeline.step(rawFrame(asset, TODAY + ++minute * MINUTE, {}));
    pipeline = new AssetPipeline(asset, inUse, JSON.parse(JSON.stringify(pipeline.save())));
    const { shown } = displays.find(({ subtopic }) => subtopic === 'monitors/quality');
    return { ...shown, events: events.map(({ kind }) => kind) };
  }
  function takeModel() {
    inUse = models;
    pipeline.useModels(models);
  }
  return { enter, takeModel };
}

describe('a monitor over lab tags', () => {
  it('keeps no trace of a slip once it is corrected', async () => {
    const [slipped, sound] = [await cell(), await cell()];
    expect(slipped.enter({ fe: 2.1, si: 0.05 })).toMatchObject({
      status: 'anomalous',
      events: ['raised'],
    });
    const verdict = sound.enter({ fe: 0.21, si: 0.05 });
    expect(verdict.status).toBe('normal');
    expect(slipped.enter({ fe: 0.21 })).toEqual({ ...verdict, events: ['cleared'] });
  });

  it('clears the alert of a result that is withdrawn', async () => {
    const { enter } = await cell();
    enter({ fe: 0.2, si: 0.05 }, TODAY - DAY);
    enter({ fe: 2.1 });
    expect(enter({ fe: null })).toMatchObject({ status: 'normal', events: ['cleared'] });
  });

  it('counts a sample once, though its results come one by one', async () => {
    const [apart, together] = [await cell(), await cell()];
    for (const { enter } of [apart, together]) enter({ fe: 0.2, si: 0.05 }, TODAY - DAY);
    apart.enter({ fe: 0.23 });
    expect(apart.enter({ si: 0.05 })).toEqual(together.enter({ fe: 0.23, si: 0.05 }));
  });

  it('judges the standing results with a new model', async () => {
    const { enter, takeModel } = await cell({ hasModel: false });
    expect(enter({ fe: 0.2, si: 0.05 }).status).toBe('learning');
    takeModel();
    expect(enter({}).status).toBe('normal');
  });
});

describe('a held result', () => {
  const keys = { tags: { fe: { lab: true } } };
  const shown = (deriver, asset, minute, given = {}) =>
    deriver.derive(rawFrame(asset, minute * MINUTE, given)).values[0];

  it('is the last before the present, after the clock is set back', async () => {
    const asset = await assetFrom(keys);
    const deriver = new FrameDeriver(asset);
    shown(deriver, asset, 10, { fe: 0.2 });
    shown(deriver, asset, 1e7, { fe: 0.3 });
    expect(shown(deriver, asset, 20)).toBe(0.2);
  });

  it.each([{ from: 'other' }, { range: [0.5, 1] }])('goes with a change to %o', async (change) => {
    const before = await assetFrom(keys);
    const deriver = new FrameDeriver(before);
    shown(deriver, before, 10, { fe: 0.2 });
    const after = await assetFrom({ tags: { fe: { lab: true, ...change } } });
    expect(shown(new FrameDeriver(after, {}, deriver.save()), after, 11)).toBeNaN();
  });
});

it('a class is compared in any letter case', async () => {
  const asset = await assetFrom({ tags: { bad: { formula: 'grade == "severe"' } } });
  const frame = new FrameDeriver(asset).derive(rawFrame(asset, 0, { grade: 'Severe' }));
  expect(frame.values[1]).toBe(1);
});

it('a result meets the estimate of its own frame, however quick the frames', () => {
  const log = new EstimateLog(1000, DAY);
  for (let second = 0; second < 5000; second++) log.add(1000 * second, { value: second });
  expect(log.at(4_000_000)).toEqual({ value: 4000 });
  expect(log.at(1_000_000).value).toBeCloseTo(1000, -2);
});
