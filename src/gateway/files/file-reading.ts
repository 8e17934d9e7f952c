import type { FrameLayout } from '../../asset/frame.js';
import { type Claim, claimColumns, groupByColumn } from '../../files/column-claims.js';
import { type Conventions, surveyConventions } from '../../files/conventions.js';
import type { Named } from '../../files/header.js';
import { openSheets } from '../../files/open-sheets.js';
import type { RecordSorter } from '../../files/record-sorter.js';
import { type Series, Words } from '../../files/series.js';
import { nameKey, quoted, quotedList } from '../../files/sheet.js';
import { missingAssetColumn, openTable, type Table } from '../../files/table.js';
import { type RowClock, TableReader } from '../../files/table-reader.js';
import type { DateOrder } from '../../files/time-cell.js';
import type { TimeZone } from '../../files/time-zone.js';
import { UserError } from '../../user-error.js';
import type { Route } from './file-framing.js';

export interface ReadingSettings {
  readonly layouts: readonly FrameLayout[];
  /** The assets to read for. */
  readonly assets: readonly number[];
  readonly zone?: TimeZone;
  readonly dateOrder?: DateOrder;
  readonly startMs?: number;
  readonly assetColumn?: string;
}

/** A series, and an input that it feeds. */
export interface Feed {
  readonly asset: number;
  readonly slot: number;
  readonly series: Series;
}

export interface SheetReading {
  readonly table: Table;
  readonly conventions: Conventions;
  /** One, unless assets with different samples count off the rows of a table with no times. */
  readonly readers: readonly TableReader[];
  readonly feeds: readonly Feed[];
  readonly unmatched: readonly string[];
}

/** Reads files, one after another, into a sorter, and notes where each record is to go. */
export class FileReading {
  readonly words = new Words();
  readonly sheets: SheetReading[] = [];
  /** By kind of record. */
  readonly routes: Route[] = [];
  readonly #settings: ReadingSettings;
  readonly #sorter: RecordSorter;
  readonly #classNames: readonly string[];
  readonly #expectedNames: readonly string[];
  readonly #assetsByName: ReadonlyMap<string, number>;
  /** By asset and slot: where the next file with no times carries on. */
  readonly #nextMs = new Map<string, number>();

