import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Config } from '../config/load-config.js';
import { lockDataFolder } from '../store/folder-lock.js';
import { History, type HistoryLimits } from '../store/history.js';
import { MODELS_FILE, ModelStore } from '../store/models.js';
import { openOrSetAside } from '../store/set-aside.js';

export interface Stores {
  readonly dataFolder: string;
  readonly history: History;
  readonly models: ModelStore;
  limitHistory(limits: HistoryLimits): void;
  close(): void;
}

/** Claims the data folder, and opens what the daemon keeps there besides the outbox. */
export function openStores({ dataFolder, history: firstLimits }: Config, log: Logger): Stores {
  const closers = [lockDataFolder(dataFolder)];
  const close = (): void => {
    for (const closer of closers.splice(0).reverse()) closer();
  };
  const report = (asidePath: string): void =>
    log.error(`A damaged file was moved to ${asidePath}, and a new one begun`);
  try {
    const limits = { ...firstLimits };
    const history = History.open(dataFolder, limits);
    closers.push(() => history.close());
    const { setAsidePath } = history.status();
    if (setAsidePath) report(setAsidePath);
    const openModels = (): ModelStore =>
      ModelStore.openForDaemon(dataFolder, (name) =>
        log.error(`${name} was damaged on disk, and is discarded`),
      );
    const models = openOrSetAside(join(dataFolder, MODELS_FILE), openModels, report);
    closers.push(() => models.close());
    return {
      dataFolder,
      history,
      models,
      close,
      limitHistory: (next) => Object.assign(limits, next),
    };
  } catch (error) {
    close();
    throw error;
  }
}
