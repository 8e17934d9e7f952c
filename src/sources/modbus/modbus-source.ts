import type { ModbusSourceConfig } from '../../config/modbus-schema.js';
import type { Scan, Source } from '../source.js';
import { type Endpoint, endpointName } from './endpoint.js';
import { CLOSED, Link, type LinkUser } from './link.js';
import type { PlannedTag } from './read-plan.js';
import { type Readings, UnitReader } from './unit-reader.js';

/** Waiting out every other unit too would leave the last scan's values standing for long. */
const SILENT_UNITS_OF_A_CUT_LINE = 3;

/** Sources with the same URL share one link. `nowMs` paces retries, and must never step back. */
export function createModbusSource(
  config: ModbusSourceConfig,
  nowMs: () => number = () => performance.now(),
): Source {
  return new ModbusSource(config, nowMs);
}

class ModbusSource implements Source {
  readonly tagNames: readonly string[];
  readonly #nowMs: () => number;
  readonly #closing = new AbortController();
  readonly #user: LinkUser;
  readonly #link: Link;
  readonly #units: readonly UnitReader[];
  /** An array that holds only numbers keeps them unboxed, which spares the garbage collector. */
  readonly #unreadValues: readonly number[];
  #latestScan: Promise<Scan> | undefined;

  constructor(config: ModbusSourceConfig, nowMs: () => number) {
    const { endpoint, timeoutMs, pauseMs, tags } = config;
    this.tagNames = tags.map((tag) => tag.name);
    this.#unreadValues = tags.map(() => Number.NaN);
    this.#nowMs = nowMs;
    this.#user = { endpoint, timeoutMs, pauseMs, closed: this.#closing.signal };
    this.#link = Link.join(this.#user);
    const tagsByUnit = new Map<number, PlannedTag[]>();
    for (const [index, tag] of tags.entries()) {
      const unitTags = tagsByUnit.get(tag.unitId) ?? [];
      tagsByUnit.set(tag.unitId, unitTags);
      unitTags.push({ tag, index });
    }
    this.#units = [...tagsByUnit.values()].map(
      (unitTags) => new UnitReader(unitTags, config, this.#link, this.#user),
    );
  }

  scan(): Promise<Scan> {
    this.#latestScan = this.#readUnits();
    return this.#latestScan;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#link.leave(this.#user);
    await this.#latestScan;
  }

  async #readUnits(): Promise<Scan> {
    const readings: Readings = {
      values: this.#unreadValues.slice(),
      quality: new Map(),
    };
    const health = this.#link.units;
    const retries = health
      .dueForRetry(this.#nowMs())
      .flatMap((unitId) => this.#units.filter((unit) => unit.unitId === unitId));
    const unread = new Set(this.#units);
    let anyAnswered = false;
    let newlySilentInARow = 0;
    for (const unit of [
      ...this.#units.filter(({ unitId }) => !health.isDead(unitId)),
      ...retries,
    ]) {
      const wasAlive = health.isAlive(unit.unitId);
      const silence = await unit.read(readings, this.#nowMs);
      unread.delete(unit);
      if (silence?.reason === 'no connection') return this.#linkDown(silence.fault);
      if (!silence) [anyAnswered, newlySilentInARow] = [true, 0];
      // A scan spends one try on units that are known to be dead.
      else if (retries.includes(unit)) break;
      else if (wasAlive && ++newlySilentInARow === SILENT_UNITS_OF_A_CUT_LINE) break;
    }
    for (const unit of unread) unit.skip(readings);
    if (this.#closing.signal.aborted) return this.#linkDown(CLOSED.fault);
    if (anyAnswered) return readings;
    return { ...readings, fault: silenceFault(this.#user.endpoint, this.#units) };
  }

  #linkDown(fault: string): Scan {
    return {
      values: this.tagNames.map(() => null),
      quality: new Map(this.tagNames.map((_, index) => [index, CLOSED.reason])),
      fault: this.#closing.signal.aborted ? CLOSED.fault : fault,
    };
  }
}

function silenceFault(endpoint: Endpoint, units: readonly UnitReader[]): string {
  const name = endpointName(endpoint);
  const who = units.length === 1 ? `unit ${units[0].unitId}` : 'any unit';
  if (units.some(({ reason }) => reason.startsWith('gateway'))) {
    return `${name}: the gateway cannot reach ${who}. Check unitId, and the line behind the gateway`;
  }
  const what = units.some(({ reason }) => reason === 'bad reply') ? 'readable reply' : 'reply';
  const remedy =
    'path' in endpoint
      ? 'Check unitId, baudRate, parity and the wiring'
      : 'Check unitId and timeout, and whether the device speaks modbus-tcp or modbus-rtu-tcp';
  return `${name}: no ${what} from ${who}. ${remedy}`;
}
