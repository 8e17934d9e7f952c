const UNITS_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
export const DURATION_PATTERN = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;

const TWO_DIGITS = Array.from({ length: 100 }, (_, n) => String(n).padStart(2, '0'));
let lastHour = { startMs: Number.NaN, text: '' };

/** `toISOString` is slow, and times come in order, so it is asked only once for each hour. */
export function isoTime(timeMs: number): string {
  const wholeMs = Math.trunc(timeMs);
  const startMs = Math.floor(wholeMs / UNITS_MS.h) * UNITS_MS.h;
  if (startMs !== lastHour.startMs) {
    // biome-ignore lint/style/noRestrictedGlobals: formats the time it is given, and reads no clock
    lastHour = { startMs, text: new Date(startMs).toISOString().slice(0, -'00:00.000Z'.length) };
  }
  const seconds = Math.floor((wholeMs - startMs) / 1000);
  const ms = wholeMs - startMs - 1000 * seconds;
  const fraction = ms === 0 ? '.000Z' : `.${String(ms).padStart(3, '0')}Z`;
  return `${lastHour.text}${TWO_DIGITS[Math.floor(seconds / 60)]}:${TWO_DIGITS[seconds % 60]}${fraction}`;
}

/** Reads `100ms`, `1s`, `10m`, `4h` or `90d`. Anything else gives undefined. */
export function parseDurationMs(text: string): number | undefined {
  const match = DURATION_PATTERN.exec(text.trim());
  if (!match) return undefined;
  return Math.round(Number(match[1]) * UNITS_MS[match[2] as keyof typeof UNITS_MS]);
}

/** The exact duration, as the configuration would write it. */
export function durationText(durationMs: number): string {
  const [unit, unitMs] = Object.entries(UNITS_MS).find(([, ms]) => durationMs % ms === 0) ?? [
    'ms',
    1,
  ];
  return `${durationMs / unitMs}${unit}`;
}

/** A duration for people to read, such as `2.5h`. */
export function roughDurationText(durationMs: number): string {
  const [unit, unitMs] = Object.entries(UNITS_MS).find(([, ms]) => durationMs >= ms) ?? ['s', 1000];
  return `${Number((durationMs / unitMs).toFixed(1))}${unit}`;
}

/** Gives how far a zone's clocks are ahead of UTC at an instant. Throws for an unknown zone. */
export function utcOffsetsOf(timeZone: string): (timeMs: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (timeMs) => {
    const [, sign, hours = 0, minutes = 0] =
      /GMT([-+])(\d\d):(\d\d)/.exec(format.format(timeMs)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * UNITS_MS.h + Number(minutes) * UNITS_MS.m);
  };
}
