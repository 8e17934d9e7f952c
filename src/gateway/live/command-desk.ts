import type { Logger } from 'pino';
import type { Command } from '../../asset/alerts/commands.js';
import type { LabCommand } from '../../asset/lab-entry.js';
import { type Messages, noMessages } from '../../asset/messages.js';
import { UserError } from '../../user-error.js';
import { readCommand } from './command-reader.js';

/** Enough to acknowledge a whole potline at once. Each command is recorded, and so uses the disk. */
const ALLOWANCE = { most: 1000, perSecond: 1 };
/** Where a command that names no asset or group is recorded. */
const NOBODY = { root: 'gateway', sampleMs: 0 };

export type Obey = (command: Command | LabCommand, nowMs: number) => Messages;

/** Takes operators' commands: it checks each, passes it on, and records it or its refusal. */
export class CommandDesk {
  readonly #find: (root: string) => Obey | undefined;
  readonly #send: (messages: Messages) => void;
  readonly #log: Logger;
  #allowance = ALLOWANCE.most;
  #lastAtMs = performance.now();
  #ignored = 0;

  constructor(
    find: (root: string) => Obey | undefined,
    send: (messages: Messages) => void,
    log: Logger,
  ) {
    this.#find = find;
    this.#send = send;
    this.#log = log;
  }

  /** Commands that came too fast, since the start. */
  get ignored(): number {
    return this.#ignored;
  }

  /** `root` is what follows `commands/` in the topic, such as `assets/unit-1`. Returns a refusal. */
  take(root: string, payload: Buffer, nowMs: number): string | undefined {
    if (!this.#isAllowed()) return 'Command refused: commands are coming too fast';
    const obey = this.#find(root);
    try {
      if (!obey)
        throw new UserError(
          `there is no ${root.slice(0, 200)}. Send it to commands/assets/NAME or commands/groups/NAME`,
        );
      this.#send(obey(readCommand(payload), nowMs));
      return undefined;
    } catch (error) {
      const out = noMessages(obey ? { root, sampleMs: 0 } : NOBODY, nowMs);
      const text = `Command refused: ${(error as Error).message}`;
      out.events.push({ kind: 'refused', text });
      this.#send(out);
      return text;
    }
  }

  #isAllowed(): boolean {
    const earned = (ALLOWANCE.perSecond * (performance.now() - this.#lastAtMs)) / 1000;
    this.#lastAtMs = performance.now();
    this.#allowance = Math.min(ALLOWANCE.most, this.#allowance + earned);
    if (this.#allowance >= 1) {
      this.#allowance--;
      return true;
    }
    if (this.#ignored++ === 0)
      this.#log.warn(
        'Commands are coming too fast. Those past the limit are ignored, and counted in status',
      );
    return false;
  }
}
