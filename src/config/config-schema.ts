import { z } from 'zod';
import { utcOffsetsOf } from '../asset/time-text.js';
import { assetSchema } from './asset-schema.js';
import { MODBUS_SCHEMES, type ModbusSourceConfig, modbusSourceSchema } from './modbus-schema.js';
import { bufferSchema, mqttSchema, sparkplugSchema, telemetrySchema } from './mqtt-schema.js';
import { type OpcuaSourceConfig, opcuaSourceSchema } from './opcua-schema.js';
import { plainWording, problemsFrom } from './problems.js';
import { durationMs, sizeBytes, topicName } from './scalars.js';
import { webSchema } from './web-schema.js';

const MAX_ASSETS = 5000;
const MAX_SOURCES = 1000;
const OPCUA_SCHEME = 'opc.tcp:';
const SCHEMES: readonly string[] = [...MODBUS_SCHEMES, OPCUA_SCHEME];

export type SourceConfig = ModbusSourceConfig | OpcuaSourceConfig;

export const isOpcuaUrl = (url: string): boolean => url.toLowerCase().startsWith(OPCUA_SCHEME);

/** The URL's scheme picks the schema, so that faults are worded for the protocol that was meant. */
const sourceSchema = z
  .looseObject({
    url: z
      .string()
      .refine(
        (url) => SCHEMES.some((scheme) => url.toLowerCase().startsWith(scheme)),
        `must start with ${SCHEMES.map((scheme) => `${scheme}//`).join(' or ')}`,
      ),
  })
  .transform((written, context): SourceConfig => {
    const schema = isOpcuaUrl(written.url) ? opcuaSourceSchema : modbusSourceSchema;
    const result = schema.safeParse(written, { error: plainWording });
    for (const { path, message } of problemsFrom(result.error?.issues ?? [])) {
      context.addIssue({ code: 'custom', path: [...path], message });
    }
    return result.data ?? z.NEVER;
  });

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(utcOffsetsOf(timeZone));
  } catch {
    return false;
  }
}

function named<Schema extends z.ZodType>(schema: Schema, most: number) {
  return z
    .record(topicName, z.unknown())
    .refine((all) => Object.keys(all).length <= most, `must have at most ${most} entries`)
    .pipe(z.record(z.string(), schema))
    .nullish();
}

export const configSchema = z.strictObject({
  gateway: topicName.describe('Its topics are under `trimtab/<gateway>/`.'),
  data: z.string().default('./data').describe('The folder for history, models and the buffer.'),
  timezone: z
    .string()
    .refine(isTimeZone, 'must be a time zone such as UTC, Europe/Berlin or Asia/Shanghai')
    .optional()
    .describe(
      "The plant's zone, such as `Europe/Berlin`: for file times that carry no offset, the ledger's shifts and months, and the report.",
    ),
  dateOrder: z
    .enum(['DMY', 'MDY', 'YMD'])
    .optional()
    .describe('For files whose dates cannot show it.'),
  logLevel: z
    .enum(['debug', 'info', 'warn', 'error'])
    .default('info')
    .describe('The least level that is logged.'),
  mqtt: mqttSchema,
  buffer: bufferSchema,
  telemetry: telemetrySchema,
  sparkplug: sparkplugSchema,
  history: z
    .strictObject({
      maxSize: sizeBytes.prefault('4GB').describe('The most disk that history may take.'),
      maxAge: durationMs
        .prefault('730d')
        .describe('Older live frames are dropped. Imported ones never are.'),
    })
    .prefault({})
    .describe('Bounds of the stored frames.'),
  web: webSchema,
  sources: named(sourceSchema, MAX_SOURCES).describe(
    "Devices and servers, by name. A tag's name is unique in the gateway.",
  ),
  assets: named(assetSchema, MAX_ASSETS).describe('Turbines, boilers, cells and columns, by name.'),
});
