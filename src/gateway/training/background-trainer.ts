import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { Logger } from 'pino';
import type { AssetDefinition } from '../../asset/definition.js';

const STDERR_KEPT_CHARACTERS = 2000;

export interface TrainingOrder {
  readonly asset: AssetDefinition;
  /** Those that are due. Monitors that have learned online are left alone: history may hold faults. */
  readonly parts: readonly string[];
}

export interface TrainingJob {
  readonly dataFolder: string;
  readonly nowMs: number;
  readonly orders: readonly TrainingOrder[];
}

export interface TrainingOutcome {
  readonly asset: string;
  readonly waitingFor: readonly [part: string, need: string][];
}

/** Runs one training process at a time. The process stores the models that it makes. */
export class BackgroundTrainer {
  readonly #log: Logger;
  readonly #onOutcome: (outcome: TrainingOutcome) => void;
  #child?: ChildProcess;

  constructor(log: Logger, onOutcome: (outcome: TrainingOutcome) => void) {
    this.#log = log;
    this.#onOutcome = onOutcome;
  }

  get isBusy(): boolean {
    return this.#child !== undefined;
  }

  start(job: TrainingJob): void {
    const child = fork(new URL('./training-process.js', import.meta.url), {
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.#child = child;
    let stderr = '';
    child.stderr?.on('data', (chunk) => {
      stderr = (stderr + chunk).slice(-STDERR_KEPT_CHARACTERS);
    });
    child.on('message', this.#onOutcome);
    child.on('error', (error) => {
      stderr += error.message;
    });
    child.on('close', (code, signal) => {
      this.#child = undefined;
      if (code === 0 || child.killed) return;
      this.#log.error({ code, signal, stderr }, 'Training failed, and will be tried again later');
    });
    if (child.connected) child.send(job);
  }

  async stop(): Promise<void> {
    if (this.#child?.kill('SIGKILL')) await once(this.#child, 'close');
  }
}
