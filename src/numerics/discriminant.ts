// Directions along which classes differ, in their means or in their spread. The second finds a
// class that only breaks the usual relation between inputs, which Fisher's discriminant cannot.
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { indicesByLabel, type LabelledPoints, pointAt } from './labelled-points.js';
import { addOuterProduct } from './precision.js';

/** Times dimensions over points: how much is added to each variance before whitening. */
const RIDGE = 0.1;
/** Classes whose means are this many squared deviations apart gain little from being further. */
const WELL_APART = 4;
/** A direction's length is its evidence to this power. */
const EMPHASIS = 0.75;
/** A direction shorter than this part of the longest is dropped. */
const LEAST_LENGTH = 0.03;

interface Moments {
  readonly count: number;
  readonly mean: Matrix;
  readonly covariance: Matrix;
}

function momentsOf(points: LabelledPoints, indices: readonly number[]): Moments {
  const size = points.dimensions;
  const count = indices.length;
  const mean = new Float64Array(size);
  for (const index of indices) {
    const point = pointAt(points, index);
    for (let d = 0; d < size; d++) mean[d] += point[d] / count;
  }
  const products = new Float64Array(size * size);
  const centred = new Float64Array(size);
  for (const index of indices) {
    const point = pointAt(points, index);
    for (let d = 0; d < size; d++) centred[d] = point[d] - mean[d];
    addOuterProduct(products, centred);
  }
  const covariance = new Matrix(size, size);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      const value = products[row * size + column] / count;
      covariance.set(row, column, value).set(column, row, value);
    }
  }
  return { count, mean: Matrix.rowVector([...mean]), covariance };
}

/** The eigenvectors as columns, each times a function of its eigenvalue. */
function scaledAxes(symmetric: Matrix, scale: (eigenvalue: number) => number): Matrix {
  const { eigenvectorMatrix, realEigenvalues } = new EigenvalueDecomposition(symmetric, {
    assumeSymmetric: true,
  });
  return eigenvectorMatrix.mulRowVector(realEigenvalues.map(scale));
}

/** Each direction is longer the more it tells. The points' axes must have a spread of about 1. */
export function discriminantDirections(points: LabelledPoints): number[][] {
  const size = points.dimensions;
  const total = points.labels.length;
  const all = momentsOf(points, [...points.labels.keys()]);
  const classes = indicesByLabel(points.labels).map((indices) => momentsOf(points, indices));
  const within = new Matrix(size, size);
  for (const { count, covariance } of classes) within.add(Matrix.mul(covariance, count / total));
  const ridge = Math.min(1, (RIDGE * size) / total);
  within.add(Matrix.diag(within.diag().map((variance) => ridge * variance + 1e-4)));
  const whitening = scaledAxes(within, (variance) => variance ** -0.5);

  const evidence = new Matrix(size, size);
  for (const { count, mean, covariance } of classes) {
    const shift = Matrix.sub(mean, all.mean).mmul(whitening);
    const ofMean = shift
      .transpose()
      .mmul(shift)
      .div(1 + shift.norm() ** 2 / WELL_APART);
    // Few points say little of a class's own spread, so it is drawn towards the common one.
    const trust = count / (count + size);
    const spread = scaledAxes(whitening.transpose().mmul(covariance).mmul(whitening), (variance) =>
      Math.log(1 - trust + trust * variance),
    );
    evidence.add(ofMean.add(spread.mmul(spread.transpose()).div(2)).mul(count / total));
  }
  const found = new EigenvalueDecomposition(evidence, { assumeSymmetric: true });
  const axes = whitening.mmul(found.eigenvectorMatrix).transpose();
  const variances = axes.mmul(all.covariance).mul(axes).sum('row');
  const lengths = found.realEigenvalues.map((value) => Math.max(value, 1e-12) ** EMPHASIS);
  const least = LEAST_LENGTH * Math.max(...lengths);
  // Halfway between a unit spread within classes and over all: one far class must not rule.
  return lengths.flatMap((length, at) =>
    length < least
      ? []
      : [axes.getRow(at).map((part) => (part * length) / Math.max(1, variances[at]) ** 0.25)],
  );
}
