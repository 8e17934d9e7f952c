import type { FrameLayout, InputTag } from '../../asset/frame.js';
import type { Database } from '../database.js';

/** What the columns of stored frames mean. Tag names are no part of it, so they may change. */
export interface Shape {
  readonly asset: string;
  readonly sampleMs: number;
  readonly series: readonly string[];
}

export interface StoredShape extends Shape {
  readonly id: number;
  readonly compactedThrough: number;
}

export const seriesOf = (input: InputTag): string => `${input.aggregate}:${input.from}`;

export function shapeOf({ name, sampleMs, inputs }: FrameLayout): Shape {
  return { asset: name, sampleMs, series: inputs.map(seriesOf) };
}

/** Finds or adds the shape. Call it inside a write transaction. */
export function shapeId(database: Database, { asset, sampleMs, series }: Shape): number {
  const key = [asset, sampleMs, JSON.stringify(series)];
  const find = 'SELECT id FROM shapes WHERE asset = ? AND sample_ms = ? AND series = ?';
  const add = 'INSERT INTO shapes (asset, sample_ms, series) VALUES (?, ?, ?) RETURNING id';
  return (database.prepare(find).pluck().get(key) ??
    database.prepare(add).pluck().get(key)) as number;
}

export function storedShapes(
  database: Database,
  by: 'asset' | 'id',
  value: string | number,
): StoredShape[] {
  return database
    .prepare<[string | number], Omit<StoredShape, 'series'> & { series: string }>(
      `SELECT id, asset, sample_ms AS sampleMs, series, compacted_through AS compactedThrough
       FROM shapes WHERE ${by} = ?`,
    )
    .all(value)
    .map((row) => ({ ...row, series: JSON.parse(row.series) }));
}

/** For each slot of `layout`, the column of `shape` that holds it, or -1. */
export function columnsFor(layout: FrameLayout, shape: Shape): number[] {
  const series = shape.sampleMs === layout.sampleMs ? shape.series : [];
  const columns = new Map(series.map((name, column) => [name, column]));
  return layout.inputs.map((input) => columns.get(seriesOf(input)) ?? -1);
}
