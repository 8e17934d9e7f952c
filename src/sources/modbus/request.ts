import crc16 from 'modbus-serial/utils/crc16.js';
import { TABLES, type Table } from './address.js';

export const EXCEPTION_FLAG = 0x80;
/** A reply starts with the unit, the function, and a byte count or an exception code. */
export const REPLY_HEADER_BYTES = 3;
export const CRC_BYTES = 2;

export const EXCEPTIONS = {
  illegalFunction: 1,
  illegalAddress: 2,
  illegalValue: 3,
  deviceFailure: 4,
  acknowledge: 5,
  busy: 6,
  gatewayPath: 10,
  gatewayTarget: 11,
} as const;

export interface ReadRequest {
  readonly unitId: number;
  readonly table: Table;
  readonly address: number;
  readonly count: number;
  readonly functionCode: number;
  /** How many bytes of data the reply must hold. */
  readonly dataBytes: number;
  /** As RTU sends it. */
  readonly frame: Buffer;
}

/** The only place where a frame is made, and it knows only the four read functions. */
export function readRequest(
  unitId: number,
  table: Table,
  address: number,
  count: number,
): ReadRequest {
  const { readFunction, holdsBits } = TABLES[table];
  const frame = Buffer.from([unitId, readFunction, 0, 0, 0, 0, 0, 0]);
  frame.writeUInt16BE(address, 2);
  frame.writeUInt16BE(count, 4);
  frame.writeUInt16LE(crc16(frame.subarray(0, 6)), 6);
  const dataBytes = holdsBits ? Math.ceil(count / 8) : 2 * count;
  return { unitId, table, address, count, functionCode: readFunction, dataBytes, frame };
}

/** If the header at `at` fits the request, the length of that reply without its checksum. */
export function replyLength(request: ReadRequest, bytes: Buffer, at = 0): number | undefined {
  if (bytes[at] !== request.unitId) return undefined;
  if (bytes[at + 1] === (request.functionCode | EXCEPTION_FLAG)) return REPLY_HEADER_BYTES;
  const fits = bytes[at + 1] === request.functionCode && bytes[at + 2] === request.dataBytes;
  return fits ? REPLY_HEADER_BYTES + request.dataBytes : undefined;
}

export function exceptionOf(reply: Buffer): number | undefined {
  return reply[1] & EXCEPTION_FLAG ? reply[2] : undefined;
}
