import type { AssetDefinition } from '../asset/definition.js';
import { assetTopics, type FrameMessages } from '../asset/messages.js';
import { AssetPipeline } from '../asset/pipeline.js';
import { isoTime } from '../asset/time-text.js';
import { loadConfig } from '../config/load-config.js';
import { loadFittingModels } from '../gateway/stored-models.js';
import { ModelStore } from '../store/models.js';
import { LineWriter } from './line-writer.js';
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
  const players = assets.map(
    (asset) =>
      asset && { pipeline: pipelineFor(asset, store), linesOf: lineMaker(config.gateway, asset) },
  );
  store.close();
  const output = new LineWriter();
  for (const batch of batches) {
    for (const { asset, frame } of batch) {
      const player = players[asset];
      if (player && output.add(player.linesOf(player.pipeline.step(frame)))) await output.flush();
    }
  }
  await output.flush();
  progress.done();
}

function pipelineFor(asset: AssetDefinition, store: ModelStore): AssetPipeline {
  const { models, refusals } = loadFittingModels(store, asset);
  for (const refusal of refusals) console.error(`${refusal} Run \`trimtab train\`.`);
  // A replay is how an engineer sees what a model would advise, before approving it.
  const released = [...models].map(
    ([part, model]) => [part, { ...model, released: true }] as const,
  );
  return new AssetPipeline(asset, new Map(released));
}

function lineMaker(gateway: string, asset: AssetDefinition): (messages: FrameMessages) => string {
  const eventsTopic = assetTopics(asset).events;
  const line = (topic: string, payload: object): string =>
    `${JSON.stringify({ topic: `trimtab/${gateway}/${topic}`, payload })}\n`;
  return ({ timeMs, validUntilMs, displays, events }) => {
    const [time, validUntil] = [isoTime(timeMs), isoTime(validUntilMs)];
    let lines = '';
    for (const { topic, shown } of displays) lines += line(topic, { time, validUntil, ...shown });
    for (const event of events) lines += line(eventsTopic, { time, ...event });
    return lines;
  };
}
