/** Waiting this many times what a failed try cost leaves 95 % of the link's time to the rest. */
const REST_FACTOR = 19;
const MAX_REST_MS = 300_000;

/** When to try again something that has stopped answering. */
export class BackOff {
  failures = 0;
  retryAtMs = Number.NEGATIVE_INFINITY;
  triedAtMs = Number.NEGATIVE_INFINITY;

  /** One lost reply is ordinary, so the first failure earns no rest. */
  failed(nowMs: number, costMs: number): void {
    this.triedAtMs = nowMs;
    if (++this.failures > 1) this.retryAtMs = nowMs + Math.min(MAX_REST_MS, REST_FACTOR * costMs);
  }

  reset(): void {
    this.failures = 0;
    this.retryAtMs = Number.NEGATIVE_INFINITY;
  }
}

/** Which units of one link are dead, whichever source asked them. */
export class UnitHealth {
  readonly #units = new Map<number, BackOff>();

  isDead(unitId: number): boolean {
    return (this.#units.get(unitId)?.failures ?? 0) > 0;
  }

  isAlive(unitId: number): boolean {
    return this.#units.get(unitId)?.failures === 0;
  }

  /** The dead units that may be tried again now, the longest untried first. */
  dueForRetry(nowMs: number): number[] {
    // With no unit alive, a try holds nobody up.
    const noneAlive = this.#deadCount() === this.#units.size;
    return [...this.#units]
      .filter(([, unit]) => unit.failures > 0 && (noneAlive || unit.retryAtMs <= nowMs))
      .sort(([, a], [, b]) => a.triedAtMs - b.triedAtMs)
      .map(([unitId]) => unitId);
  }

  forgetAll(): void {
    this.#units.clear();
  }

  answered(unitId: number): void {
    if (this.isDead(unitId) && this.#deadCount() === this.#units.size) {
      // The line itself was down, so the other units are likely back too.
      for (const unit of this.#units.values()) unit.retryAtMs = Number.NEGATIVE_INFINITY;
    }
    this.#of(unitId).reset();
  }

  failed(unitId: number, nowMs: number, costMs: number): void {
    this.#of(unitId).failed(nowMs, costMs * Math.max(1, this.#deadCount()));
  }

  #deadCount(): number {
    let count = 0;
    for (const unit of this.#units.values()) if (unit.failures > 0) count++;
    return count;
  }

  #of(unitId: number): BackOff {
    const unit = this.#units.get(unitId) ?? new BackOff();
    this.#units.set(unitId, unit);
    return unit;
  }
}
