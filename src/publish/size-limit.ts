/** No broker refuses a packet this small, so a lost connection says nothing about its size. */
const ALWAYS_ALLOWED_BYTES = 1000;
const HANG_UPS_TO_SUSPECT = 3;

/**
 * Learns the size limit of a broker that does not state it. MQTT 3.1.1 has no way to refuse a
 * packet but to hang up, so sending the same one again would loop for ever.
 */
export class SizeLimit {
  /** The smallest packet known, or strongly suspected, to be too large. */
  refusedBytes = Infinity;
  private acceptedBytes = ALWAYS_ALLOWED_BYTES;
  private hangUps = 0;

  /** What to split a message to. */
  get safeBytes(): number {
    return Math.min(this.refusedBytes - 1, Math.max(this.refusedBytes / 2, this.acceptedBytes));
  }

  accepted(bytes: number): void {
    if (bytes <= this.acceptedBytes) return;
    this.acceptedBytes = bytes;
    if (this.refusedBytes === Infinity) this.hangUps = 0;
  }

  refused(bytes: number): void {
    this.refusedBytes = Math.min(this.refusedBytes, bytes);
    this.acceptedBytes = Math.min(this.acceptedBytes, Math.floor(bytes / 2));
  }

  /** The broker hung up with a packet of this size, and none larger, unacknowledged. */
  hungUpOn(bytes: number): void {
    if (bytes <= Math.max(this.acceptedBytes, ALWAYS_ALLOWED_BYTES)) return;
    if (++this.hangUps >= HANG_UPS_TO_SUSPECT) this.refused(bytes);
  }

  /** The next connection may be to a broker with other settings. */
  forgetAccepted(): void {
    this.acceptedBytes = Math.min(this.acceptedBytes, ALWAYS_ALLOWED_BYTES);
  }
}
