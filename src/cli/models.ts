import { createInterface } from 'node:readline/promises';
import { compareModels } from '../analytics/benchmark/compare.js';
import { describeBenchmark } from '../analytics/benchmark/describe.js';
import type { BenchmarkModel } from '../analytics/benchmark/model.js';
import { type AssetDefinition, tagContext } from '../asset/definition.js';
import { describeEstimator } from '../asset/describe-estimator.js';
import { BENCHMARK_PART, estimatorPart } from '../asset/model-parts.js';
import { chooseAssets } from '../config/choose-assets.js';
import { loadConfig } from '../config/load-config.js';
import { ModelStore } from '../store/models.js';
import { UserError } from '../user-error.js';
import { Shelf } from './models/shelf.js';
import { exportVersion, importVersion } from './models/transfer.js';

export interface ModelsOptions {
  readonly config: string;
  readonly asset?: string;
  readonly output?: string;
  readonly yes?: boolean;
}

type Name = string | undefined;

async function withShelf(
  name: Name,
  options: ModelsOptions,
  work: (shelf: Shelf) => unknown,
): Promise<void> {
  const config = await loadConfig(options.config);
  const [asset, other] = chooseAssets(config, name);
  if (other)
    throw new UserError(`${config.path}: has several assets. Name one, such as ${asset.name}.`);
  const store = ModelStore.read(config.dataFolder);
  try {
    await work(new Shelf(store, asset));
  } finally {
    store.close();
  }
}

export async function listModels(name: Name, options: ModelsOptions): Promise<void> {
  const config = await loadConfig(options.config);
  const store = ModelStore.read(config.dataFolder);
  for (const asset of chooseAssets(config, name)) {
    const shelf = new Shelf(store, asset);
    const lines = shelf.versionNumbers.map((version) => `  ${shelf.lineFor(version)}`);
    console.log(
      [asset.name, ...(lines.length > 0 ? lines : ['  No models. Run `trimtab train`.'])].join(
        '\n',
      ),
    );
  }
  store.close();
}

export function showModel(name: Name, written: Name, options: ModelsOptions): Promise<void> {
  return withShelf(name, options, (shelf) => {
    const version = shelf.versionNamed(written);
    const benchmark = shelf.usableBenchmark(version);
    const details = benchmark
      ? [...benchmarkLines(shelf.asset, benchmark), '', ...differences(shelf, benchmark, version)]
      : [];
    console.log(
      [
        `${shelf.asset.name} ${shelf.lineFor(version)}`,
        ...details,
        ...estimatorLines(shelf, version),
      ].join('\n'),
    );
  });
}

export function approveModel(name: Name, written: Name, options: ModelsOptions): Promise<void> {
  return withShelf(name, options, async (shelf) => {
    const version = shelf.versionNamed(written, BENCHMARK_PART);
    shelf.refuseMisfit(version, BENCHMARK_PART);
    const benchmark = shelf.usableBenchmark(version) as BenchmarkModel;
    console.log(differences(shelf, benchmark, version).join('\n'));
    if (
      process.stdin.isTTY &&
      !options.yes &&
      !(await isConfirmed(`Approve version ${version}? [y/N] `))
    ) {
      throw new UserError('Not approved.');
    }
    shelf.store.approve(shelf.asset.name, version);
    console.log(`Version ${version} of ${shelf.asset.name} is approved. ${shelf.inUseText()}`);
  });
}

export function rollBackModel(name: Name, written: Name, options: ModelsOptions): Promise<void> {
  return withShelf(name, options, (shelf) => {
    const version = written === undefined ? shelf.versionInUse() : shelf.versionNamed(written);
    shelf.store.rollBack(shelf.asset.name, version);
    console.log(`Version ${version} of ${shelf.asset.name} is rolled back. ${shelf.inUseText()}`);
  });
}

export function exportModel(name: Name, written: Name, options: ModelsOptions): Promise<void> {
  return withShelf(name, options, (shelf) =>
    exportVersion(shelf, shelf.versionNamed(written), options.output),
  );
}

export async function importModel(path: string, options: ModelsOptions): Promise<void> {
  importVersion(path, await loadConfig(options.config), options.asset);
}

function benchmarkLines(asset: AssetDefinition, model: BenchmarkModel): string[] {
  return asset.benchmark ? describeBenchmark(asset.benchmark, model, tagContext(asset).unitOf) : [];
}

function estimatorLines(shelf: Shelf, version: number): string[] {
  return shelf.asset.estimators.flatMap((estimator) => {
    const model = shelf.partsOf(version).find(({ part }) => part === estimatorPart(estimator));
    if (!model || shelf.objectionTo(model)) return [];
    const lines = describeEstimator(estimator, shelf.store.body(model));
    return ['', `${model.part}:`, ...lines.map((line) => `  ${line}`)];
  });
}

function differences(shelf: Shelf, model: BenchmarkModel, version: number): string[] {
  const advising = shelf.inUse().models.get(BENCHMARK_PART);
  const older = advising?.released && advising.version !== version ? advising : undefined;
  return [
    older
      ? `Version ${version} against version ${older.version}, which is in use:`
      : `Version ${version}:`,
    ...compareModels(older?.body as BenchmarkModel | undefined, model),
  ];
}

async function isConfirmed(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(question);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
