import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { UserError } from '../user-error.js';
import {
  type Database,
  isLocked,
  type Migrations,
  neverWaitForLocks,
  openDatabase,
  openDatabaseIfPresent,
} from './database.js';
import { checkPages } from './set-aside.js';

export const MODELS_FILE = 'models.db';
const VERSIONS_KEPT = 20;
const CLOSING_WAIT_MS = 2000;

const MIGRATIONS: Migrations = [
  `CREATE TABLE models (
     asset TEXT NOT NULL,
     part TEXT NOT NULL,
     version INTEGER NOT NULL,
     trained_at_ms INTEGER NOT NULL,
     from_ms INTEGER NOT NULL,
     to_ms INTEGER NOT NULL,
     frame_count INTEGER NOT NULL,
     automatic INTEGER NOT NULL,
     approval INTEGER NOT NULL,
     rolled_back INTEGER NOT NULL,
     fit_key TEXT NOT NULL,
     checksum INTEGER NOT NULL, -- CRC-32 of the body, whose damage SQLite cannot see
     body TEXT NOT NULL,
     PRIMARY KEY (asset, part, version)
   ) STRICT;
   CREATE TABLE checkpoints (
     owner TEXT PRIMARY KEY, checksum INTEGER NOT NULL, body TEXT NOT NULL
   ) STRICT;
   CREATE TABLE resets (asset TEXT PRIMARY KEY, time_ms INTEGER NOT NULL) STRICT;`,
];

export interface NewModel {
  readonly asset: string;
  /** Which of the asset's models, such as `benchmark` or `monitors/process`. */
  readonly part: string;
  readonly trainedAtMs: number;
  readonly fromMs: number;
  readonly toMs: number;
  readonly frameCount: number;
  /** Trained by the daemon, not by a person. */
  readonly automatic: boolean;
  /** The settings that it was trained under. */
  readonly fitKey: string;
  readonly body: unknown;
}

export interface ModelVersion extends Omit<NewModel, 'body'> {
  /** The parts of one training share it. */
  readonly version: number;
  /** 0 if it was never approved; else it rises with each approval for the asset. */
  readonly approval: number;
  readonly rolledBack: boolean;
}

/** Trained models by version, and what each asset has learned online since. */
export class ModelStore {
  readonly #database: Database;
  #seenDataVersion: unknown;

  private constructor(database: Database) {
    this.#database = database;
    this.hasChanged();
  }

  static open(dataFolder: string): ModelStore {
    return new ModelStore(openDatabase(join(dataFolder, MODELS_FILE), MIGRATIONS));
  }

