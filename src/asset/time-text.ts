const UNITS_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
export const DURATION_PATTERN = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;

export function isoTime(timeMs: number): string {
  // biome-ignore lint/style/noRestrictedGlobals: formats the time it is given, and reads no clock
  return new Date(timeMs).toISOString();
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
