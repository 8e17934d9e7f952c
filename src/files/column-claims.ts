import type { FrameLayout } from '../asset/frame.js';
import { UserError } from '../user-error.js';
import type { Named } from './header.js';
import { nameKey, quoted, quotedList } from './sheet.js';

/** An input that reads a column. */
export interface Claim {
  /** An index into the layouts. */
  readonly asset: number;
  readonly slot: number;
  readonly column: Named;
}

export interface ClaimScope {
  readonly layouts: readonly FrameLayout[];
  /** The assets that may claim. */
  readonly assets: readonly number[];
  /** Each row says whose it is, so assets cannot be mixed up. */
  readonly hasAssetColumn: boolean;
  readonly place: string;
}

/** Matches each input to a column: by its `from`, or else by its own name. */
export function claimColumns(columns: readonly Named[], scope: ClaimScope): Claim[] {
  const { layouts, assets, place } = scope;
  const inputs = assets.flatMap((asset) =>
    layouts[asset].inputs.map(({ name, from }, slot) => ({ asset, slot, name, from })),
  );
  const froms = new Set(inputs.map(({ from }) => from));
  const find = columnFinder(columns, place);
  const columnNames = new Set(columns.map(({ name }) => name));
  const byFrom = inputs.flatMap(({ asset, slot, name, from }) => {
    // In our own export, the column `load` is that tag's, and `peak`, made from it, has its own.
    const isExported =
      name !== from &&
      columnNames.has(name) &&
      layouts[asset].inputs.some((other) => other.name === from);
    const column = find(isExported ? name : from, froms);
    return column ? [{ asset, slot, column }] : [];
  });
  const claimed = new Set(byFrom.map(({ asset, slot }) => `${asset} ${slot}`));
  const readers = groupByColumn(byFrom);
  const names = new Set(inputs.map(({ name }) => name));
  const byName = inputs.flatMap(({ asset, slot, name }) => {
    const column = claimed.has(`${asset} ${slot}`) ? undefined : find(name, names);
    const isTaken = column && readers.get(column)?.some((claim) => claim.asset === asset);
    return column && !isTaken ? [{ asset, slot, column }] : [];
  });
  for (const [column, claims] of scope.hasAssetColumn ? [] : groupByColumn(byName)) {
    const rivals = new Set([...claims, ...(readers.get(column) ?? [])].map(({ asset }) => asset));
    if (rivals.size === 1) continue;
    throw new UserError(
      `${place}: ${quoted(column.name)} could be the tag of that name in any of ` +
        `${quotedList(
          [...rivals].map((asset) => layouts[asset].name),
          5,
        )}. Say whose rows these are ` +
        'with --asset NAME, or with --asset-column COLUMN if a column names the asset.',
    );
  }
  return [...byFrom, ...byName];
}

export function groupByColumn(claims: readonly Claim[]): Map<Named, Claim[]> {
  return groupBy(claims.map((claim) => [claim.column, claim]));
}

function groupBy<Key, Item>(pairs: readonly (readonly [Key, Item])[]): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const [key, item] of pairs) {
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Finds a column exactly, or else loosely, passing over those that another name has exactly. */
function columnFinder(
  columns: readonly Named[],
  place: string,
): (wanted: string, allWanted: ReadonlySet<string>) => Named | undefined {
  const main = columns.map((column) => [column.name, column] as const);
  const other = columns.flatMap((column) => column.aliases.map((name) => [name, column] as const));
  const exact = [main, other].map(groupBy);
  const loose = [main, other].map((pairs) =>
    groupBy(pairs.map(([name, column]) => [nameKey(name), column])),
  );
  const looselyTaken = new Map<Named, { wanted: string; allWanted: ReadonlySet<string> }>();
  return (wanted, allWanted) => {
    const exactly = exact[0].get(wanted) ?? exact[1].get(wanted);
    const key = nameKey(wanted);
    const loosely = (loose[0].get(key) ?? loose[1].get(key))?.filter((c) => !allWanted.has(c.name));
    const [column, ...more] = new Set(exactly ?? loosely);
    if (more.length > 0) {
      const longer = [column, ...more].flatMap((each) =>
        [each.name, ...each.aliases].filter(
          (name) => name !== wanted && nameKey(name).includes(key),
        ),
      );
      const remedy =
        longer.length > 0 ? `Set \`from\` to one of ${quotedList(longer)}` : 'Rename one';
      throw new UserError(
        `${place}: ${more.length + 1} columns match ${quoted(wanted)}. ${remedy}.`,
      );
    }
    if (!column || exactly) return column;
    const rival = looselyTaken.get(column);
    if (rival?.allWanted === allWanted && rival.wanted !== wanted) {
      throw new UserError(
        `${place}: ${quoted(column.name)} could be ${quoted(rival.wanted)} or ${quoted(wanted)}. ` +
          'Spell the column exactly as one of them.',
      );
    }
    looselyTaken.set(column, { wanted, allWanted });
    return column;
  };
}
