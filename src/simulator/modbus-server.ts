import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { ModbusSourceConfig } from '../config/modbus-schema.js';
import { BITS_PER_REGISTER, MAX_READ_REGISTERS, TABLES } from '../sources/modbus/address.js';
import { EXCEPTION_FLAG, EXCEPTIONS } from '../sources/modbus/request.js';
import type { ModbusTag } from '../sources/modbus/tag.js';
import { encodeTag } from './modbus-encoding.js';
import type { PlantServer, ReadPlantTag } from './served-tags.js';

const MBAP_BYTES = 6;
const READ_REQUEST_BYTES = 6;

/** The tags that take each address, by `addressKey`. */
type AddressMap = ReadonlyMap<number, readonly ModbusTag[]>;

const addressKey = (unitId: number, functionCode: number, address: number): number =>
  (unitId * 8 + functionCode) * 2 ** 17 + address;

/**
 * Serves the tags over Modbus TCP on loopback, and refuses all but reads. Other addresses hold 0.
 * A float with no value is NaN; any other tag with none makes its reads fail with exception 4.
 */
export async function serveModbus(
  config: Pick<ModbusSourceConfig, 'tags'>,
  read: ReadPlantTag,
  port: number,
): Promise<PlantServer> {
  // The library's own server cannot take a free port, and answers each request on a timer.
  const addresses = mapAddresses(config.tags);
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    socket.on('error', () => socket.destroy());
    answerRequests(socket, (request) => replyTo(request, addresses, read));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

function mapAddresses(tags: readonly ModbusTag[]): AddressMap {
  const addresses = new Map<number, ModbusTag[]>();
  for (const tag of tags) {
    for (let address = tag.address; address < tag.address + tag.size; address++) {
      const key = addressKey(tag.unitId, TABLES[tag.table].readFunction, address);
      addresses.set(key, [...(addresses.get(key) ?? []), tag]);
    }
  }
  return addresses;
}

/** Requests and replies start at the unit id. */
function answerRequests(socket: Socket, answer: (request: Buffer) => Buffer): void {
  let received = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    received = Buffer.concat([received, chunk]);
    while (received.length >= MBAP_BYTES) {
      const end = MBAP_BYTES + received.readUInt16BE(4);
      if (received.length < end) return;
      const reply = answer(received.subarray(MBAP_BYTES, end));
      const frame = Buffer.concat([received.subarray(0, MBAP_BYTES), reply]);
      frame.writeUInt16BE(reply.length, 4);
      socket.write(frame);
      received = received.subarray(end);
    }
  });
}

function replyTo(request: Buffer, addresses: AddressMap, read: ReadPlantTag): Buffer {
  const [unitId, functionCode] = request;
  const refusal = (code: number): Buffer =>
    Buffer.from([unitId, functionCode | EXCEPTION_FLAG, code]);
  const table = Object.values(TABLES).find(({ readFunction }) => readFunction === functionCode);
  if (!table) return refusal(EXCEPTIONS.illegalFunction);
  if (request.length !== READ_REQUEST_BYTES) return refusal(EXCEPTIONS.illegalValue);
  const [start, count] = [request.readUInt16BE(2), request.readUInt16BE(4)];
  const maxCount = MAX_READ_REGISTERS * (table.holdsBits ? BITS_PER_REGISTER : 1);
  if (count < 1 || count > maxCount) return refusal(EXCEPTIONS.illegalValue);

  const data = Buffer.alloc(table.holdsBits ? Math.ceil(count / 8) : 2 * count);
  for (let distance = 0; distance < count; distance++) {
    for (const tag of addresses.get(addressKey(unitId, functionCode, start + distance)) ?? []) {
      if (distance > 0 && tag.address < start + distance) continue;
      const bytes = encodeTag(tag, read(tag.name));
      if (!bytes) return refusal(EXCEPTIONS.deviceFailure);
      if (table.holdsBits) {
        data[distance >> 3] |= bytes[0] << (distance & 7);
        continue;
      }
      // Bits of one register are merged, and bytes outside the read fall off the buffer's ends.
      const at = 2 * (tag.address - start);
      for (let index = 0; index < bytes.length; index++) data[at + index] |= bytes[index];
    }
  }
  return Buffer.concat([Buffer.from([unitId, functionCode, data.length]), data]);
}
