// Reads an edge node's messages as a strict host would, with an independent decoder.
import sparkplugPayload from 'sparkplug-payload';
import { expect } from 'vitest';

const codec = sparkplugPayload.get('spBv1.0');

export const NCMD = 'spBv1.0/site/NCMD/g';
export const command = (name, value) =>
  Buffer.from(codec.encodePayload({ timestamp: 1, metrics: [{ name, type: 'Boolean', value }] }));
export const bdSeqOf = (payload) => Number(codec.decodePayload(payload).metrics[0].value);

// The decoder's high level needs a datatype, which data messages leave out; its schema does not.
const { default: schema } = await import('sparkplug-payload/lib/sparkplugPayloadProto.js');
const { Payload } = schema.org.eclipse.tahu.protobuf;
const VALUE_FIELDS = {
  4: 'longValue',
  8: 'longValue',
  10: 'doubleValue',
  11: 'booleanValue',
  12: 'stringValue',
};

/** Checks order, `seq`, aliases and datatypes, and returns each message with its names resolved. */
export function readAsHost(packets) {
  const messages = [];
  let born = new Map();
  let lastSeq: number | undefined;
  for (const { topic, payload, qos, retain } of packets) {
    const [, , type, , device] = topic?.split('/') ?? [];
    if (!/^(NBIRTH|NDEATH|DBIRTH|DDEATH|DDATA)$/.test(type)) continue;
    const decoded = Payload.toObject(Payload.decode(payload), { longs: String, arrays: true });
    expect([qos, retain]).toEqual([type === 'NDEATH' ? 1 : 0, false]);
    if (type === 'NDEATH') {
      expect(decoded.seq).toBeUndefined();
      lastSeq = undefined;
    } else {
      expect(Number(decoded.seq)).toBe(type === 'NBIRTH' ? 0 : (lastSeq + 1) % 256);
      lastSeq = Number(decoded.seq);
    }
    if (type === 'NBIRTH') born = new Map();
    if (device) expect(born.has(device)).toBe(type !== 'DBIRTH');
    if (type === 'DDEATH') born.delete(device);
    if (type === 'DBIRTH') {
      born.set(device, new Map(decoded.metrics.map((metric) => [metric.alias, metric])));
      const aliases = [...born.values()].flatMap((metrics) => [...metrics.keys()]);
      expect(new Set(aliases).size).toBe(aliases.length);
    }
    const metrics = decoded.metrics.map((metric) => {
      if (type === 'DDATA' && (metric.name || metric.datatype)) throw new Error('Not by alias');
      const { name, datatype } = type === 'DDATA' ? born.get(device).get(metric.alias) : metric;
      const value = metric.isNull ? null : metric[VALUE_FIELDS[datatype]];
      if (value === undefined) throw new Error(`${name} has no value of its datatype`);
      return { ...metric, name, datatype, value, timeMs: Number(metric.timestamp) };
    });
    const values = Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
    const isHistorical = metrics.some((metric) => metric.isHistorical);
    messages.push({ type, device, metrics, values, isHistorical, payload });
  }
  return messages;
}

export const decode = (payload) => codec.decodePayload(payload);
