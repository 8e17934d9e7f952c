import { createHash } from 'node:crypto';
import type { Frame, FrameLayout } from '../asset/frame.js';
import { UserError } from '../user-error.js';
import { type Database, openDatabase } from './database.js';
import {
  type Block,
  BlockBuilder,
  blockFrames,
  type EncodedBlock,
  encodeBlock,
  hasValue,
} from './history/block.js';
import { deleteSomeHidden, lockImports } from './history/import-lock.js';
import { releaseSomePages } from './history/retention.js';
import {
  type BlockHeader,
  DISCARDED,
  explainFault,
  type HistoryLimits,
  historyPath,
  IMPORT_SHARE,
  LIVE,
  MIGRATIONS,
  readEncoded,
  SELECT_BLOCKS,
  selectNumber,
  storedBytes,
  writeBlock,
} from './history/schema.js';
import { seriesOf, shapeId } from './history/shapes.js';

export interface ImportedAsset {
  readonly layout: FrameLayout;
  /** The inputs that the files have. With none, the asset must have no frames. */
  readonly slots: readonly number[];
}

/** `asset` is an index into the list of assets. Each asset's frames come in rising time. */
export type ImportedFrames = Iterable<readonly { readonly asset: number; readonly frame: Frame }[]>;

const LOCK_WAIT_MS = 600_000;
const TRANSACTION_BYTES = 1e6;
/** For the frames of all assets that wait for their blocks to fill. */
const MAX_WAITING_VALUES = 2e6;

/** Adds the frames to history, all or nothing. `changed` is false if they were all there. */
export function importFrames(
  dataFolder: string,
  limits: HistoryLimits,
  assets: readonly ImportedAsset[],
  batches: ImportedFrames,
): { changed: boolean } {
  const path = historyPath(dataFolder);
  let database: Database | undefined;
  let lock: Database | undefined;
  try {
    database = openDatabase(path, MIGRATIONS);
    // Checkpoints come sooner here than in the daemon, so that it is not left with this work.
    database.pragma('wal_autocheckpoint = 200');
    database.pragma('cache_size = -2000');
    lock = lockImports(dataFolder, LOCK_WAIT_MS);
    if (!lock) throw new UserError(`Another import is writing to ${path}. Try again after it.`);
    while (deleteSomeHidden(database));
    try {
      const staging = new Staging(database, limits, assets);
      for (const batch of batches) for (const { asset, frame } of batch) staging.add(asset, frame);
      return { changed: staging.commit() };
    } finally {
      tidy(database);
    }
  } catch (error) {
    throw explainFault(path, error);
  } finally {
    lock?.close();
    database?.close();
  }
}

function tidy(database: Database): void {
  try {
    while (deleteSomeHidden(database) || releaseSomePages(database, 0));
  } catch {
    // The outcome of the import stands. The daemon or the next import finishes this.
  }
}

interface Target {
  readonly shape: number;
  readonly fullFrames: number;
  readonly periodMs: number;
  readonly frames: BlockBuilder;
}

/** Writes blocks under an origin that readers ignore until `commit`. */
class Staging {
  readonly #database: Database;
  readonly #maxBytes: number;
  readonly #origin: number;
  readonly #targets: Target[];
  /** Stored blocks that this import repeats, and those that it replaces cell for cell. */
  readonly #repeated: number[] = [];
  readonly #replaced: number[] = [];
  #unwritten: { block: EncodedBlock; shape: number; coverage: Buffer }[] = [];
  #unwrittenBytes = 0;
  #importedBytes: number;
  #changed = false;

