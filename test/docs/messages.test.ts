import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { EVENT_KINDS } from '../../scripts/schemas/events.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { testWorkspace } from '../config/written-config.js';
import { boilerAsset, boilerReadings, START_MS } from '../daemon/small-boiler.js';
import { BACKFILL, faultyBroker, startRig, tagNamesFor, until } from '../gateway/delivery/rig.js';
import { LIVE_MS, liveBoiler, MINUTE, topicOf } from '../gateway/live-boiler.js';
import { variantsOf } from './message-schemas.js';

const STEP_MS = 10 * MINUTE;
const timeOf = (frame) => new Date(START_MS + frame * STEP_MS).toISOString();
const csvOf = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n');
const published = (broker) =>
  broker.packets
    .filter(({ payload }) => payload?.length > 0)
    .map(({ topic, payload }) => ({ topic, payload: JSON.parse(payload) }));
const expectVariants = (messages, wanted) => {
  const seen = variantsOf(messages);
  expect(wanted.filter((variant) => !seen.includes(variant))).toEqual([]);
};

const estimators = {
  softSensors: { carbon: { target: 'ash', inputs: ['o2', 'load'] } },
  classifiers: { flame: { target: 'look', inputs: ['o2'] } },
};

function boilerRows(from, to, change = (_frame) => ({})) {
  const [readings, random] = [boilerReadings(from + 1), seededRandom(from + 2)];
  return Array.from({ length: to - from }, (_, at) => {
    const frame = from + at;
    const row = readings(frame);
    const isSampled = frame % 20 === 0;
    return {
      time: timeOf(frame),
      ...row,
      spray: 5 + gaussian(random),
      ash: isSampled ? 9 - row.o2 + 0.05 * gaussian(random) : '',
      look: isSampled ? ['dull', 'bright'][Number(row.o2 > 4)] : '',
      ...change(at),
    };
  });
}

