import { once } from 'node:events';

const CHUNK_CHARACTERS = 1 << 16;

/** Writes many lines to stdout in large pieces, at the pace of whoever reads them. */
export class LineWriter {
  #pending = '';

  /** Returns true when it is time to await `flush`. */
  add(line: string): boolean {
    this.#pending += line;
    return this.#pending.length >= CHUNK_CHARACTERS;
  }

  async flush(): Promise<void> {
    // Room for the worst case spares a pass to measure the text.
    const bytes = Buffer.allocUnsafe(3 * this.#pending.length);
    const hasRoom = process.stdout.write(bytes.subarray(0, bytes.write(this.#pending)));
    this.#pending = '';
    if (!hasRoom) await once(process.stdout, 'drain');
  }
}
