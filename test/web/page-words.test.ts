import { expect, test } from 'vitest';
import { PlantTime } from '../../src/web/browser/plant-time.js';
import { chinese } from '../../src/web/browser/words/chinese.js';
import { english } from '../../src/web/browser/words/english.js';
import { movesIn, troubleIn, whyNoAdvice } from '../../src/web/browser/words/sentences.js';

const plain = (text) => text.replaceAll('\u00a0', ' ');

test('moves come from the levers that are out of their bands, the most valuable first', () => {
  const levers = {
    temp: { actual: 538, target: 540.5, low: 540, high: 541, share: 0.2, unit: '°C', goal: 543 },
    held: { actual: 10.1, target: 10, low: 9, high: 11, share: 0.1 },
    o2: { actual: 4.4, target: 3.7, low: 3.5, high: 3.9, share: 0.7, unit: '%', setpoint: 'bias' },
  };
  const said = (words) =>
    movesIn(words, { levers, onTarget: false }).map(({ text, detail }) =>
      plain(`${text} | ${detail}`),
    );
  expect(said(english)).toEqual([
    'Lower o2 from 4.4 % to 3.7 % | using bias',
    'Raise temp from 538.0 °C to 540.5 °C | a step on the way to 543 °C',
  ]);
  expect(said(chinese)).toEqual([
    '将 o2 从 4.4 % 降低到 3.7 % | 通过 bias 调节',
    '将 temp 从 538.0 °C 提高到 540.5 °C | 分步调整，最终目标 543 °C',
  ]);
  expect(movesIn(english, { levers, onTarget: true })).toEqual([]);
});

test('each kind of alert and of silence is worded from fields alone', () => {
  const contributors = [
    { tag: 'v', actual: 4.5, expected: 4.21 },
    { tag: 'constructor', actual: 3, expected: 2 },
  ];
  const troubles = [
    { contributors, outOfBand: ['constructor'] },
    { tag: 'v', drifted: -0.1 },
    { tag: 'v', members: ['a', 'b', 'c'] },
  ];
  expect(troubles.map((trouble) => plain(troubleIn(chinese, trouble, { v: 'V' })))).toEqual([
    'v 当时为 4.50 V，预期 4.21 V；constructor 当时为 3，超出正常区间',
    'v 相对同组设备逐渐偏低 0.1 V',
    '3 台设备同时异常，多数表现在 v',
  ]);
  expect(plain(troubleIn(english, troubles[0], {}))).toMatch(/^v was 4.50, expected 4.21/);
  expect(whyNoAdvice(chinese, { status: 'none', reason: 'bad data', tag: 'v' })).toBe(
    'v 没有有效数据。',
  );
  expect(whyNoAdvice(english, { status: 'reference', cause: 'unfamiliar', tag: 'v' })).toMatch(
    /^v is far/,
  );
});

test("a sample's time is read in the plant's zone, through the hours that summer time skips and repeats", () => {
  const instants = (zone, local) =>
    new PlantTime(zone)
      .instantsOf(local)
      .map((timeMs) => new Date(timeMs).toISOString().slice(0, 16));
  expect(instants('Asia/Shanghai', '2027-01-02T07:30')).toEqual(['2027-01-01T23:30']);
  expect(instants('Europe/Berlin', '2026-03-29T02:30')).toEqual([]);
  expect(instants('Europe/Berlin', '2026-10-25T02:30')).toEqual([
    '2026-10-25T00:30',
    '2026-10-25T01:30',
  ]);
  expect(instants('UTC', '')).toEqual([]);
});