  constructor(database: Database, limits: HistoryLimits, assets: readonly ImportedAsset[]) {
    this.#database = database;
    this.#maxBytes = limits.maxBytes;
    this.#origin = selectNumber(database, 'SELECT last_import + 1 FROM state');
    const importedSql = `SELECT sum(bytes) FROM blocks WHERE origin > ${LIVE}`;
    this.#importedBytes = selectNumber(database, importedSql);
    const importedCount = assets.filter(({ slots }) => slots.length > 0).length;
    const targetOf = ({ layout, slots }: ImportedAsset): Target => {
      const { name: asset, sampleMs, inputs } = layout;
      const series = slots.map((slot) => seriesOf(inputs[slot]));
      const share = MAX_WAITING_VALUES / importedCount / (1 + slots.length);
      const fullFrames = Math.min(
        blockFrames(slots.length),
        2 ** Math.floor(Math.log2(share + 16)),
      );
      // A block may start just before the period that it fills.
      const frames = new BlockBuilder(slots, slots.length > 0 ? Math.ceil(1.125 * fullFrames) : 0);
      const shape = slots.length > 0 ? shapeId(database, { asset, sampleMs, series }) : 0;
      return { shape, fullFrames, periodMs: fullFrames * sampleMs, frames };
    };
    this.#targets = database.transaction(() => assets.map(targetOf)).immediate();
  }

  add(asset: number, frame: Frame): void {
    const target = this.#targets[asset];
    const { frames, fullFrames, periodMs } = target;
    // Blocks end on a grid, so that exports which overlap give the same blocks where they do.
    const startsPeriod =
      frames.length >= fullFrames / 8 &&
      Math.floor(frame.timeMs / periodMs) > Math.floor(frames.lastMs / periodMs);
    if (startsPeriod || frames.isFull) this.#seal(target);
    frames.push(frame);
  }

  commit(): boolean {
    for (const target of this.#targets) if (target.frames.length > 0) this.#seal(target);
    this.#write();
    const database = this.#database;
    const move = database.prepare(
      'UPDATE blocks SET origin = ? WHERE id IN (SELECT value FROM json_each(?))',
    );
    database
      .transaction(() => {
        move.run(this.#origin, JSON.stringify(this.#repeated));
        move.run(DISCARDED, JSON.stringify(this.#replaced));
        database.prepare('UPDATE state SET last_import = ?').run(this.#origin);
      })
      .immediate();
    return this.#changed;
  }

  #seal(target: Target): void {
    const { shape } = target;
    const decoded = target.frames.take();
    const block = encodeBlock(decoded);
    const coverage = coverageOf(decoded);
    const twin = this.#database
      .prepare<[number, number, Buffer], BlockHeader>(
        `${SELECT_BLOCKS} WHERE shape = ? AND first_ms = ? AND coverage = ?`,
      )
      .get(shape, block.firstMs, coverage);
    if (twin) {
      const { data, words } = readEncoded(this.#database, twin);
      if (data.equals(block.data) && words === block.words) {
        this.#repeated.push(twin.id);
        return;
      }
      this.#replaced.push(twin.id);
    }
    this.#changed = true;
    this.#importedBytes += storedBytes(block) - (twin?.bytes ?? 0);
    if (this.#importedBytes > IMPORT_SHARE * this.#maxBytes) {
      throw new UserError(
        `The import does not fit: imports may fill ${100 * IMPORT_SHARE} % of the ` +
          `${this.#maxBytes / 1e6}MB that history is limited to. Raise \`history.maxSize\`, ` +
          'lengthen `sample`, or import less. Nothing was changed.',
      );
    }
    this.#unwritten.push({ block, shape, coverage });
    this.#unwrittenBytes += storedBytes(block);
    if (this.#unwrittenBytes >= TRANSACTION_BYTES) this.#write();
  }

  #write(): void {
    this.#database
      .transaction(() => {
        for (const { block, shape, coverage } of this.#unwritten) {
          writeBlock(this.#database, block, { shape, coverage, origin: this.#origin });
        }
      })
      .immediate();
    this.#unwritten = [];
    this.#unwrittenBytes = 0;
  }
}

/** Blocks of one shape with the same coverage have values in just the same cells. */
function coverageOf(block: Block): Buffer {
  const hash = createHash('sha256').update(block.timesMs);
  block.columns.forEach((values, column) => {
    if (!values?.includes(Number.NaN)) return;
    const cells = Uint8Array.from(values, (_, row) => Number(hasValue(block, column, row)));
    hash.update(`${column}:`).update(cells);
  });
  return hash.digest().subarray(0, 16);
}
