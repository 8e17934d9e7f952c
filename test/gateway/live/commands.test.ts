import { describe, expect, it } from 'vitest';
import { until } from '../delivery/rig.js';
import { liveBoiler, topicOf } from '../live-boiler.js';

async function alertedBoiler() {
  const live = await liveBoiler({ trained: true });
  const { broker, plant, shownAfter } = live;
  await shownAfter(30, 'state');
  plant.extraCoal = 6;
  const { active } = await shownAfter(40, 'alerts');
  expect(active).toMatchObject([{ monitor: 'process', acknowledged: false }]);
  const events = () =>
    broker.json(topicOf('events'), topicOf('events/backfill'), 'trimtab/g/gateway/events');
  await until(() => events().length > 0);
  const publish = (payload, { root = 'assets/boiler', retain = false } = {}) =>
    broker.send('trimtab/g/commands/#', {
      topic: `trimtab/g/commands/${root}`,
      payload: typeof payload === 'string' ? payload : JSON.stringify(payload),
      retain,
    });
  /** Sends a command, and gives the events that it causes. */
  async function command(...what) {
    const before = events().length;
    await publish(...what);
    await until(() => events().length > before);
    return events().slice(before);
  }
  return { ...live, alert: active[0].id, command, events, publish };
}

describe('over MQTT, an operator', () => {
  it('acknowledges an alert, which outlasts a restart and is not raised again', async () => {
    const { alert, command, events, restart, shownAfter } = await alertedBoiler();
    expect(await command({ action: 'acknowledge', alert, by: 'desk 2' })).toMatchObject([
      { kind: 'acknowledged', alert, by: 'desk 2' },
    ]);
    await restart();
    expect((await shownAfter(20, 'alerts')).active).toMatchObject([
      { id: alert, acknowledged: true },
    ]);
    expect(events().filter(({ kind }) => kind === 'raised')).toHaveLength(1);
  });

  it('shelves an alert for a time, and then accepts the episode as normal', async () => {
    const { alert, command, events, shownAfter } = await alertedBoiler();
    await command({ action: 'shelve', alert, for: '10m' });
    expect(await shownAfter(9, 'alerts')).toMatchObject({ active: [], shelved: [{ id: alert }] });
    const [{ id }] = (await shownAfter(1, 'alerts')).active;
    await until(() => events().at(-1).alert === id);
    expect(await command({ action: 'accept', alert: id })).toMatchObject([{ kind: 'accepted' }]);
    expect(await shownAfter(30, 'monitors/process')).toMatchObject({ status: 'normal' });
    expect((await shownAfter(1, 'alerts')).active).toEqual([]);
  });

  it('resets a rebuilt asset, for good, until an engineer undoes that', async () => {
    const { command, events, restart, shownAfter, workspace } = await alertedBoiler();
    await command({ action: 'reset' });
    await until(() => events().at(-1).kind === 'reset');
    await restart();
    expect(await shownAfter(2, 'monitors/process')).toMatchObject({ status: 'learning' });
    expect(await shownAfter(1, 'guidance')).toMatchObject({ reason: 'no model' });
    expect(await workspace.run('train')).toMatch(/left out by the reset at/);
    await workspace.run('train', '--undo-reset');
    expect(await shownAfter(15, 'guidance')).toMatchObject({ status: 'reference' });
  });

  it('is told why a command is refused, and a retained one is ignored', async () => {
    const { alert, command, publish, shownAfter } = await alertedBoiler();
    await publish({ action: 'acknowledge', alert }, { retain: true });
    for (const [what, reason] of [
      [['{'], /not JSON/],
      [['null'], /action: /],
      [[{ action: 'write', tag: 'o2' }], /action: must be acknowledge/],
      [[{ action: 'acknowledge', alert: 'old' }], /no active alert/],
      [[{ action: 'shelve', alert, for: '8d' }], /for: must be at most 7d/],
      [[{ action: 'reset', force: true }], /force: unknown key/],
      [[{ action: 'reset' }, { root: 'assets/other' }], /there is no assets\/other/],
    ]) {
      expect(await command(...what)).toMatchObject([
        { kind: 'refused', text: expect.stringMatching(reason) },
      ]);
    }
    expect((await shownAfter(1, 'alerts')).active).toMatchObject([{ acknowledged: false }]);
  });
});