  /** Its writes give way to another process's, and never hold up a scan. */
  static openForDaemon(dataFolder: string, onDiscarded: (name: string) => void): ModelStore {
    const store = ModelStore.open(dataFolder);
    try {
      checkPages(store.#database);
      for (const name of store.#discardDamaged()) onDiscarded(name);
    } catch (error) {
      store.close();
      throw error;
    }
    neverWaitForLocks(store.#database);
    return store;
  }

  /** Creates no file. Where there is none, there is nothing to change either. */
  static read(dataFolder: string): ModelStore {
    return new ModelStore(openDatabaseIfPresent(join(dataFolder, MODELS_FILE), MIGRATIONS));
  }

  /** Stores all or none. The models of one asset become its next version. */
  add(models: readonly NewModel[]): void {
    const nextVersion = this.#database
      .prepare<[string], number>('SELECT coalesce(max(version), 0) + 1 FROM models WHERE asset = ?')
      .pluck();
    const insert = this.#database.prepare(
      `INSERT INTO models VALUES (:asset, :part, :version, :trainedAtMs, :fromMs, :toMs,
                                  :frameCount, :automatic, 0, 0, :fitKey, :checksum, :body)`,
    );
    const prune = this.#database.prepare(
      `DELETE FROM models WHERE asset = :asset AND part = :part AND approval = 0 AND version NOT IN
         (SELECT version FROM models WHERE asset = :asset AND part = :part
          ORDER BY version DESC LIMIT ${VERSIONS_KEPT})`,
    );
    const addAll = this.#database.transaction(() => {
      const versions = new Map(models.map(({ asset }) => [asset, nextVersion.get(asset)]));
      for (const model of models) {
        const [version, body] = [versions.get(model.asset), JSON.stringify(model.body)];
        insert.run({ ...model, version, automatic: +model.automatic, checksum: crc32(body), body });
        prune.run(model);
      }
    });
    addAll.immediate();
  }

  /** Also takes back a rollback. */
  approve(asset: string, version: number): void {
    this.#database
      .prepare(
        `UPDATE models SET rolled_back = 0, approval = (SELECT max(approval) + 1 FROM models WHERE asset = :asset)
         WHERE asset = :asset AND version = :version`,
      )
      .run({ asset, version });
  }

  rollBack(asset: string, version: number): void {
    const sql = 'UPDATE models SET rolled_back = 1 WHERE asset = ? AND version = ?';
    this.#database.prepare(sql).run(asset, version);
  }

  /** Newest first. */
  versions(asset: string): ModelVersion[] {
    type Flag = 'automatic' | 'rolledBack';
    return this.#database
      .prepare<[string], Omit<ModelVersion, Flag> & Record<Flag, number>>(
        `SELECT asset, part, version, trained_at_ms AS trainedAtMs, from_ms AS fromMs,
                to_ms AS toMs, frame_count AS frameCount, automatic, approval,
                rolled_back AS rolledBack, fit_key AS fitKey
         FROM models WHERE asset = ? ORDER BY version DESC, part`,
      )
      .all(asset)
      .map((row) => ({ ...row, automatic: row.automatic === 1, rolledBack: row.rolledBack === 1 }));
  }

  body({ asset, part, version }: ModelVersion): unknown {
    const sql = 'SELECT checksum, body FROM models WHERE asset = ? AND part = ? AND version = ?';
    return this.#readJson(sql, asset, part, version);
  }

  /** Whether another process has written since this was last asked. */
  hasChanged(): boolean {
    const before = this.#seenDataVersion;
    this.#seenDataVersion = this.#database.pragma('data_version', { simple: true });
    return this.#seenDataVersion !== before;
  }

  /** `owner` is the root of an asset's or a group's topics. */
  checkpoint(owner: string): unknown {
    return this.#readJson('SELECT checksum, body FROM checkpoints WHERE owner = ?', owner);
  }

  /** Returns false, having stored nothing, when another process holds the lock. */
  saveCheckpoints(byOwner: ReadonlyMap<string, () => unknown>): boolean {
    const save = this.#database.prepare('INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)');
    return this.#writeUnlessLocked(() => {
      for (const [owner, checkpoint] of byOwner) {
        const body = JSON.stringify(checkpoint());
        save.run(owner, crc32(body), body);
      }
    });
  }

  /** History and models from before this time are of a plant that has since been rebuilt. */
  resetAtMs(asset: string): number | undefined {
    const sql = 'SELECT time_ms FROM resets WHERE asset = ?';
    return this.#database.prepare<[string], number>(sql).pluck().get(asset);
  }

  /** Returns false, having stored nothing, when another process holds the lock. */
  markReset(asset: string, timeMs: number): boolean {
    const mark = this.#database.prepare('INSERT OR REPLACE INTO resets VALUES (?, ?)');
    return this.#writeUnlessLocked(() => mark.run(asset, timeMs));
  }

  undoReset(asset: string): void {
    this.#database.prepare('DELETE FROM resets WHERE asset = ?').run(asset);
  }

  /** For the daemon's last save, when there is no scan left to hold up. */
  waitForLocks(): void {
    this.#database.pragma(`busy_timeout = ${CLOSING_WAIT_MS}`);
  }

  close(): void {
    this.#database.close();
  }

  /** Returns their names. It writes only if there are some, since the disk may be full. */
  #discardDamaged(): string[] {
    const database = this.#database;
    database.function('crc32', (body) => crc32(body as string));
    const names = {
      models: "'Version ' || version || ' of ' || asset || ' ' || part",
      checkpoints: "'What ' || owner || ' had learned'",
    };
    return Object.entries(names).flatMap(([table, name]) => {
      const damaged = `FROM ${table} WHERE crc32(body) != checksum`;
      const found = database.prepare<[], string>(`SELECT ${name} ${damaged}`).pluck().all();
      if (found.length > 0) database.exec(`DELETE ${damaged}`);
      return found;
    });
  }

  #writeUnlessLocked(write: () => void): boolean {
    try {
      this.#database.transaction(write).immediate();
      return true;
    } catch (error) {
      if (isLocked(error)) return false;
      throw error;
    }
  }

  #readJson(sql: string, ...keys: (string | number)[]): unknown {
    const row = this.#database
      .prepare<unknown[], { checksum: number; body: string }>(sql)
      .get(...keys);
    if (row && crc32(row.body) !== row.checksum) {
      throw new UserError(
        `${this.#database.name}: ${keys.join(' ')} is damaged. \`trimtab run\` discards it when it starts.`,
      );
    }
    return row && JSON.parse(row.body);
  }
}
