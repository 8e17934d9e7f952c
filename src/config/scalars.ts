import { z } from 'zod';
import { DURATION_PATTERN, parseDurationMs } from '../asset/time-text.js';

const DURATION_HELP = 'must be a duration such as 100ms, 1s, 10m, 4h or 90d';
const SIZE_HELP = 'must be a size such as 500MB or 2GB';
const UNIT_BYTES = { KB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12 } as const;

/** A duration, which may be 0, in milliseconds. */
export const durationOrZeroMs = z
  .union([z.string().meta({ pattern: DURATION_PATTERN.source }), z.literal(0)], DURATION_HELP)
  .meta({ title: 'duration' })
  .transform((written, context): number => {
    const parsedMs = written === 0 ? 0 : parseDurationMs(written);
    if (parsedMs === undefined) context.addIssue(DURATION_HELP);
    return parsedMs ?? z.NEVER;
  });

export const durationMs = durationOrZeroMs.refine((ms) => ms > 0, 'must be longer than zero');

export const sizeBytes = z
  .string(SIZE_HELP)
  .meta({ title: 'size' })
  .transform((written, context): number => {
    const match = /^(\d+(?:\.\d+)?) ?([KMGT]B)$/.exec(written.trim().toUpperCase());
    if (!match) {
      context.addIssue(SIZE_HELP);
      return z.NEVER;
    }
    return Math.round(Number(match[1]) * UNIT_BYTES[match[2] as keyof typeof UNIT_BYTES]);
  });

/** YAML reads a name such as 101 as a number. */
const writtenName = z
  .union([z.string(), z.int().transform(String)], 'must be a name')
  .meta({ title: 'name' });

export const tagName = writtenName.pipe(
  z.string().min(1, 'must not be empty').max(256, 'must be at most 256 characters'),
);

/** A name that becomes one level of an MQTT topic. */
export const topicName = writtenName.pipe(
  z
    .string()
    .min(1, 'must not be empty')
    .max(128, 'must be at most 128 characters')
    .regex(
      /^[^/+#\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]*$/u,
      'becomes part of an MQTT topic, so it must not hold /, +, # or control characters',
    ),
);

export interface ListenAddress {
  readonly host: string;
  readonly port: number;
}

/** `127.0.0.1:8080`, or a port alone. */
export function loopbackAddress(help: string): z.ZodType<ListenAddress, string | number> {
  return z.union([z.string(), z.int()], help).transform((written, context) => {
    const match = /^(?:(127(?:\.\d{1,3}){3}|localhost|\[::1\]):)?(\d{1,5})$/.exec(String(written));
    if (!match || Number(match[2]) > 65_535) {
      context.addIssue(help);
      return z.NEVER;
    }
    return { host: (match[1] ?? '127.0.0.1').replace(/[[\]]/g, ''), port: Number(match[2]) };
  });
}
