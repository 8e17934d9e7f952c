// The daemon's child process. It trains at low priority, and gives its memory back by ending.
import { constants, setPriority } from 'node:os';
import type { TrainingJob, TrainingOutcome } from './background-trainer.js';

setPriority(constants.priority.PRIORITY_LOW);

process.once('message', async ({ dataFolder, nowMs, orders }: TrainingJob) => {
  const { trainFromHistory } = await import('./train-from-history.js');
  const { History } = await import('../store/history.js');
  const { ModelStore } = await import('../store/models.js');
  const { BENCHMARK_PART } = await import('../asset/model-parts.js');
  const [history, store] = [History.read(dataFolder), ModelStore.open(dataFolder)];
  for (const { asset, monitorParts } of orders) {
    const options = {
      resetAtMs: store.resetAtMs(asset.name),
      monitorParts,
      nowMs,
      automatic: true,
      onProgress: () => {},
    };
    const { models, waitingFor } = trainFromHistory(history, asset, options);
    // A new model restarts the windows of its analytic, so a fruitless attempt stores nothing.
    const wanted = [BENCHMARK_PART, ...monitorParts];
    if (models.some(({ part }) => wanted.includes(part))) store.add(models);
    const outcome: TrainingOutcome = { asset: asset.name, waitingFor: [...waitingFor] };
    const error = await new Promise((resolve) => process.send?.(outcome, resolve));
    if (error) break;
  }
  history.close();
  store.close();
  if (process.connected) process.disconnect();
});
