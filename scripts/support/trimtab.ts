// Runs the built command, as a user would.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export interface Outcome {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running {
  readonly child: ChildProcessWithoutNullStreams;
  /** What it has printed so far. */
  readonly printed: { stdout: string; stderr: string };
  readonly ended: Promise<Outcome>;
}

export interface Message {
  readonly topic: string;
  // biome-ignore lint/suspicious/noExplicitAny: each measurement knows the payloads that it reads
  readonly payload: any;
}

/** A scratch folder with a trimtab.yaml, in which commands run. */
export class Workspace {
  readonly folder = mkdtempSync(join(tmpdir(), 'trimtab-'));
  readonly #children = new Set<ChildProcessWithoutNullStreams>();

  constructor(config?: string | object) {
    if (config !== undefined) this.configure(config);
  }

  configure(config: string | object): void {
    this.write('trimtab.yaml', typeof config === 'string' ? config : stringify(config));
  }

  write(name: string, content: string | Uint8Array): string {
    const path = join(this.folder, name);
    writeFileSync(path, content);
    return path;
  }

  start(words: readonly string[], nodeOptions: readonly string[] = []): Running {
    const child = spawn(process.execPath, [...nodeOptions, MAIN, ...words], { cwd: this.folder });
    this.#children.add(child);
    const printed = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        printed[stream] += text;
      });
    }
    const ended = once(child, 'close').then(([code]) => ({ code, ...printed }));
    return { child, printed, ended };
  }

  attempt(...words: string[]): Promise<Outcome> {
    return this.start(words).ended;
  }

  /** Returns stdout, and throws if the command fails. */
  async run(...words: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(...words);
    if (code !== 0) throw new Error(`trimtab ${words.join(' ')} ended with ${code}: ${stderr}`);
    return stdout;
  }

  async replay(...words: string[]): Promise<Message[]> {
    const lines = (await this.run('replay', ...words)).split('\n').filter(Boolean);
    return lines.map((line) => JSON.parse(line));
  }

  remove(): void {
    for (const child of this.#children) child.kill('SIGKILL');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function inWorkspace<Result>(
  config: string | object | undefined,
  work: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const workspace = new Workspace(config);
  try {
    return await work(workspace);
  } finally {
    workspace.remove();
  }
}

/** The payloads of the topics that end with `suffix`, such as `/guidance`. */
export function payloadsOf(messages: readonly Message[], suffix: string): Message['payload'][] {
  return messages.filter(({ topic }) => topic.endsWith(suffix)).map(({ payload }) => payload);
}
