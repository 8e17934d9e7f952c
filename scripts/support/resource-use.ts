import type { Running, Workspace } from './trimtab.js';

/** Loaded into the command, to report as it exits what the system has counted. */
const REPORTER = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;

export interface ResourceUse {
  readonly stdout: string;
  readonly wallSeconds: number;
  readonly cpuSeconds: number;
  readonly peakMegabytes: number;
}

/** Runs a command, start-up included. */
export function measureCommand(workspace: Workspace, ...words: string[]): Promise<ResourceUse> {
  return measure(workspace, words, () => {});
}

/** The same, with stdout read and thrown away: a reader that keeps 200 MB holds the command up. */
export function measureUnkept(workspace: Workspace, ...words: string[]): Promise<ResourceUse> {
  return measure(workspace, words, ({ child }) => child.stdout.removeAllListeners('data').resume());
}

async function measure(
  workspace: Workspace,
  words: readonly string[],
  onStart: (running: Running) => void,
): Promise<ResourceUse> {
  const startedMs = performance.now();
  const running = workspace.start(words, ['--import', REPORTER]);
  onStart(running);
  const { code, stdout, stderr } = await running.ended;
  const wallSeconds = (performance.now() - startedMs) / 1000;
  if (code !== 0) throw new Error(`trimtab ${words.join(' ')} ended with ${code}: ${stderr}`);
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split('\n').at(-1) as string);
  const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { stdout, wallSeconds, cpuSeconds, peakMegabytes: (usage.maxRSS * 1024) / 1e6 };
}
