const FROM_ONE_ADDRESS = { burst: 5, everyMs: 30_000 };
/** Against guessing from many addresses. It also bounds how many of them are remembered. */
const FROM_ALL = { burst: 50, everyMs: 5000 };

/** Slows the guessing of a password. Each wrong one runs up a debt of time. */
export class AttemptLimit {
  readonly #paidAtMs = new Map<string, number>();
  #allPaidAtMs = 0;

  /** How long that address must wait before a password from it is looked at. */
  waitMs(address: string, nowMs: number): number {
    const waitFor = (paidAtMs: number, { burst, everyMs }: typeof FROM_ALL): number =>
      paidAtMs - nowMs - (burst - 1) * everyMs;
    const own = waitFor(this.#paidAtMs.get(address) ?? 0, FROM_ONE_ADDRESS);
    return Math.max(0, own, waitFor(this.#allPaidAtMs, FROM_ALL));
  }

  noteFailure(address: string, nowMs: number): void {
    for (const [other, paidAtMs] of this.#paidAtMs)
      if (paidAtMs <= nowMs) this.#paidAtMs.delete(other);
    this.#paidAtMs.set(address, (this.#paidAtMs.get(address) ?? nowMs) + FROM_ONE_ADDRESS.everyMs);
    this.#allPaidAtMs = Math.max(this.#allPaidAtMs, nowMs) + FROM_ALL.everyMs;
  }
}
