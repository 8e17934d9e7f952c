import protobuf from 'protobufjs/minimal.js';
import type { Value } from '../packed-scan.js';

export const Datatype = { int64: 4, uint64: 8, double: 10, boolean: 11, string: 12 } as const;
export type Datatype = (typeof Datatype)[keyof typeof Datatype];

export const REBIRTH = 'Node Control/Rebirth';

export interface Metric {
  /** Given in births, which then state the datatype too. */
  readonly name?: string;
  readonly alias?: number;
  readonly timeMs: number;
  readonly datatype: Datatype;
  /** Null goes with bad quality. */
  readonly value: Value | null;
  readonly isHistorical?: boolean;
}

// A protobuf key is a field number and a wire type: 0 varint, 1 eight bytes, 2 delimited.
const key = (field: number, wireType: 0 | 1 | 2): number => (field << 3) | wireType;
const PayloadKey = { timestamp: key(1, 0), metric: key(2, 2), seq: key(3, 0) };
const MetricKey = {
  name: key(1, 2),
  alias: key(2, 0),
  timestamp: key(3, 0),
  datatype: key(4, 0),
  isHistorical: key(5, 0),
  isNull: key(7, 0),
  properties: key(9, 2),
  long: key(11, 0),
  double: key(13, 1),
  boolean: key(14, 0),
  string: key(15, 2),
};
const PropertyKey = { keys: key(1, 2), values: key(2, 2), type: key(1, 0), int: key(3, 0) };
const INT32 = 3;
const BAD = 0;

const BAD_QUALITY = protobuf.Writer.create()
  .uint32(PropertyKey.keys)
  .string('Quality')
  .uint32(PropertyKey.values)
  .fork()
  .uint32(PropertyKey.type)
  .uint32(INT32)
  .uint32(PropertyKey.int)
  .uint32(BAD)
  .ldelim()
  .finish();

export function datatypeOf(value: Value): Datatype {
  if (typeof value === 'bigint') return value < 2n ** 63n ? Datatype.int64 : Datatype.uint64;
  if (typeof value === 'number') return Datatype.double;
  return typeof value === 'boolean' ? Datatype.boolean : Datatype.string;
}

/** Whether `value` travels exactly as `datatype`. */
export function fits(value: Value, datatype: Datatype): boolean {
  if (datatypeOf(value) === datatype) return true;
  const isWhole = typeof value === 'bigint' || Number.isSafeInteger(value);
  if (datatype === Datatype.uint64) return isWhole && Number(value) >= 0;
  return datatype === Datatype.int64 && Number.isSafeInteger(value);
}

/** A death has no `seq`. */
export function encodePayload(timeMs: number, metrics: readonly Metric[], seq?: number): Buffer {
  const writer = protobuf.Writer.create().uint32(PayloadKey.timestamp).uint64(wholeMs(timeMs));
  for (const metric of metrics) {
    writeMetric(writer.uint32(PayloadKey.metric).fork(), metric);
    writer.ldelim();
  }
  if (seq !== undefined) writer.uint32(PayloadKey.seq).uint32(seq);
  return writer.finish() as Buffer;
}

function writeMetric(writer: protobuf.Writer, metric: Metric): void {
  const { name, alias, datatype, value } = metric;
  if (name !== undefined) writer.uint32(MetricKey.name).string(name);
  if (alias !== undefined) writer.uint32(MetricKey.alias).uint32(alias);
  writer.uint32(MetricKey.timestamp).uint64(wholeMs(metric.timeMs));
  if (name !== undefined) writer.uint32(MetricKey.datatype).uint32(datatype);
  if (metric.isHistorical) writer.uint32(MetricKey.isHistorical).bool(true);
  if (value === null) {
    writer.uint32(MetricKey.isNull).bool(true).uint32(MetricKey.properties).bytes(BAD_QUALITY);
  } else if (typeof value === 'string') {
    writer.uint32(MetricKey.string).string(value);
  } else if (typeof value === 'boolean') {
    writer.uint32(MetricKey.boolean).bool(value);
  } else if (datatype === Datatype.double) {
    writer.uint32(MetricKey.double).double(Number(value));
  } else {
    const [low, high] = [0n, 32n].map((shift) =>
      Number(BigInt.asUintN(32, BigInt(value) >> shift)),
    );
    writer.uint32(MetricKey.long).uint64({ low, high, unsigned: true } as protobuf.Long);
  }
}

function wholeMs(timeMs: number): number {
  return Math.max(0, Math.round(timeMs));
}

/** Whether a command sets the rebirth metric. Nothing else in it is looked at. */
export function asksForRebirth(command: Buffer): boolean {
  try {
    const payload = protobuf.Reader.create(command);
    while (payload.pos < payload.len) {
      const fieldKey = payload.uint32();
      if (fieldKey !== PayloadKey.metric) payload.skipType(fieldKey & 7);
      else if (isRebirthMetric(protobuf.Reader.create(payload.bytes()))) return true;
    }
    return false;
  } catch {
    return false;
  }
}

function isRebirthMetric(metric: protobuf.Reader): boolean {
  let name = '';
  let value = false;
  while (metric.pos < metric.len) {
    const fieldKey = metric.uint32();
    if (fieldKey === MetricKey.name) name = metric.string();
    else if (fieldKey === MetricKey.boolean) value = metric.bool();
    else metric.skipType(fieldKey & 7);
  }
  return name === REBIRTH && value;
}
