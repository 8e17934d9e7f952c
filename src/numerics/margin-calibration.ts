// Platt's scaling, for the chance that a verdict is right: a logistic curve of its margin, moved
// up or down for each class.
import { Matrix, solve } from 'ml-matrix';

export interface Trial {
  /** The class that was given. */
  readonly label: number;
  readonly margin: number;
  readonly isRight: boolean;
}

/** The log-odds of being right are slope × margin + offsets[label]. */
export interface MarginCalibration {
  readonly slope: number;
  readonly offsets: readonly number[];
}

/** Priors, as 1 / variance. With no error to learn from, a boundary is still an even chance. */
const PRIOR = { slope: 0.05, offset: 1, classOffset: 2 };
const MOST_STEPS = 50;

export function calibrateMargins(trials: readonly Trial[], classCount: number): MarginCalibration {
  const fitted = fitLogistic(trials, classCount);
  if (fitted.slope >= 0) return fitted;
  // A clearer verdict is never a worse one; that it seems so is chance.
  return fitLogistic(
    trials.map((trial) => ({ ...trial, margin: 0 })),
    classCount,
  );
}

/** Newton's method on the slope, the common offset, and each class's own. */
function fitLogistic(trials: readonly Trial[], classCount: number): MarginCalibration {
  const priors = [
    PRIOR.slope,
    PRIOR.offset,
    ...new Array<number>(classCount).fill(PRIOR.classOffset),
  ];
  let terms = priors.map(() => 0);
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const gradient = terms.map((term, at) => priors[at] * term);
    const curvature = Matrix.diag(priors);
    for (const { label, margin, isRight } of trials) {
      const chance = 1 / (1 + Math.exp(-(terms[0] * margin + terms[1] + terms[2 + label])));
      const places = [0, 1, 2 + label];
      const features = [margin, 1, 1];
      places.forEach((row, a) => {
        gradient[row] += (chance - Number(isRight)) * features[a];
        places.forEach((column, b) => {
          const bend = chance * (1 - chance) * features[a] * features[b];
          curvature.set(row, column, curvature.get(row, column) + bend);
        });
      });
    }
    const step = solve(curvature, Matrix.columnVector(gradient)).to1DArray();
    const longest = Math.max(...step.map(Math.abs));
    terms = terms.map((term, at) => term - step[at] / Math.max(1, longest));
    if (longest < 1e-6) break;
  }
  return { slope: terms[0], offsets: terms.slice(2).map((own) => terms[1] + own) };
}
