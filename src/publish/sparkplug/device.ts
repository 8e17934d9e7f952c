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
  /** For each list of names, the metrics that have been looked up: scans repeat the same list. */
  private metricsByPlace = new WeakMap<readonly string[], (Current | undefined)[]>();
  private readonly newAlias: () => number;

  constructor(id: string, newAlias: () => number) {
    this.id = id;
    this.newAlias = newAlias;
  }

  update(names: readonly string[], timeMs: number, { values }: Readings): void {
    this.latestMs = timeMs;
    if (timeMs < this.toldUpToMs) this.toldUpToMs = -Infinity;
    const known = this.knownOf(names);
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (value === undefined) continue;
      const metric = known[index] ?? this.lookUp(names, index);
      metric.value = value;
      metric.timeMs = timeMs;
      if (value !== null) this.makeFit(metric, value);
    }
  }

  keepOnly(isKept: (name: string) => boolean): void {
    for (const name of this.metrics.keys()) {
      if (isKept(name)) continue;
      this.metrics.delete(name);
      this.metricsByPlace = new WeakMap();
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
    const known = this.knownOf(names);
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (value === undefined) continue;
      const metric = known[index] ?? this.lookUp(names, index);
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
    const known = this.knownOf(names);
    for (let index = 0; index < values.length; index++) {
      const read = values[index];
      if (read === undefined) continue;
      const { alias, datatype } = known[index] ?? this.lookUp(names, index);
      const value = read !== null && fits(read, datatype) ? read : null;
      metrics.push({ alias, datatype, timeMs, value, isHistorical });
    }
    return metrics;
  }

  private knownOf(names: readonly string[]): (Current | undefined)[] {
    let known = this.metricsByPlace.get(names);
    if (!known) {
      known = names.map(() => undefined);
      this.metricsByPlace.set(names, known);
    }
    return known;
  }

  private lookUp(names: readonly string[], index: number): Current {
    const name = names[index];
    let metric = this.metrics.get(name);
    if (!metric) {
      const timeMs = this.latestMs;
      metric = { alias: this.newAlias(), datatype: Datatype.double, value: null, timeMs };
      this.metrics.set(name, metric);
      this.revision++;
    }
    this.knownOf(names)[index] = metric;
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
