import type { TelemetryConfig } from '../config/mqtt-schema.js';
import type { Readings, Value } from './packed-scan.js';

type Settings = Exclude<TelemetryConfig, false>;
type Band = Settings['deadband'];

/** Leaves out of a source's scans what has not moved since it was last sent. */
export class DeadbandFilter {
  readonly tagNames: readonly string[];
  private readonly bands: readonly Band[] | undefined;
  private readonly heartbeatMs: number;
  private sentValues: Readings['values'][number][] = [];
  private sentReasons = new Map<number, string>();
  private wholeAtMs = -Infinity;

  constructor(tagNames: readonly string[], { deadband, deadbands, heartbeat }: Settings) {
    this.tagNames = tagNames;
    const bands = tagNames.map((name) => deadbands.get(name) ?? deadband);
    this.bands = bands.some((band) => band !== undefined) ? bands : undefined;
    this.heartbeatMs = heartbeat;
  }

  /** Makes the next scan go whole. */
  reset(): void {
    this.wholeAtMs = -Infinity;
  }

  /** Undefined if there is nothing to send. */
  filter(timeMs: number, scan: Readings): Readings | undefined {
    const { bands, sentValues, sentReasons } = this;
    if (!bands) return scan;
    const sinceWholeMs = timeMs - this.wholeAtMs;
    if (sinceWholeMs >= this.heartbeatMs || sinceWholeMs < 0) {
      this.wholeAtMs = timeMs;
      this.sentValues = [...scan.values];
      this.sentReasons = new Map(scan.quality);
      return scan;
    }
    let hasChange = false;
    const values = scan.values.map((value, index) => {
      const band = bands[index];
      const reason = value === null ? scan.quality.get(index) : undefined;
      const isSameReason = value !== null || reason === sentReasons.get(index);
      if (band && isSameReason && isWithin(band, value, sentValues[index])) return undefined;
      hasChange = true;
      sentValues[index] = value;
      if (reason !== undefined) sentReasons.set(index, reason);
      return value;
    });
    return hasChange ? { values, quality: scan.quality } : undefined;
  }
}

function isWithin(
  { absolute, share }: NonNullable<Band>,
  value: Value | null | undefined,
  sent: Value | null | undefined,
): boolean {
  if (typeof value === 'number' && typeof sent === 'number') {
    return Math.abs(value - sent) <= absolute + share * Math.abs(sent);
  }
  if (typeof value === 'bigint' && typeof sent === 'bigint') {
    return Math.abs(Number(value - sent)) <= absolute + share * Math.abs(Number(sent));
  }
  return value === sent;
}
