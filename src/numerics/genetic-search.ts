// A genetic algorithm over whole-numbered genes: tournaments, blend crossover, and one elite.
import { gaussian, type Random } from './random.js';
import { clamp } from './summary-statistics.js';

export type Genes = readonly number[];

export interface GeneticSearch {
  readonly low: Genes;
  readonly high: Genes;
  /** Tried first, so that the result is never worse than it. */
  readonly start: Genes;
  /** Asked once for each set of genes. */
  readonly lossOf: (genes: Genes) => number;
  /** A generation that lowers the best loss by no more than this has made no progress. */
  readonly leastGain: number;
}

export interface Evolved {
  readonly genes: Genes;
  readonly loss: number;
  readonly generations: number;
}

const POPULATION = 20;
const MOST_GENERATIONS = 500;
/** The search ends after this many generations in a row with no progress. */
const PATIENCE = 3;
const CROSSOVER_CHANCE = 0.7;
const MUTATION_CHANCE = 0.2;
/** A mutation's standard deviation, as a part of the gene's range. */
const MUTATION_SIZE = 0.1;
/** A child's gene may lie beyond its parents' by this part of the gap between them. */
const BLEND_REACH = 0.25;
const TOURNAMENT_SIZE = 3;

export function geneticSearch(search: GeneticSearch, random: Random): Evolved {
  const { low, high, start, lossOf, leastGain } = search;
  const losses = new Map<string, number>();
  const ranked = (population: readonly Genes[]): { genes: Genes; loss: number }[] =>
    population
      .map((loose) => {
        const genes = loose.map((gene, at) => clamp(Math.round(gene), low[at], high[at]));
        const loss = losses.get(String(genes)) ?? lossOf(genes);
        losses.set(String(genes), loss);
        return { genes, loss };
      })
      .sort((a, b) => a.loss - b.loss);
  const others = (make: () => Genes): Genes[] => Array.from({ length: POPULATION - 1 }, make);

  const anywhere = (): Genes => low.map((end, at) => end - 0.5 + random() * (high[at] - end + 1));
  let population = ranked([start, ...others(anywhere)]);
  const parent = (): Genes => {
    const draws = Array.from({ length: TOURNAMENT_SIZE }, () => random());
    return population[Math.floor(POPULATION * Math.min(...draws))].genes;
  };
  const child = (): Genes => {
    const first = parent();
    const second = random() < CROSSOVER_CHANCE ? parent() : first;
    return first.map((gene, at) => {
      const blended = gene + ((1 + 2 * BLEND_REACH) * random() - BLEND_REACH) * (second[at] - gene);
      const size = random() < MUTATION_CHANCE ? MUTATION_SIZE * (high[at] - low[at]) : 0;
      return blended + size * gaussian(random);
    });
  };
  let generations = 1;
  for (let idle = 0; idle < PATIENCE && generations < MOST_GENERATIONS; generations++) {
    const [elite] = population;
    population = ranked([elite.genes, ...others(child)]);
    idle = elite.loss - population[0].loss > leastGain ? 0 : idle + 1;
  }
  return { ...population[0], generations };
}
