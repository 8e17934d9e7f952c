import { indicesByLabel } from '../../../numerics/labelled-points.js';
import { pick, quantile, spreadIndices } from '../../../numerics/summary-statistics.js';
import type { EstimatorHistory } from '../../estimator.js';
import { columnOf } from '../../table.js';
import type { CaseCounts } from '../model.js';
import type { ClassifierSettings, ClassLabel } from '../settings.js';
import { findClasses, objectionToClasses } from './classes.js';
import { chooseAroundGaps, fillGaps } from './gaps.js';

const LEAST_CASES = 10;
const MOST_CASES = 30_000;
/** Thinning leaves a class at least this many cases, so that a rare one is not lost. */
const LEAST_OF_A_CLASS = 20;
/** A pause of this many usual steps ends a run. */
const PAUSE_STEPS = 20;

/** In time order, with no value missing. */
export interface Cases {
  readonly columns: readonly Float64Array[];
  readonly labels: Int32Array;
  /** Neighbouring cases of one class have the same number here. */
  readonly runs: Int32Array;
}

export interface Gathered extends Cases {
  readonly tags: readonly string[];
  readonly classes: readonly ClassLabel[];
  readonly counts: CaseCounts;
}

export function gatherCases(
  { target, inputs }: ClassifierSettings,
  { table, results }: EstimatorHistory<ClassLabel>,
): Gathered | { waitingFor: string } {
  const values = results.map(({ value }) => value);
  const found = findClasses(values);
  const objection = objectionToClasses(target, found);
  if (objection) return { waitingFor: objection };
  if (results.length < LEAST_CASES) {
    return { waitingFor: `${LEAST_CASES} results of ${target}: history has ${results.length}` };
  }
  let row = 0;
  const rows = results.map(({ sampledAtMs }) => {
    while (table.timesMs[row] < sampledAtMs) row++;
    return row;
  });
  const whole = inputs.map((tag) => columnOf(table, tag));
  const { kept, used } = chooseAroundGaps(whole, rows, found.labels);
  if (kept.length < LEAST_CASES) {
    const lacking = inputs.filter((_, at) =>
      rows.some((each) => !Number.isFinite(whole[at][each])),
    );
    return {
      waitingFor: `${LEAST_CASES} results of ${target} with their inputs: history has ${kept.length}, as values of ${lacking.join(', ')} are missing`,
    };
  }

  const { classes, labels } = findClasses(kept.map((at) => values[at]));
  const groups = indicesByLabel(labels);
  if (classes.length === 1) {
    return {
      waitingFor: `a second class of ${target}: all ${kept.length} cases are ${classes[0]}`,
    };
  }
  if (groups.filter(({ length }) => length > 1).length < 2) {
    return { waitingFor: `two classes of ${target} with more than one case each` };
  }
  const runs = runsOf(
    labels,
    kept.map((at) => results[at].sampledAtMs),
  );
  const chosen = thinned([...labels.keys()], labels, MOST_CASES);
  const chosenRows = chosen.map((at) => rows[kept[at]]);
  const columns = used.map((input) => pick(whole[input], chosenRows));
  const filled = fillGaps(columns);
  if (columns.every((column) => column.every((value) => value === column[0]))) {
    return { waitingFor: `an input that varies: each is the same in all ${kept.length} cases` };
  }
  return {
    tags: used.map((input) => inputs[input]),
    classes,
    columns,
    labels: Int32Array.from(chosen, (at) => labels[at]),
    runs: Int32Array.from(chosen, (at) => runs[at]),
    counts: {
      byClass: groups.map(({ length }) => length),
      filled,
      dropped: results.length - kept.length,
    },
  };
}

function runsOf(labels: Int32Array, timesMs: readonly number[]): Int32Array {
  const stepsMs = timesMs.map((timeMs, at) => timeMs - timesMs[at - 1]);
  const pauseMs = PAUSE_STEPS * quantile(stepsMs, 0.5);
  let run = 0;
  return labels.map((label, at) =>
    label === labels[at - 1] && stepsMs[at] < pauseMs ? run : ++run,
  );
}

/** About `most` of `indices`, in order, evenly spread over each class. */
export function thinned(
  indices: readonly number[],
  labels: Int32Array,
  most: number,
): readonly number[] {
  if (indices.length <= most) return indices;
  return indicesByLabel(indices.map((index) => labels[index]))
    .flatMap((group) => {
      const share = Math.round((group.length * most) / indices.length);
      return spreadIndices(group.length, Math.max(LEAST_OF_A_CLASS, share)).map(
        (at) => indices[group[at]],
      );
    })
    .sort((a, b) => a - b);
}

export function readCase({ columns }: Cases, index: number, inputs: Float64Array): Float64Array {
  for (let at = 0; at < columns.length; at++) inputs[at] = columns[at][index];
  return inputs;
}
