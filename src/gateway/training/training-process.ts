// The daemon's child process. It trains at low priority, and gives its memory back by ending.
import { constants, setPriority } from 'node:os';
import type { TrainingJob } from './background-trainer.js';

setPriority(constants.priority.PRIORITY_LOW);

process.once('message', async ({ dataFolder, nowMs, orders }: TrainingJob) => {
  const { fillOrder } = await import('./training-order.js');
  const { History } = await import('../../store/history.js');
  const { ModelStore } = await import('../../store/models.js');
  const [history, store] = [History.read(dataFolder), ModelStore.open(dataFolder)];
  for (const order of orders) {
    const outcome = fillOrder(order, history, store, nowMs);
    const error = await new Promise((resolve) => process.send?.(outcome, resolve));
    if (error) break;
  }
  history.close();
  store.close();
  if (process.connected) process.disconnect();
});
