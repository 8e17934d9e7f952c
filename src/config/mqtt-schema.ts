import { z } from 'zod';
import {
  durationMs,
  durationOrZeroMs,
  loopbackAddress,
  sizeBytes,
  tagName,
  topicName,
} from './scalars.js';

// No message here repeats what was written, since a URL may hold a password.
const URL_HELP =
  'must be mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS. Give a user name and password that ' +
  'hold punctuation as `username` and `password`';
const LISTEN_HELP =
  'must be a loopback address and port such as 127.0.0.1:1883, since the embedded broker has no ' +
  'log-in. To serve other machines, run a broker and set mqtt.url';
const DEADBAND_HELP = 'must be a change such as 0.5, or a share of the last value such as 1%';

function isBrokerUrl(written: string): boolean {
  try {
    const url = new URL(written);
    decodeURIComponent(`${url.username}:${url.password}`);
    // An unescaped / ? or # in a password would put part of it where the host is shown.
    const rest = url.pathname.replace(/^\/$/, '') + url.search + url.hash;
    return ['mqtt:', 'mqtts:'].includes(url.protocol) && url.hostname !== '' && rest === '';
  } catch {
    return false;
  }
}

const secret = z.string('must be text: put it in quotes');
const file = z.string().min(1, 'must be the path of a PEM file');

const tlsSchema = z
  .strictObject({
    ca: file
      .optional()
      .describe('PEM file of the private CA to trust, instead of the public ones.'),
    cert: file.optional().describe("PEM file of the gateway's client certificate."),
    key: file.optional().describe("PEM file of that certificate's private key."),
    passphrase: secret.optional().describe('Opens an encrypted `key`.'),
    serverName: z
      .string()
      .min(1)
      .optional()
      .describe("The name in the broker's certificate, where it is not the URL's host."),
  })
  .refine((tls) => !tls.cert === !tls.key, 'needs both `cert` and `key`, or neither');

export const mqttSchema = z
  .strictObject({
    url: z
      .string(URL_HELP)
      .refine(isBrokerUrl, URL_HELP)
      .optional()
      .describe(
        'The broker: `mqtt://HOST:1883` or `mqtts://HOST:8883`. Left out: an embedded one.',
      ),
    listen: loopbackAddress(LISTEN_HELP)
      .prefault('127.0.0.1:1883')
      .describe('Loopback address of the embedded broker; port 0 takes any free one.'),
    username: secret.optional().describe('User name at the broker.'),
    password: secret.optional().describe('Password at the broker.'),
    clientId: z
      .string()
      .min(1)
      .max(256)
      .optional()
      .describe('MQTT client id, unique at the broker. Left out: `trimtab-<gateway>`.'),
    tls: tlsSchema.optional().describe('Certificates for an `mqtts://` URL.'),
    version: z
      .literal(['auto', 5, '5', '3.1.1'], 'must be auto, 5 or 3.1.1')
      .default('auto')
      .describe('`auto` speaks MQTT 5 where the broker does, and else 3.1.1.'),
    keepalive: durationMs
      .refine((ms) => ms >= 1000 && ms <= 3_600_000, 'must be from 1s to 1h')
      .prefault('30s')
      .describe('A broker that is silent for one and a half times this counts as lost.'),
    maxMessageSize: sizeBytes
      .refine((bytes) => bytes >= 1000, 'must be at least 1KB')
      .optional()
      .describe("The broker's size limit, where it does not state it. Larger scans go in parts."),
  })
  .superRefine((mqtt, context) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [key], message });
    if (mqtt.tls && !/^mqtts:/i.test(mqtt.url ?? '')) refuse('tls', 'needs an mqtts:// `url`');
    if (mqtt.url !== undefined) return;
    for (const key of ['username', 'password'] as const) {
      if (mqtt[key] !== undefined) refuse(key, 'needs `url`: the embedded broker has no log-in');
    }
  })
  .prefault({})
  .describe('The MQTT broker that messages go to.');

export const bufferSchema = z
  .strictObject({
    maxSize: sizeBytes
      .refine((bytes) => bytes >= 100_000, 'must be at least 100KB')
      .prefault('1GB')
      .describe('Disk space for undelivered messages. Past it, the oldest telemetry is dropped.'),
    maxAge: durationMs
      .prefault('30d')
      .describe('Telemetry that has waited this long, while the daemon ran, is dropped.'),
    maxEventAge: durationMs.prefault('365d').describe('The same for events.'),
    commitEvery: durationOrZeroMs
      .refine((ms) => ms <= 60_000, 'must be at most 1m')
      .prefault('250ms')
      .describe('Least time between commits. Longer wears flash less, and delays messages more.'),
  })
  .prefault({})
  .describe('Keeps telemetry and events on disk until the broker has acknowledged them.');

const deadband = z
  .union([z.number(), z.string()], DEADBAND_HELP)
  .transform((written, context): { absolute: number; share: number } => {
    const match = /^(\d+(?:\.\d+)?(?:e[-+]?\d+)?) ?(%?)$/.exec(String(written).trim());
    if (!match) {
      context.addIssue(DEADBAND_HELP);
      return z.NEVER;
    }
    const size = Number(match[1]);
    return match[2] ? { absolute: 0, share: size / 100 } : { absolute: size, share: 0 };
  });

const telemetrySettings = z.strictObject({
  deadband: deadband
    .optional()
    .describe('Sends a tag only when it has moved by more than this, such as 0, 0.5 or 1%.'),
  deadbands: z
    .record(tagName, deadband)
    .transform((byTag) => new Map(Object.entries(byTag)))
    .prefault({})
    .describe('The deadband of single tags, by name.'),
  heartbeat: durationMs
    .prefault('1m')
    .describe('With deadbands, every tag is still sent this often.'),
});

export const telemetrySchema = z
  .union(
    [
      z.literal(false),
      z.literal(true).transform(() => telemetrySettings.parse({})),
      telemetrySettings,
    ],
    'must be false, or settings such as `deadband: 0.5` or `deadband: 1%`, and `heartbeat: 1m`',
  )
  .prefault({})
  .describe("Publishes each source's readings; `false` for none. Analytics see them all anyway.");

export const sparkplugSchema = z
  .strictObject({
    group: topicName.describe('Sparkplug group id.'),
    node: topicName.optional().describe("Edge node id. Left out: the gateway's name."),
    primaryHost: topicName
      .optional()
      .describe('Id of the host application to wait for. Data is buffered while it is offline.'),
    tags: z
      .boolean()
      .optional()
      .describe("Whether sources' tags go beside the analytics. Left out: as `telemetry`."),
    buffer: bufferSchema.describe(
      'The separate buffer for historical replay, with the keys of `buffer`.',
    ),
  })
  .optional()
  .describe(
    'Also publishes tags and analytics as a Sparkplug B 3.0 edge node, to the same broker.',
  );

export type MqttConfig = z.output<typeof mqttSchema>;
export type BufferConfig = z.output<typeof bufferSchema>;
export type TelemetryConfig = z.output<typeof telemetrySchema>;
export type SparkplugConfig = NonNullable<z.output<typeof sparkplugSchema>>;
