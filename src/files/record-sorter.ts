import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../user-error.js';

/** A record is its time, its kind, and that kind's values, as consecutive doubles. */
export const VALUES_AT = 2;

const FIRST_RUN_VALUES = 1 << 16;
const RUN_VALUES = 1 << 21;
const WINDOW_VALUES = 1 << 12;

/** Stands at a record: `data[at]` is its time. */
export interface RecordCursor {
  readonly data: Float64Array;
  readonly at: number;
}

interface Run {
  data: Float64Array;
  at: number;
  end: number;
  /** The part of the scratch file not yet read, in bytes. */
  position: number;
  readonly endPosition: number;
  readonly index: number;
}

/**
 * Sorts records by time in bounded memory: sorted runs go to a scratch file, and are merged.
 * At one time a higher rank comes first, and then the order of adding.
 */
export class RecordSorter {
  readonly #scratchFolder: string;
  readonly #runValues: number;
  readonly #lengths: number[] = [];
  readonly #ranks: number[] = [];
  readonly #runEnds: number[] = [];
  #data = new Float64Array(0);
  #end = 0;
  #lastAt = 0;
  #isSorted = true;
  #file: number | undefined;
  #count = 0;

  constructor(scratchFolder: string, runValues = RUN_VALUES) {
    this.#scratchFolder = scratchFolder;
    this.#runValues = runValues;
  }

  get count(): number {
    return this.#count;
  }

  /** Returns the number of a new kind of record. */
  addKind(width: number, rank: number): number {
    this.#ranks.push(rank);
    return this.#lengths.push(VALUES_AT + width) - 1;
  }

  add(timeMs: number, kind: number, values: Float64Array): void {
    const length = this.#lengths[kind];
    if (this.#end + length > this.#data.length) this.#makeRoom(length);
    const data = this.#data;
    const at = this.#end;
    data[at] = timeMs;
    data[at + 1] = kind;
    for (let i = VALUES_AT; i < length; i++) data[at + i] = values[i - VALUES_AT];
    if (this.#compare(data, this.#lastAt, data, at) > 0) this.#isSorted = false;
    this.#lastAt = at;
    this.#end += length;
    this.#count++;
  }

  /** All records in order, once. A cursor is valid until the next one is taken. */
  *sorted(): Generator<RecordCursor> {
    try {
      const heap = this.#openRuns().filter((run) => this.#fill(run));
      heap.sort((a, b) => this.#compareRuns(a, b));
      while (heap.length > 0) {
        const run = heap[0];
        yield run;
        run.at += this.#lengths[run.data[run.at + 1]];
        if (!this.#fill(run)) {
          const last = heap.pop() as Run;
          if (last !== run) heap[0] = last;
        }
        this.#siftDown(heap);
      }
    } finally {
      this.close();
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
    this.#data = new Float64Array(0);
    this.#end = 0;
    this.#runEnds.length = 0;
  }

  #compare(a: Float64Array, aAt: number, b: Float64Array, bAt: number): number {
    return a[aAt] - b[bAt] || this.#ranks[b[bAt + 1]] - this.#ranks[a[aAt + 1]];
  }

  #compareRuns(a: Run, b: Run): number {
    return this.#compare(a.data, a.at, b.data, b.at) || a.index - b.index;
  }

  #siftDown(heap: Run[]): void {
    for (let at = 0, child = 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length && this.#compareRuns(heap[child + 1], heap[child]) < 0) child++;
      const run = heap[at];
      if (this.#compareRuns(run, heap[child]) < 0) return;
      heap[at] = heap[child];
      heap[child] = run;
    }
  }

  #makeRoom(length: number): void {
    if (this.#end + length > this.#runValues) this.#spill();
    if (this.#end + length <= this.#data.length) return;
    const size = Math.min(this.#runValues, Math.max(FIRST_RUN_VALUES, 8 * this.#data.length));
    const larger = new Float64Array(Math.max(size, this.#end + length));
    larger.set(this.#data);
    this.#data = larger;
  }

  #spill(): void {
    try {
      if (this.#file === undefined) {
        const path = join(this.#scratchFolder, `trimtab-sort-${randomUUID()}`);
        this.#file = openSync(path, 'wx+', 0o600);
        // With no name, the file goes away however the process ends.
        unlinkSync(path);
      }
      for (const piece of this.#sortedPieces()) writeFileSync(this.#file, piece);
    } catch (error) {
      throw new UserError(
        `Rows could not be sorted in ${this.#scratchFolder}: ${(error as Error).message}. ` +
          'That takes about as much free space as the files.',
      );
    }
    this.#runEnds.push((this.#runEnds.at(-1) ?? 0) + 8 * this.#end);
    this.#end = 0;
    this.#lastAt = 0;
    this.#isSorted = true;
  }

  /** The records in memory, in order. Each piece is overwritten by the next. */
  *#sortedPieces(pieceValues = 16 * WINDOW_VALUES): Generator<Float64Array> {
    const data = this.#data;
    if (this.#isSorted) return yield data.subarray(0, this.#end);
    const starts: number[] = [];
    for (let at = 0; at < this.#end; at += this.#lengths[data[at + 1]]) starts.push(at);
    starts.sort((a, b) => this.#compare(data, a, data, b));
    const piece = new Float64Array(Math.max(pieceValues, this.#longest()));
    let end = 0;
    for (const start of starts) {
      const length = this.#lengths[data[start + 1]];
      if (end + length > piece.length) {
        yield piece.subarray(0, end);
        end = 0;
      }
      for (let i = 0; i < length; i++) piece[end++] = data[start + i];
    }
    yield piece.subarray(0, end);
  }

  #longest(): number {
    return this.#lengths.reduce((longest, length) => Math.max(longest, length), 0);
  }

  #openRuns(): Run[] {
    if (this.#file === undefined) {
      const [data] = this.#sortedPieces(this.#end);
      return [{ data, at: 0, end: data.length, position: 0, endPosition: 0, index: 0 }];
    }
    this.#spill();
    this.#data = new Float64Array(0);
    const windowValues = Math.max(WINDOW_VALUES, 2 * this.#longest());
    return this.#runEnds.map((endPosition, index) => {
      const position = this.#runEnds[index - 1] ?? 0;
      return { data: new Float64Array(windowValues), at: 0, end: 0, position, endPosition, index };
    });
  }

  /** Makes sure that a whole record stands at `run.at`. False at the end of the run. */
  #fill(run: Run): boolean {
    const { data, at, end } = run;
    if (at + 1 < end && at + this.#lengths[data[at + 1]] <= end) return true;
    if (run.position === run.endPosition) return false;
    run.position -= 8 * (end - at);
    const bytes = Math.min(data.byteLength, run.endPosition - run.position);
    const readBytes = readSync(this.#file as number, data, 0, bytes, run.position);
    if (readBytes !== bytes) throw new Error('The scratch file for sorting was cut short');
    run.position += bytes;
    run.at = 0;
    run.end = bytes / 8;
    return true;
  }
}
