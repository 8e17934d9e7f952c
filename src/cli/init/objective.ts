import type { Table } from '../../analytics/table.js';
import { compileFormula } from '../../asset/formula/compile.js';
import { type Expression, partsOf, tagsIn } from '../../asset/formula/expression.js';
import { parseFormula } from '../../asset/formula/parse.js';
import type { Named } from '../../files/header.js';
import { nameKey, quoted, quotedList } from '../../files/sheet.js';
import { UserError } from '../../user-error.js';

/** A column, or a formula over columns. */
export interface Objective {
  readonly tag: string;
  readonly formula?: { readonly text: string; readonly expression: Expression };
  /** By the name that the formula uses, the column. */
  readonly operands: ReadonlyMap<string, string>;
  readonly divisors: readonly string[];
}

type ColumnsByName = ReadonlyMap<string, Named>;

function columnCalled(written: string, columns: ColumnsByName): string | undefined {
  if (columns.has(written)) return written;
  const matches = [...columns.values()].filter(({ name, aliases }) =>
    [name, ...aliases].some((each) => nameKey(each) === nameKey(written)),
  );
  return matches.length === 1 ? matches[0].name : undefined;
}

export function findColumn(written: string, columns: ColumnsByName, option: string): string {
  const column = columnCalled(written, columns);
  if (column !== undefined) return column;
  throw new UserError(
    `${option}: no column of numbers is called ${quoted(written)}. ` +
      `The files have ${quotedList([...columns.keys()], 100) || 'none'}.`,
  );
}

export function readObjective(written: string, columns: ColumnsByName, option: string): Objective {
  const asColumn = (name: string): Objective => ({
    tag: findColumn(name, columns, option),
    operands: new Map(),
    divisors: [],
  });
  if (columnCalled(written, columns) !== undefined || !/[-+*/^(`]/.test(written)) {
    return asColumn(written);
  }
  let expression: Expression;
  try {
    expression = parseFormula(written);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${option}: ${quoted(written)} is not a column, and ${error.message}.`);
  }
  if (expression.kind === 'tag') return asColumn(expression.tag);
  const operands = new Map(
    tagsIn(expression).map((name) => [name, findColumn(name, columns, option)]),
  );
  if (operands.size === 0) throw new UserError(`${option}: ${quoted(written)} names no column.`);
  const divisors = partsOf(expression).flatMap((part) =>
    part.kind === 'apply' && part.operation === '/' ? tagsIn(part.operands[1]) : [],
  );
  let tag = nameFor([...operands.keys()], divisors);
  while (columnCalled(tag, columns) !== undefined) tag += '_';
  return {
    tag,
    formula: { text: written, expression },
    operands,
    divisors: [...new Set(divisors.map((name) => operands.get(name) as string))],
  };
}

function nameFor(operands: readonly string[], divisors: readonly string[]): string {
  const [above, ...others] = operands.filter((name) => !divisors.includes(name));
  const name = `${above}_per_${divisors[0]}`;
  const isRatio = operands.length === 2 && divisors.length === 1 && others.length === 0;
  return isRatio && /^[\p{L}\p{N}_]{1,40}$/u.test(name) ? name : 'objective';
}

/** The table, with a column for the objective. */
export function withObjective(table: Table, objective: Objective, sampleMs: number): Table {
  const { tag, formula, operands } = objective;
  if (!formula) return table;
  const names = [...operands.keys()];
  const columns = [...operands.values()].map((name) => table.columns.get(name) as Float64Array);
  const evaluate = compileFormula(formula.expression, (name) => names.indexOf(name), sampleMs);
  const values = new Float64Array(names.length);
  const computed = table.timesMs.map((timeMs, row) => {
    for (let slot = 0; slot < values.length; slot++) values[slot] = columns[slot][row];
    return evaluate({ timeMs, values });
  });
  return { ...table, columns: new Map([...table.columns, [tag, computed]]) };
}
