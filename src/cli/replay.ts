import type { AssetDefinition } from '../asset/definition.js';
import { GroupPipeline, groupsOf } from '../asset/group-pipeline.js';
import type { Messages } from '../asset/messages.js';
import { AssetPipeline } from '../asset/pipeline.js';
import { loadConfig } from '../config/load-config.js';
import { loadFittingModels } from '../gateway/stored-models.js';
import { ModelStore } from '../store/models.js';
import { LineWriter } from './line-writer.js';
import { MessageLines } from './message-lines.js';
import { showProgress } from './progress.js';
import { type ReplayInputOptions, readReplayInput } from './replay-input.js';

export async function replayCommand(
  paths: string[],
  options: ReplayInputOptions & { config: string },
): Promise<void> {
  const config = await loadConfig(options.config);
  const progress = showProgress('Replaying');
  const { assets, batches } = await readReplayInput(paths, config, {
    ...options,
    onProgress: progress.update,
  });
  const store = ModelStore.read(config.dataFolder);
  const pipelines = assets.map((asset) => asset && pipelineFor(asset, store));
  store.close();
  const members = groupsOf(assets.filter((asset) => asset !== undefined));
  const groups = new Map<string | undefined, GroupPipeline>(
    [...members].map(([name, each]) => [name, new GroupPipeline(name, each)]),
  );
  const output = new LineWriter();
  const lines = new MessageLines(config.gateway);
  const print = (said: readonly Messages[]): boolean => {
    let text = '';
    for (const messages of said) text += lines.of(messages);
    return output.add(text);
  };
  for (const batch of batches) {
    for (const { asset, frame } of batch) {
      const pipeline = pipelines[asset];
      if (!pipeline) continue;
      const said = groups.get(pipeline.asset.group)?.step(pipeline, frame) ?? [
        pipeline.step(frame),
      ];
      if (print(said)) await output.flush();
    }
  }
  for (const group of groups.values()) print(group.endRound());
  await output.flush();
  progress.done();
}

function pipelineFor(asset: AssetDefinition, store: ModelStore): AssetPipeline {
  const { models, refusals } = loadFittingModels(store, asset, { use: 'newest' });
  for (const refusal of refusals) console.error(`${refusal} Run \`trimtab train\`.`);
  return new AssetPipeline(asset, models);
}