  constructor(settings: ReadingSettings, sorter: RecordSorter) {
    const { layouts, assets } = settings;
    this.#settings = settings;
    this.#sorter = sorter;
    const inputs = assets.flatMap((asset) => layouts[asset].inputs);
    const namesOf = (some: typeof inputs): string[] => [
      ...new Set(some.flatMap(({ from, name }) => [from, name])),
    ];
    this.#expectedNames = namesOf(inputs);
    this.#classNames = namesOf(inputs.filter(({ isClass }) => isClass));
    const keys = layouts.map(({ name }) => nameKey(name));
    const isUnique = (key: string): boolean => keys.indexOf(key) === keys.lastIndexOf(key);
    this.#assetsByName = new Map([
      ...assets.filter((asset) => isUnique(keys[asset])).map((a) => [keys[a], a] as const),
      ...assets.map((asset) => [layouts[asset].name, asset] as const),
    ]);
  }

  async readFile(path: string, onProgress: (fraction: number) => void): Promise<void> {
    const { assetColumn, startMs } = this.#settings;
    const hints = {
      expectedNames: this.#expectedNames,
      classNames: this.#classNames,
      assetColumn,
      hasStart: startMs !== undefined,
    };
    const readings: SheetReading[] = [];
    let widest = { place: `${path}:1`, names: [] as readonly string[] };
    for (const sheet of await openSheets(path, this.#expectedNames)) {
      const table = await openTable(sheet, hints);
      const reading = await this.#readTable(table, onProgress);
      if ('feeds' in reading) {
        refuseOverlap(readings, reading);
        readings.push(reading);
        this.sheets.push(reading);
      } else if (reading.names.length > widest.names.length)
        widest = { ...reading, place: table.place };
    }
    if (readings.length > 0) return;
    const { layouts, assets } = this.#settings;
    const wanted = new Set(
      assets.flatMap((asset) => layouts[asset].inputs.map(({ from }) => from)),
    );
    throw new UserError(
      `${widest.place}: no column is one that an asset reads. Wanted: ${quotedList([...wanted], 30)}. ` +
        `Found: ${quotedList(widest.names, 30) || 'nothing'}. Set a tag's \`from\` to its column.`,
    );
  }

  /** Where nothing in the table is wanted, gives only the names in it. */
  async #readTable(
    table: Table,
    onProgress: (fraction: number) => void,
  ): Promise<SheetReading | { names: string[] }> {
    const { layouts, assets, assetColumn, dateOrder, startMs } = this.#settings;
    const scope = {
      layouts,
      assets,
      hasAssetColumn: assetColumn !== undefined,
      place: table.place,
    };
    const columns = table.groups.flatMap((group) => group.columns);
    const known = table.tagColumn ? undefined : claimColumns(columns, scope);
    if (known?.length === 0) return { names: columns.map(({ name }) => name) };
    if (assetColumn !== undefined && !table.assetColumn)
      throw missingAssetColumn(table, assetColumn);
    const hasTimes = table.groups[0].time !== undefined;
    if (!hasTimes && startMs === undefined) {
      throw new UserError(
        `${table.place}: no column holds dates and times. Give the time of the first row, as in ` +
          '--start 2024-01-31T08:00:00Z; the rows then follow one `sample` apart.',
      );
    }
    const conventions = await surveyConventions(table, dateOrder);
    const samplesMs = new Set(known?.map(({ asset }) => layouts[asset].sampleMs));
    const passes =
      hasTimes || table.assetColumn
        ? [known]
        : [...samplesMs].map((ms) => known?.filter(({ asset }) => layouts[asset].sampleMs === ms));
    const readers: TableReader[] = [];
    const feeds: Feed[] = [];
    for (const claims of passes) {
      const reader = await this.#pass(table, conventions, claims, onProgress);
      readers.push(reader);
      for (const feed of this.#route(reader, claims ?? claimColumns(reader.tags, scope), hasTimes))
        feeds.push(feed);
    }
    const offered = table.tagColumn ? readers[0].tags : columns;
    if (readers[0].rowCount === 0) {
      const [reason] = readers[0].skipped.keys();
      throw new UserError(
        `${table.place}: there are no rows to read${reason ? `, only rows ${reason}` : ''}.`,
      );
    }
    if (feeds.length === 0) return { names: offered.map(({ name }) => name) };
    const fed = new Set(feeds.map(({ series }) => series.column));
    const unmatched = offered.filter((named) => !fed.has(named)).map(({ name }) => name);
    if (table.tagColumn) refuseSecondSpelling(table, [...fed], unmatched);
    return { table, conventions, readers, feeds, unmatched };
  }

  /** `claims` is undefined for a long table, whose tags are known only after reading it. */
  async #pass(
    table: Table,
    conventions: Conventions,
    claims: readonly Claim[] | undefined,
    onProgress: (fraction: number) => void,
  ): Promise<TableReader> {
    const { layouts, zone, startMs = 0 } = this.#settings;
    const claimed = new Set(claims?.map(({ column }) => column));
    const expectedKeys = new Set(this.#expectedNames.map(nameKey));
    const clocks: [keys: string[], clock: RowClock][] = [];
    const reader = new TableReader(table, {
      conventions,
      zone,
      sorter: this.#sorter,
      words: this.words,
      rank: this.sheets.length,
      takes: (named: Named) =>
        claims ? claimed.has(named) : expectedKeys.has(nameKey(named.name)),
      assetOf: (cell) => this.#assetsByName.get(cell) ?? this.#assetsByName.get(nameKey(cell)),
      clockOf: (asset) => {
        const own = (claims ?? []).filter((claim) => claim.asset === (asset ?? claim.asset));
        const keys = own.map((claim) => `${claim.asset} ${claim.slot}`);
        const nextMs = keys.reduce((ms, key) => Math.max(ms, this.#nextMs.get(key) ?? ms), startMs);
        const clock = { nextMs, stepMs: layouts[asset ?? own[0].asset].sampleMs };
        clocks.push([keys, clock]);
        return clock;
      },
    });
    await reader.read(onProgress);
    for (const [keys, { nextMs }] of clocks) for (const key of keys) this.#nextMs.set(key, nextMs);
    return reader;
  }

  #route(reader: TableReader, claims: readonly Claim[], hasTimes: boolean): Feed[] {
    const { layouts } = this.#settings;
    const claimsOf = groupByColumn(claims);
    const isTrend = claims.some(({ asset, slot }) => !layouts[asset].inputs[slot].lab);
    return reader.channels.flatMap((channel) => {
      const targets = new Map<number, { asset: number; positions: number[]; slots: number[] }>();
      const feeds = channel.series.flatMap((series, position) =>
        (claimsOf.get(series.column) ?? [])
          .filter(({ asset }) => asset === (channel.asset ?? asset))
          .map(({ asset, slot }) => {
            const target = targets.get(asset) ?? { asset, positions: [], slots: [] };
            target.positions.push(position);
            target.slots.push(slot);
            targets.set(asset, target);
            return { asset, slot, series };
          }),
      );
      this.routes[channel.kind] = {
        rank: this.sheets.length,
        isTrend,
        isTableOfCases: !hasTimes,
        targets: [...targets.values()],
      };
      return feeds;
    });
  }
}

/** Sheets may be months of one unit, but also units, which must not overwrite each other. */
function refuseOverlap(earlier: readonly SheetReading[], reading: SheetReading): void {
  const fed = new Set(reading.feeds.map(({ asset, slot }) => `${asset} ${slot}`));
  const [{ firstMs, lastMs }] = reading.readers;
  const rival = earlier.find(
    ({ readers: [other], feeds }) =>
      other.firstMs < lastMs &&
      firstMs < other.lastMs &&
      feeds.some(({ asset, slot }) => fed.has(`${asset} ${slot}`)),
  );
  if (!rival) return;
  throw new UserError(
    `${reading.table.place}: this sheet and ${rival.table.sheet.name} give the same tags for the ` +
      'same times. Save the one that you mean as a file of its own.',
  );
}

/** Rows typed by hand may spell one tag in two ways, but `T` and `t` may also be two tags. */
function refuseSecondSpelling(
  table: Table,
  read: readonly Named[],
  unread: readonly string[],
): void {
  const keyOf = (name: string): string => nameKey(name).replace(/[.,;:]$/, '');
  const spellings = new Map(read.map(({ name }) => [keyOf(name), name]));
  const second = unread.find((name) => spellings.has(keyOf(name)));
  if (second === undefined) return;
  throw new UserError(
    `${table.sheet.name}: rows name both ${quoted(spellings.get(keyOf(second)) ?? '')} and ` +
      `${quoted(second)}. Spell them alike, or if they are two tags, give each to an asset.`,
  );
}