describe('the schemas of messages', () => {
  it('fit a replay, with no models and with them', async () => {
    const boiler = boilerAsset({
      ...estimators,
      sample: '10m',
      trial: { from: timeOf(2000), length: '6h', block: '1h' },
      operations: { washing: { when: 'spray > 50' } },
    });
    Object.assign(boiler.benchmark, {
      levers: [{ tag: 'o2', step: 0.5, setpoint: 'O2 bias' }],
      watch: ['spray'],
      price: { perHour: 0.1, times: 'load', currency: 'EUR' },
    });
    boiler.monitors.sprays = {
      tags: ['spray'],
      bands: { spray: { low: 0, high: 10, better: 'low' } },
    };
    const workspace = testWorkspace({ gateway: 'g', assets: { boiler } });
    const troubles = [
      [60, 70, () => ({ load: 0 })],
      [80, 82, () => ({ coal: '', o2: '' })],
      [100, 130, (at) => ({ load: 400 + (at % 2) / 10 })],
      [160, 162, () => ({ spray: 60 })],
      [200, 230, (at) => ({ spray: -3 - (at % 3) })],
      [240, 270, () => ({ spray: 5 })],
      [300, 800, (at) => ({ ash: at % 20 === 0 ? at : '' })],
    ];
    const change = (at) => troubles.find(([from, to]) => at >= from && at < to)?.[2](at);
    const later = workspace.write('later.csv', csvOf(boilerRows(1990, 2800, change)));
    expectVariants(await workspace.replay(later), [
      'guidance none no model',
      'monitor learning',
      'soft-sensor no model',
      'classifier no model',
    ]);
    await workspace.run('import', workspace.write('past.csv', csvOf(boilerRows(0, 1990))));
    await workspace.run('train');
    expectVariants(await workspace.replay(later), [
      ...['advice', 'reference trial'].map((status) => `guidance ${status}`),
      ...['stopped', 'unsteady', 'bad data', 'no history for this condition'].map(
        (reason) => `guidance none ${reason}`,
      ),
      ...['normal', 'novel', 'anomalous', 'unknown'].map((status) => `monitor ${status}`),
      ...['soft-sensor', 'classifier'].flatMap((name) => [
        name,
        `${name} stopped`,
        `${name}.liveError`,
      ]),
      ...'stopped started frozen thawed shift trial raised cleared novel drifted'
        .split(' ')
        .map((kind) => `event ${kind}`),
      ...['state.operation', 'guidance.watch', 'ledger.trial', 'soft-sensor.extrapolating'],
    ]);
  });

  it('fit a group', async () => {
    const random = seededRandom(1);
    const monitors = { process: { tags: ['volts', 'heat'] } };
    const workspace = testWorkspace({
      gateway: 'g',
      assets: { 'cell-{1..6}': { sample: '10m', monitors } },
    });
    const rows = (from, to, offset) =>
      Array.from({ length: 6 * (to - from) }, (_, at) => ({
        time: timeOf(from + Math.floor(at / 6)),
        cell: `cell-${1 + (at % 6)}`,
        volts: 4 + offset + 0.01 * gaussian(random),
        heat: 960 + gaussian(random),
      }));
    const byCell = ['--asset-column', 'cell'];
    await workspace.run('import', workspace.write('past.csv', csvOf(rows(0, 400, 0))), ...byCell);
    await workspace.run('train');
    const trip = workspace.write('trip.csv', csvOf([...rows(400, 420, 0), ...rows(420, 440, 1)]));
    expectVariants(await workspace.replay(trip, ...byCell), [
      'alerts of a group',
      'event of a group',
      'event.members',
    ]);
  });

  it('fit the daemon and its commands, through an outage', async () => {
    const { broker, clock, plant, shownAfter, restart, workspace } = await liveBoiler({
      keys: estimators,
      trained: true,
    });
    const commands = [];
    const tickUntil = (condition) => until(() => clock.advanceBy(10).then(condition));
    const eventCount = () => published(broker).filter(({ topic }) => /events/.test(topic)).length;
    async function send(payload, root = 'assets/boiler') {
      const [topic, before] = [`trimtab/g/commands/${root}`, eventCount()];
      commands.push({ topic, payload });
      await broker.send('trimtab/g/commands/#', { topic, payload: JSON.stringify(payload) });
      await tickUntil(() => eventCount() > before);
    }
    await shownAfter(15, 'guidance');
    await workspace.run('train');
    await tickUntil(() => broker.json(topicOf('events')).some(({ kind }) => kind === 'model'));
    plant.extraCoal = 5;
    const alertAfter = async (minutes) => (await shownAfter(minutes, 'alerts')).active[0].id;
    const alert = await alertAfter(15);
    await send({ action: 'acknowledge', alert, by: 'desk 2', note: 'seen' });
    await send({ action: 'shelve', alert, for: '1h' });
    await shownAfter(1, 'alerts');
    await send({ action: 'unshelve', alert });
    await send({ action: 'accept', alert: await alertAfter(2) });
    const sampled = new Date(LIVE_MS + 5 * MINUTE).toISOString();
    await send({ action: 'lab', tag: 'ash', value: 6.1, sampled });
    await send({ action: 'lab', tag: 'ash', value: null, sampled, correct: true });
    await send({ action: 'reset' }, 'assets/nobody');
    await send({ action: 'reset' });
    await shownAfter(1, 'state');

    const unanswered = [];
    broker.rules.answer = ({ topic }) => unanswered.push(topic) && 'never';
    plant.load = 0;
    await clock.advanceBy(MINUTE);
    await tickUntil(() => unanswered.includes(topicOf('events')));
    broker.rules.answer = undefined;
    broker.cut();
    await tickUntil(() => broker.on(`${topicOf('events')}/backfill`).length > 0);
    await tickUntil(() => broker.on(BACKFILL).length > 0);
    await restart();

    const { will } = broker.connects[0];
    const sent = [...published(broker), { topic: will.topic, payload: JSON.parse(will.payload) }];
    expectVariants(
      [...sent, ...commands],
      [
        ...['status.sources', 'telemetry', 'telemetry backfill', 'event backfill', 'ledger'],
        ...['guidance reference history', 'soft-sensor.waitingFor', 'classifier.waitingFor'],
        ...'acknowledged shelved unshelved accepted lab reset refused'
          .split(' ')
          .map((kind) => `event ${kind}`),
        ...'acknowledge shelve unshelve accept lab reset'
          .split(' ')
          .map((action) => `command ${action}`),
      ],
    );
    const events = sent.filter(({ topic }) => /events/.test(topic));
    expect(events.filter(({ payload }) => !(payload.epoch && payload.seq))).toEqual([]);
  });

  it('fit what a small size limit leaves', async () => {
    const broker = await faultyBroker();
    const rig = await startRig({
      url: broker.url,
      mqtt: { maxMessageSize: '1KB' },
      tagNames: tagNamesFor(200),
      describeGateway: () => ({ sources: 'x'.repeat(1000) }),
    });
    await rig.connected();
    rig.scan(2n ** 60n);
    await rig.drained();
    expectVariants(published(broker), ['telemetry.parts', 'status.truncated']);
  });

  it.each([
    ['status', { online: true }],
    ['assets/u/events', { time: timeOf(0), kind: 'frozen', text: 'no tag' }],
    ['commands/assets/u', { action: 'shelve', alert: 'a', for: 'a while' }],
  ])('refuse a wrong %s', (topic, payload) => {
    expect(() => variantsOf([{ topic: `trimtab/g/${topic}`, payload }])).toThrow(/does not fit/);
  });

  it('name the kinds of event that the manual does', () => {
    const [, table] = readFileSync('docs/messages.md', 'utf8').split('| `kind` |');
    const firstCells = table.split('\n\n')[0].match(/^\| `.*?\|/gm);
    expect(firstCells.join().match(/\w+/g).sort()).toEqual(EVENT_KINDS.toSorted());
  });
});
