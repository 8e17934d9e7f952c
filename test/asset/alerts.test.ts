import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { AlertBook } from '../../src/asset/alerts/alert-book.js';
import { AssetPipeline } from '../../src/asset/pipeline.js';
import { assetFrom } from '../config/written-config.js';
import { rawFrame } from './raw-frame.js';

const MINUTE = 60_000;
const TIMINGS = new Map([['process', { beginAfter: 3, endAfter: 4 }]]);

/** Plays frames written as x (abnormal), . (normal) and ? (unknown), with a restart at each. */
function desk() {
  let [book, minute] = [new AlertBook(TIMINGS), 0];
  const restart = () => {
    book = new AlertBook(TIMINGS, JSON.parse(JSON.stringify(book.save())));
  };
  return {
    play: (frames) =>
      [...frames].flatMap((frame, index) => {
        const events = [];
        const isAbnormal = frame === '?' ? undefined : frame === 'x';
        book.step(
          'process',
          ++minute * MINUTE,
          { isAbnormal, describe: () => ({ text: 'hot' }) },
          events,
        );
        restart();
        return events.map(({ kind }) => `${kind} ${index}`);
      }),
    obey: (command, accept = () => {}) => book.obey(command, minute * MINUTE, accept),
    shown: () => book.shown(),
  };
}

describe('an alert', () => {
  it.each([
    ['a blip raises none', 'xx....xx....', []],
    ['an episode with pauses is one', 'xxx...x...x....', ['raised 2', 'cleared 14']],
    ['a flickering fault is raised', 'xx.xx', ['raised 4']],
    ['lost data neither raises nor clears', 'xx???x????????', ['raised 5']],
  ])('%s', (_name, frames, events) => {
    expect(desk().play(frames)).toEqual(events);
  });

  it('is raised and cleared in turn, whatever comes', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: fc.constantFrom('x', '.', '?'), maxLength: 200, size: 'max' }),
        (frames) => {
          const kinds = desk()
            .play(`${frames}xxx....`)
            .map((event) => event.split(' ')[0]);
          expect(kinds.join()).toMatch(/^raised,cleared(,raised,cleared)*$/);
        },
      ),
      { seed: 1 },
    );
  });

  it('is acknowledged once, by its own id only', () => {
    const { play, obey, shown } = desk();
    play('xxx');
    const [{ id }] = shown().active;
    expect(obey({ action: 'acknowledge', alert: id, by: 'desk 2' })).toMatchObject({
      kind: 'acknowledged',
      by: 'desk 2',
    });
    play('x');
    expect(shown().active).toMatchObject([{ id, acknowledged: true }]);
    expect(() => obey({ action: 'acknowledge', alert: id })).toThrow(/already/);
    play('....xxx');
    expect(() => obey({ action: 'acknowledge', alert: id })).toThrow(/no active alert/);
  });

  it('is silent while shelved, and comes back if the trouble is still there', () => {
    const { play, obey, shown } = desk();
    play('xxx');
    obey({ action: 'shelve', alert: shown().active[0].id, forMs: 10 * MINUTE });
    expect(shown()).toMatchObject({ active: [], shelved: [{ until: '1970-01-01T00:13:00.000Z' }] });
    expect(play('x....xxxxx')).toEqual(['unshelved 9', 'raised 9']);
  });

  it('stays when its monitor will not accept the episode', () => {
    const { play, obey, shown } = desk();
    play('xxx');
    const command = { action: 'accept', alert: shown().active[0].id };
    expect(() => obey(command, () => JSON.parse('refused'))).toThrow(SyntaxError);
    expect(shown().active).toHaveLength(1);
    expect([obey(command).kind, shown().active]).toEqual(['accepted', []]);
  });
});

describe('in the pipeline', () => {
  async function playing(keys) {
    const asset = await assetFrom(keys);
    let [pipeline, minute] = [new AssetPipeline(asset, new Map()), 0];
    return (count, given, pauseMinutes = 1) =>
      Array.from({ length: count }, (_, index) => {
        minute += pauseMinutes;
        const { events } = pipeline.step(rawFrame(asset, minute * MINUTE, given));
        pipeline = new AssetPipeline(asset, new Map(), JSON.parse(JSON.stringify(pipeline.save())));
        return events.map(({ kind }) => `${kind} ${index}`);
      }).flat();
  }
  const monitors = { process: { tags: ['volts'], bands: { volts: { high: 4.3 } } } };

  it('a known operation and its settling time raise nothing', async () => {
    const play = await playing({
      monitors,
      operations: { tapping: { when: 'tap', settle: '10m' } },
    });
    expect(play(20, { volts: 4.6, tap: 1 })).toEqual([]);
    expect(play(20, { volts: 4.6, tap: 0 })).toEqual(['raised 14']);
  });

  it('a stop raises nothing, and lets an alert clear', async () => {
    const play = await playing({
      monitors,
      running: 'on',
      alerts: { raiseAfter: 0, clearAfter: '3m' },
    });
    expect(play(9, { volts: 9, on: 0 })).toEqual([]);
    expect(play(1, { volts: 9, on: 1 })).toEqual(['raised 0']);
    expect(play(9, { volts: 9, on: 0 })).toEqual(['cleared 2']);
  });

  it('a bad lab result raises one alert, even with a stop before the next result', async () => {
    const quality = { tags: ['fe'], bands: { fe: { high: 0.26 } } };
    const play = await playing({
      tags: { fe: { lab: true } },
      running: 'on',
      monitors: { quality },
    });
    const events = [{ fe: 0.3, on: 1 }, { on: 0 }, { on: 1 }].flatMap((given) => play(1, given));
    expect(events.filter((event) => /raised|cleared/.test(event))).toEqual(['raised 0']);
  });

  it('good lab results count although they come during a known operation', async () => {
    const play = await playing({
      tags: { fe: { lab: true, maxAge: '2d' } },
      operations: { tapping: { when: 'tap' } },
      monitors: { all: { tags: ['volts', 'fe'], bands: { fe: { low: 0.15, better: 'low' } } } },
    });
    const days = [0.1, 0.11].map((fe) => [
      ...play(1, { volts: 4, tap: 1, fe }, 1440),
      ...play(6, { volts: 4, tap: 0 }),
    ]);
    expect(days).toEqual([[], ['novel 4']]);
  });

  it('one bad lab result raises at once, and the next good one clears', async () => {
    const quality = { tags: ['fe'], bands: { fe: { high: 0.26 } } };
    const play = await playing({
      tags: { fe: { lab: true } },
      running: 'amps > 1',
      monitors: { quality },
    });
    expect([0.2, 0.3, 0.31, 0.2].map((fe) => play(1, { fe }, 1440))).toEqual([
      [],
      ['raised 0'],
      [],
      ['cleared 0'],
    ]);
  });
});
