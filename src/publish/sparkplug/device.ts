import type { Readings, Value } from '../packed-scan.js';
import { Datatype, datatypeOf, fits, type Metric } from './payload.js';

interface Current {
  readonly alias: number;
  datatype: Datatype;
  value: Value | null;
  timeMs: number;
}

/** A source or an asset as Sparkplug sees it: a set of typed metrics with current values. */
export class Device {
  readonly id: string;
  isAlive = true;
  /** Rises when the set of metrics or a datatype changes, which needs a new birth. */
  revision = 0;
  /** The host has had every change up to this time, so an earlier one is no longer current. */
  private toldUpToMs = -Infinity;
  private latestMs = 0;
  private readonly metrics = new Map<string, Current>();
  private readonly newAlias: () => number;

  constructor(id: string, newAlias: () => number) {
    this.id = id;
    this.newAlias = newAlias;
  }

  update(names: readonly string[], timeMs: number, { values }: Readings): void {
    this.latestMs = timeMs;
    if (timeMs < this.toldUpToMs) this.toldUpToMs = -Infinity;
    for (const [index, value] of values.entries()) {
      if (value === undefined) continue;
      const metric = this.metric(names[index]);
      metric.value = value;
      metric.timeMs = timeMs;
      if (value !== null) this.makeFit(metric, value);
    }
  }

  keepOnly(isKept: (name: string) => boolean): void {
    for (const name of this.metrics.keys()) {
      if (isKept(name)) continue;
      this.metrics.delete(name);
      this.revision++;
    }
  }

  /** Every metric's current value, for the host. */
  snapshot(isBirth: boolean): Metric[] {
    this.toldUpToMs = this.latestMs;
    return Array.from(this.metrics, ([name, metric]) => ({ ...metric, ...(isBirth && { name }) }));
  }

  isOutdated(timeMs: number): boolean {
    return timeMs < this.toldUpToMs;
  }

  /** Old data may need a metric that is no longer read, so a birth may be due after this. */
  declare(names: readonly string[], { values }: Readings): void {
    for (const [index, value] of values.entries()) {
      if (value === undefined) continue;
      const metric = this.metric(names[index]);
      if (value !== null) this.makeFit(metric, value);
    }
  }

  /** The metrics of a data message that has been declared. */
  data(
    names: readonly string[],
    timeMs: number,
    { values }: Readings,
    isHistorical: boolean,
  ): Metric[] {
    const metrics: Metric[] = [];
    for (const [index, read] of values.entries()) {
      if (read === undefined) continue;
      const { alias, datatype } = this.metric(names[index]);
      const value = read !== null && fits(read, datatype) ? read : null;
      metrics.push({ alias, datatype, timeMs, value, isHistorical });
    }
    return metrics;
  }

  private metric(name: string): Current {
    let metric = this.metrics.get(name);
    if (!metric) {
      const timeMs = this.latestMs;
      metric = { alias: this.newAlias(), datatype: Datatype.double, value: null, timeMs };
      this.metrics.set(name, metric);
      this.revision++;
    }
    return metric;
  }

  /** The current value has the last word on the datatype. */
  private makeFit(metric: Current, value: Value): void {
    if (fits(value, metric.datatype)) return;
    const datatype = datatypeOf(value);
    if (metric.value !== null && !fits(metric.value, datatype)) return;
    metric.datatype = datatype;
    this.revision++;
  }
}
