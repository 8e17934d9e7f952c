import { Counter, Gauge, Registry } from 'prom-client';
import type { Reply } from '../web/server.js';
import type { GatewayStatus } from './status.js';

type Sample = readonly [labels: Record<string, string>, value: number | boolean];

/** The status in Prometheus's text format. */
export async function metricsReply(status: GatewayStatus, isScanning: boolean): Promise<Reply> {
  const registry = new Registry();
  const add = (name: string, help: string, given: number | boolean | Sample[]): void => {
    const samples: Sample[] = Array.isArray(given) ? given : [[{}, given]];
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const Kind = name.endsWith('_total') ? Counter : Gauge;
    const metric = new Kind({ name: `trimtab_${name}`, help, labelNames, registers: [registry] });
    for (const [labels, value] of samples) metric.inc(labels, Number(value));
  };
  const { sources, broker, buffer, history } = status;
  const bySource = (key: 'healthy' | 'tags' | 'badTags' | 'scans' | 'missedScans'): Sample[] =>
    Object.entries(sources).map(([source, health]) => [{ source }, health[key]]);
  const drops = Object.entries(buffer.droppedBy).map(
    ([reason, count]): Sample => [{ reason }, count],
  );

  add('scanning', 'Whether the scan loop is advancing.', isScanning);
  add('source_up', 'Whether the last scan was answered.', bySource('healthy'));
  add('source_tags', 'Tags configured.', bySource('tags'));
  add('source_bad_tags', 'Tags with no good value in the last scan.', bySource('badTags'));
  add('source_scans_total', 'Scans made.', bySource('scans'));
  add(
    'source_missed_scans_total',
    'Scans that fell due and were not made.',
    bySource('missedScans'),
  );
  add('broker_up', 'Whether the broker is connected.', broker.connected);
  add('messages_produced_total', 'Telemetry and events made.', buffer.produced);
  add('messages_delivered_total', 'Those that the broker acknowledged.', buffer.delivered);
  add('messages_dropped_total', 'Those that will not be delivered.', drops);
  add('buffer_messages', 'Those that wait in the buffer.', buffer.buffered);
  add('buffer_bytes', 'The size of the buffer.', buffer.bytes);
  add('buffer_max_bytes', 'The size past which the buffer drops.', buffer.maxBytes);
  add('buffer_age_seconds', 'How long the oldest message has waited.', buffer.ageSeconds);
  add('history_bytes', 'The size of history.', history.bytes);
  add('history_dropped_frames_total', 'Frames that could not be stored.', history.dropped);
  add('resident_memory_bytes', "The daemon's memory.", process.memoryUsage.rss());
  return { type: registry.contentType, body: await registry.metrics() };
}
