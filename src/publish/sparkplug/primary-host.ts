/** Follows a host application's STATE messages, across connections. */
export class PrimaryHost {
  readonly topic: string;
  private onlineAtMs = -Infinity;

  constructor(id: string) {
    this.topic = `spBv1.0/STATE/${id}`;
  }

  /** Whether the host is online. Undefined for a malformed message, or the will of a past life. */
  read(payload: Buffer | string): boolean | undefined {
    try {
      const { online, timestamp } = JSON.parse(String(payload));
      if (typeof online !== 'boolean' || typeof timestamp !== 'number') return undefined;
      if (timestamp < this.onlineAtMs) return undefined;
      if (online) this.onlineAtMs = timestamp;
      return online;
    } catch {
      return undefined;
    }
  }
}
