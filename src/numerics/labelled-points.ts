/** Points one after another in `values`, each with the number of its class. */
export interface LabelledPoints {
  readonly values: Float32Array;
  readonly dimensions: number;
  readonly labels: Int32Array;
}

export function pointAt({ values, dimensions }: LabelledPoints, index: number): Float32Array {
  return values.subarray(index * dimensions, (index + 1) * dimensions);
}

export function pickPoints(points: LabelledPoints, indices: readonly number[]): LabelledPoints {
  const { dimensions } = points;
  const values = new Float32Array(indices.length * dimensions);
  for (let at = 0; at < indices.length; at++)
    values.set(pointAt(points, indices[at]), at * dimensions);
  return { values, dimensions, labels: Int32Array.from(indices, (index) => points.labels[index]) };
}

/** For each label that occurs, from the lowest, where it does. */
export function indicesByLabel(labels: ArrayLike<number>): number[][] {
  const groups: number[][] = [];
  for (let index = 0; index < labels.length; index++) {
    groups[labels[index]] ??= [];
    groups[labels[index]].push(index);
  }
  return groups.filter(Boolean);
}
