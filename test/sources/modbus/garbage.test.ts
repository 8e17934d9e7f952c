import { expect, test } from 'vitest';
import { seededRandom } from '../../../src/numerics/random.js';
import { FRAMINGS, range, sourceFor, startDevice, word } from './faulty-device.js';

function damaged(framing, request, random) {
  const below = (limit) => Math.floor(random() * limit);
  const noise = (length) => Buffer.from(range(length).map(() => below(256)));
  const reply = request.reply();
  const cut = reply.subarray(0, below(reply.length));
  const flipped = Buffer.from(reply);
  // Modbus TCP has no checksum of its own, so only its header can be found wrong.
  flipped[below(framing === 'tcp' ? 9 : reply.length)] ^= 1 << below(8);
  const choices = [
    noise(1 + below(600)),
    cut,
    reply.subarray(1 + below(reply.length - 1)),
    flipped,
    Buffer.concat([noise(1 + below(20)), reply]),
    Buffer.concat([reply, noise(1 + below(20))]),
    Buffer.concat([cut, noise(reply.length)]),
    Buffer.concat([cut, reply]),
    Buffer.from([':\r\n', ':0\r\n', '\0\0\0\0\0\0\0'][below(3)]),
    request.reply(request.count + 1),
    request.refusal(below(256)),
  ];
  return choices[below(choices.length)];
}

test.each(FRAMINGS)(
  'random and truncated bytes yield no value that was not sent, and only reads are sent (%s)',
  async (framing) => {
    const addresses = [0, 1, 2, 100, 101, 102, 200];
    const places = [1, 2].flatMap((unitId) => addresses.map((address) => [address, unitId]));
    const counts = { good: 0, bad: 0 };
    const functionCodes = new Set();
    const run = async (seed) => {
      const random = seededRandom(seed);
      const device = await startDevice(framing);
      const clock = { nowMs: 0 };
      device.answer = (request) =>
        random() < 0.3 ? damaged(framing, request, random) : request.reply();
      const others = [
        { address: 'coil:1' },
        { address: 'discrete:1' },
        { address: 'input:1', bit: 0 },
      ];
      const tags = [...places.map(([address, unitId]) => word(address, unitId)), ...others];
      const sent = [
        ...places.map(([address, unitId]) => 1000 * unitId + address),
        true,
        true,
        true,
      ];
      const source = sourceFor(device.url, tags, { timeout: '20ms' }, clock);
      for (const _ of range(40)) {
        clock.nowMs += 300_000;
        const { values, quality } = await source.scan();
        expect(values, `seed ${seed}`).toEqual(
          sent.map((value, i) => (quality.has(i) ? null : value)),
        );
        counts.bad += quality.size;
        counts.good += values.length - quality.size;
      }
      for (const { code } of device.requests) functionCodes.add(code);
    };
    await Promise.all(range(8, 1).map(run));
    expect(Math.min(counts.good, counts.bad)).toBeGreaterThan(100);
    expect(functionCodes).toEqual(new Set([1, 2, 3, 4]));
  },
);
