import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { modbusSourceSchema } from '../../../src/config/modbus-schema.js';
import { createModbusSource } from '../../../src/sources/modbus/modbus-source.js';

export const FRAMINGS = ['tcp', 'rtu', 'ascii'];
const SCHEMES = { tcp: 'modbus-tcp', rtu: 'modbus-rtu-tcp', ascii: 'modbus-ascii' };

/** Differs for every unit and address, so that a value in the wrong place shows. */
export const registerAt = (unitId, address) => (unitId * 1000 + address) & 0xffff;

function crcBytes(bytes) {
  let crc = 0xffff;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xa001 : crc >> 1;
  }
  return [crc & 0xff, crc >> 8];
}

function framed(framing, requestFrame, body) {
  if (framing === 'rtu') return Buffer.from([...body, ...crcBytes(body)]);
  if (framing === 'tcp') {
    return Buffer.from([...requestFrame.subarray(0, 4), 0, body.length, ...body]);
  }
  const lrc = -body.reduce((sum, byte) => sum + byte) & 0xff;
  return Buffer.from(
    `:${Buffer.from([...body, lrc])
      .toString('hex')
      .toUpperCase()}\r\n`,
  );
}

function parsed(framing, frame, device) {
  const body = {
    tcp: () => frame.subarray(6),
    rtu: () => frame,
    ascii: () => Buffer.from(frame.toString().slice(1), 'hex'),
  }[framing]();
  const [unitId, code] = body;
  const [address, count] = [body.readUInt16BE(2), body.readUInt16BE(4)];
  return {
    unitId,
    code,
    address,
    count,
    atMs: performance.now(),
    covers: (wanted) => wanted >= address && wanted < address + count,
    refusal: (exception) => framed(framing, frame, [unitId, code | 0x80, exception]),
    reply(replyCount = count) {
      const data = Buffer.alloc(code <= 2 ? Math.ceil(replyCount / 8) : 2 * replyCount);
      for (let i = 0; i < replyCount; i++) {
        const value = device.registers.get(address + i) ?? registerAt(unitId, address + i);
        if (code <= 2) data[i >> 3] |= (value & 1) << (i & 7);
        else data.writeUInt16BE(value, 2 * i);
      }
      return framed(framing, frame, [unitId, code, data.length, ...data]);
    },
  };
}

/** A device on loopback. A test replaces `answer`, which returns the bytes to send, if any. */
export async function startDevice(framing = 'tcp') {
  const requestBytes = { tcp: 12, rtu: 8, ascii: 17 }[framing];
  const server = createServer({ noDelay: true }, (socket) => {
    device.connections++;
    device.sockets.add(socket);
    socket.on('close', () => device.sockets.delete(socket));
    socket.on('error', () => socket.destroy());
    socket.on('readable', () => {
      for (let frame = socket.read(requestBytes); frame; frame = socket.read(requestBytes)) {
        const request = parsed(framing, frame, device);
        device.requests.push(request);
        const bytes = device.answer(request, socket);
        if (Buffer.isBuffer(bytes)) socket.write(bytes);
      }
    });
  });
  const device = {
    port: 0,
    url: '',
    connections: 0,
    sockets: new Set(),
    requests: [],
    registers: new Map(),
    answer: (request, _socket) => request.reply(),
    hold(address, hex) {
      for (const [i, word] of hex.match(/.{4}/g).entries()) {
        device.registers.set(address + i, Number.parseInt(word, 16));
      }
    },
    async start() {
      await once(server.listen(device.port, '127.0.0.1'), 'listening');
      device.port = server.address().port;
      device.url = `${SCHEMES[framing]}://127.0.0.1:${device.port}`;
    },
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of device.sockets) socket.resetAndDestroy();
      await closed;
    },
    /** The reads since the last call, as `address+count`. */
    takeReads: () => device.requests.splice(0).map(({ address, count }) => `${address}+${count}`),
  };
  await device.start();
  onTestFinished(device.stop);
  return device;
}

/** A source whose retries go by `clock.nowMs`. */
export function sourceFor(url, tags, keys = {}, clock = { nowMs: 0 }) {
  const config = modbusSourceSchema.parse({
    url,
    timeout: '10s',
    tags: Object.fromEntries(tags.map((tag, index) => [`t${index}`, tag])),
    ...keys,
  });
  const source = createModbusSource(config, () => clock.nowMs);
  onTestFinished(() => source.close());
  return source;
}

export const word = (address, unitId = 1) => ({
  address: `holding:${address}`,
  type: 'uint16',
  unitId,
});

export const range = (count, first = 0) => Array.from({ length: count }, (_, i) => first + i);
