import { beforeAll, describe, expect, it } from 'vitest';
import { GroupPipeline } from '../../src/asset/group-pipeline.js';
import { AssetPipeline } from '../../src/asset/pipeline.js';
import { loadConfig } from '../../src/config/load-config.js';
import { trainFromFrames } from '../../src/gateway/training/train-from-history.js';
import { Potline } from '../../src/simulator/potline.js';
import { rawFrame } from './raw-frame.js';

const MINUTE = 60_000;
const TRAINING_MINUTES = 4000;
let [assets, models] = [[], []];

function frameOf(line, index, minute) {
  const { readings, hasNewResult } = line.cells[index];
  const lab = hasNewResult ? {} : { fe: NaN, si: NaN };
  const given = { current: line.kiloamps, ...Object.fromEntries(readings), ...lab };
  return rawFrame(assets[index], minute * MINUTE, given);
}

beforeAll(async () => {
  assets = (await loadConfig('config/potline.yaml')).assets.slice(0, 12);
  const line = new Potline(assets.length, 3, 0);
  const histories = assets.map(() => []);
  for (let minute = 1; minute <= TRAINING_MINUTES; minute++) {
    line.advanceTo(minute * MINUTE);
    for (const index of assets.keys()) histories[index].push(frameOf(line, index, minute));
  }
  models = histories.map((frames, index) => {
    const history = { mostFrames: frames.length, frames: () => frames };
    const trained = trainFromFrames(assets[index], history, { onProgress() {} }).models;
    return new Map(
      trained.map(({ part, body }) => [
        part,
        { version: 1, body: JSON.parse(JSON.stringify(body)) },
      ]),
    );
  });
});

/** The line that was trained on, settled, and a way to run it that gives each alert raised. */
function settledLine(monitored = true) {
  const line = new Potline(assets.length, 3, TRAINING_MINUTES * MINUTE);
  const group = new GroupPipeline('cell', assets);
  const pipelines = assets.map(
    (asset, index) =>
      new AssetPipeline(asset, monitored ? structuredClone(models[index]) : new Map()),
  );
  let minute = TRAINING_MINUTES;
  const run = (minutes, each = () => {}) =>
    Array.from({ length: minutes }, () => {
      each();
      line.advanceTo(++minute * MINUTE);
      return pipelines.flatMap((pipeline, index) =>
        group.step(pipeline, frameOf(line, index, minute)),
      );
    })
      .flat()
      .flatMap(({ speaker, events }) =>
        events
          .filter(({ kind }) => kind === 'raised')
          .map((event) => ({ ...event, root: speaker.root })),
      );
  run(130);
  return { line, group, run };
}

describe('in a group', () => {
  it('one cause that hits every cell is one alert, and a cell with its own trouble is still named', () => {
    const { line, run } = settledLine();
    line.lostKiloamps = 40;
    expect(run(30)).toMatchObject([
      { root: 'groups/cell', text: expect.stringMatching(/of 12 members/) },
    ]);
    line.cells[4].faults.feedLost = 0.9;
    expect(run(30)).toMatchObject([
      { root: 'assets/cell-005', text: expect.stringMatching(/^feed/) },
    ]);
  });

  it("accepting the group's alert makes the change normal for every member", () => {
    const { line, group, run } = settledLine();
    line.lostKiloamps = 40;
    const [{ alert }] = run(60);
    expect(group.obey({ action: 'accept', alert }, 0).events).toMatchObject([{ kind: 'accepted' }]);
    expect(run(60).filter(({ root }) => root === 'groups/cell')).toEqual([]);
  });

  it('a drift that has been named raises no more, but does not hide a jump in the same tag', () => {
    const { line, run } = settledLine();
    const { faults } = line.cells[2];
    const own = (events) => events.filter(({ root }) => root === 'assets/cell-003');
    const drifting = run(2200, () => {
      faults.extraVolts += 0.00006;
    });
    expect(
      own(drifting)
        .map(({ monitor }) => monitor)
        .join(),
    ).toMatch(/^(process,)*peers$/);
    faults.extraVolts += 0.3;
    expect(own(run(40))).toMatchObject([{ monitor: 'process' }]);
  });

  it('a cell that drifts from its peers is named, even by monitors that learn the drift', () => {
    const { line, run } = settledLine(false);
    const raised = run(400, () => {
      line.cells[2].faults.extraVolts += 0.0004;
    }).filter(({ monitor }) => monitor === 'peers');
    expect(raised).toMatchObject([
      { root: 'assets/cell-003', text: expect.stringMatching(/^voltage has drifted .* V above/) },
    ]);
  });
});
