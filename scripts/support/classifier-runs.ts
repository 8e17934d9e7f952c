import type { Classification } from '../../src/analytics/classifier/classifier.js';
import type { ClassLabel } from '../../src/analytics/classifier/settings.js';
import { gaussian, type Random } from '../../src/numerics/random.js';
import { mean } from '../../src/numerics/summary-statistics.js';
import type { Figure } from '../figure.js';
import { measureCommand, type ResourceUse } from './resource-use.js';
import { askScikitLearn } from './scikit-learn.js';
import { inWorkspace, payloadsOf } from './trimtab.js';

export interface Case {
  readonly inputs: readonly number[];
  readonly label: ClassLabel;
}

export interface Split {
  readonly learned: readonly Case[];
  readonly tested: readonly Case[];
}

export interface ClassifierRun {
  /** One for each tested case. */
  readonly answers: readonly Classification[];
  readonly training: ResourceUse;
  readonly replay: ResourceUse;
}

export interface PeerRun {
  readonly labels: readonly ClassLabel[];
  readonly cpuSeconds: number;
  readonly estimateMs: number;
}

const CALIBRATION_BINS = 10;

/** Imports, trains and replays with the built command and its defaults. The replay has no labels. */
export function runClassifier({ learned, tested }: Split): Promise<ClassifierRun> {
  const inputs = learned[0].inputs.map((_, at) => `x${at + 1}`);
  const plant = { classifiers: { kind: { target: 'label', inputs } } };
  return inWorkspace({ gateway: 'eval', assets: { plant } }, async (workspace) => {
    const known = [[...inputs, 'label'], ...learned.map((each) => [...each.inputs, each.label])];
    const unknown = [inputs, ...tested.map((each) => each.inputs)];
    await workspace.run(
      'import',
      workspace.write('known.csv', known.join('\n')),
      '--start',
      '2024-01-01T00:00Z',
    );
    const training = await measureCommand(workspace, 'train');
    const file = workspace.write('unknown.csv', unknown.join('\n'));
    const replay = await measureCommand(workspace, 'replay', file, '--start', '2025-01-01T00:00Z');
    const messages = replay.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const answers = payloadsOf(messages, '/classifiers/kind');
    if (answers.length !== tested.length) throw new Error('The replay did not answer every row');
    return { answers, training, replay };
  });
}

/** scikit-learn's SVC on standardised inputs, with a grid of 25 settings and 7 folds. */
export function runGridSearch(splits: readonly Split[]): PeerRun[] {
  const cases = splits.map(({ learned, tested }) => ({
    rows: learned.map(({ inputs }) => inputs),
    labels: learned.map(({ label }) => label),
    tested: tested.map(({ inputs }) => inputs),
  }));
  return askScikitLearn('searched', cases, 'svc.py');
}

export function percentRight(
  labels: readonly (ClassLabel | null)[],
  tested: readonly Case[],
): number {
  return 100 * mean(tested.map(({ label }, at) => Number(labels[at] === label)));
}

/** Accuracy beside the grid search's, and calibration, pooled over the splits. */
export async function compareOn(
  name: string,
  splits: readonly Split[],
  { isTarget = true } = {},
): Promise<Figure[]> {
  const answers: Classification[] = [];
  for (const split of splits) answers.push(...(await runClassifier(split)).answers);
  const tested = splits.flatMap((split) => split.tested);
  const peer = percentRight(
    runGridSearch(splits).flatMap(({ labels }) => labels),
    tested,
  );
  const excessByBin = new Float64Array(CALIBRATION_BINS);
  answers.forEach(({ class: label, confidence }, at) => {
    const claimed = confidence ?? 0;
    excessByBin[Math.floor(claimed * CALIBRATION_BINS)] +=
      claimed - Number(label === tested[at].label);
  });
  const calibrationError =
    excessByBin.reduce((total, excess) => total + Math.abs(excess), 0) / tested.length;
  const accuracy = percentRight(
    answers.map((answer) => answer.class),
    tested,
  );
  return [
    {
      name: `${name}: accuracy`,
      value: accuracy,
      unit: '%',
      atLeast: isTarget ? Number(peer.toFixed(2)) : undefined,
    },
    { name: `${name}: grid-searched SVC`, value: peer, unit: '%' },
    {
      name: `${name}: mean confidence`,
      value: 100 * mean(answers.map(({ confidence }) => confidence ?? 0)),
      unit: '%',
    },
    { name: `${name}: expected calibration error`, value: 100 * calibrationError, unit: 'points' },
  ];
}

/**
 * Four overlapping classes, each of two clumps, in six hidden factors. Each input is a noisy mix of
 * the factors.
 */
export function clumpedCases(count: number, inputCount: number, random: Random): Case[] {
  const draw = (length: number): number[] => Array.from({ length }, () => gaussian(random));
  const clumps = Array.from({ length: 8 }, () => draw(6));
  const mixes = Array.from({ length: inputCount }, () => draw(6));
  return Array.from({ length: count }, () => {
    const clump = Math.floor(random() * clumps.length);
    const factors = clumps[clump].map((centre) => 1.2 * centre + gaussian(random));
    const inputs = mixes.map((mix) =>
      mix.reduce((total, part, at) => total + part * factors[at], gaussian(random)),
    );
    return { inputs: inputs.map((value) => Number(value.toFixed(4))), label: 'ABCD'[clump % 4] };
  });
}
