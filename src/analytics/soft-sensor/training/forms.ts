import { blendOfOne, planeAt } from '../../../numerics/kernel-blend.js';
import { fitLsSvm, type LsSvmSettings } from '../../../numerics/ls-svm.js';
import { refineOnLater, tuneByEvidence } from '../../../numerics/ls-svm-tuning.js';
import { type Clusterer, fitMultiModel, partition } from '../../../numerics/multi-model.js';
import { type Examples, pickExamples } from '../../../numerics/points.js';
import type { Random } from '../../../numerics/random.js';
import { Ridge } from '../../../numerics/ridge.js';
import { spectralClusters } from '../../../numerics/spectral.js';
import { clamp, spreadIndices } from '../../../numerics/summary-statistics.js';
import type { Form, Term } from '../model.js';
import type { Predictor } from '../predictor.js';

/** The numbers in an LS-SVM's supports are bounded too, to keep models small and estimates quick. */
const SUPPORTS = { least: 150, most: 600, numbers: 8000 };
/** Likelihood costs the cube of a block's size, so it is taken over a few small ones. */
const BLOCK = { most: 120, count: 2 };
/** From this many examples on, settings are refined on the later ones, and then kept. */
export const MANY_EXAMPLES = 400;

/** Deals the indices into blocks like cards, so that each block spans them all. */
function dealt(indices: readonly number[], mostBlocks: number): number[][] {
  const some = spreadIndices(indices.length, mostBlocks * BLOCK.most).map((at) => indices[at]);
  const length = Math.ceil(some.length / BLOCK.most);
  return Array.from({ length }, (_, block) => some.filter((_, at) => at % length === block));
}

/** Fits any form to a stretch of one study's examples. */
export class FormFitter {
  /** The terms of one tag share a kernel width, and so do all minor terms. */
  readonly #groups: readonly number[];
  readonly #mostSupports: number;
  readonly #random: Random;
  readonly #clusterer: Clusterer;
  #refined: { settings: LsSvmSettings; examples: number } | undefined;

  constructor(terms: readonly Term[], random: Random, clusterer: Clusterer = spectralClusters) {
    const keys = terms.map(({ tag, isMinor }) => isMinor ?? tag);
    const affordable = Math.floor(SUPPORTS.numbers / terms.length);
    this.#groups = keys.map((key) => [...new Set(keys)].indexOf(key));
    this.#mostSupports = clamp(affordable, SUPPORTS.least, SUPPORTS.most);
    this.#random = random;
    this.#clusterer = clusterer;
  }

  /** Call it on shorter stretches first: what it keeps must not have seen later results. */
  fit(form: Form, { points, targets }: Examples): Predictor {
    const plane = new Ridge(points).fit(targets);
    if (form === 'linear') return { plane, blend: { members: [], favours: [], steepness: 0 } };
    const left = {
      points,
      targets: targets.map((value, at) => value - planeAt(plane, points[at])),
    };
    const clusters =
      form === 'ls-svm' ? [[...points.keys()]] : partition(points, this.#clusterer, this.#random);
    const settings = this.#tune(left, clusters);
    // Refined widths suit that many supports to an example.
    const supports =
      (this.#mostSupports * points.length) / (this.#refined?.examples ?? points.length);
    if (clusters.length === 1) {
      return { plane, blend: blendOfOne(fitLsSvm(left, settings, Math.round(supports)).model) };
    }
    const each = Math.round((1.5 * supports) / clusters.length);
    return { plane, blend: fitMultiModel(left, clusters, settings, each, this.#random) };
  }

  #tune(left: Examples, clusters: readonly number[][]): LsSvmSettings {
    if (this.#refined) return this.#refined.settings;
    const blocks = clusters.flatMap((each) => dealt(each, clusters.length > 1 ? 1 : BLOCK.count));
    const likeliest = tuneByEvidence(
      blocks.map((block) => pickExamples(left, block)),
      this.#groups,
    );
    if (left.points.length < MANY_EXAMPLES) return likeliest;
    const settings = refineOnLater(left, likeliest, this.#groups, this.#mostSupports);
    this.#refined = { settings, examples: left.points.length };
    return settings;
  }
}
