/** Frames in time order, a column for each tag. NaN is no value. Time may have gaps. */
export interface Table {
  readonly timesMs: Float64Array;
  readonly columns: ReadonlyMap<string, Float64Array>;
}

/** Where a tag stands in the array of values that each step of an analytic is given. */
export type SlotOf = (tag: string) => number;

/** Told, now and then, how much of a long job is done, from 0 to 1. */
export type OnProgress = (fraction: number) => void;

export function columnOf(table: Table, tag: string): Float64Array {
  const column = table.columns.get(tag);
  if (!column) throw new Error(`The table has no column for ${tag}`);
  return column;
}
