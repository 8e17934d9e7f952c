import { once } from 'node:events';
import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { roughDurationText } from '../asset/time-text.js';
import { loadConfig } from '../config/load-config.js';
import { faultsIn, type GatewayStatus } from '../gateway/status.js';
import { statusSocketPath } from '../gateway/status-socket.js';
import { UserError } from '../user-error.js';
import { sizeText } from './size-text.js';

const ANSWER_TIMEOUT_MS = 5000;

export async function statusCommand(options: { config: string; json?: boolean }): Promise<void> {
  const { dataFolder } = await loadConfig(options.config);
  const status = await askDaemon(dataFolder);
  console.log(options.json ? JSON.stringify(status) : statusLines(status).join('\n'));
}

async function askDaemon(dataFolder: string): Promise<GatewayStatus> {
  const socketPath = statusSocketPath(dataFolder);
  if (!socketPath) {
    throw new UserError(
      `${dataFolder}: is too long a path for a socket. Ask /status on web.listen.`,
    );
  }
  try {
    const request = get({
      socketPath,
      path: '/status',
      signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    });
    const [response] = await once(request, 'response');
    return (await json(response)) as GatewayStatus;
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    if (name === 'AbortError')
      throw new UserError(`${dataFolder}: the daemon does not answer. Restart it.`);
    if (code !== 'ENOENT' && code !== 'ECONNREFUSED') throw error;
    throw new UserError(`${dataFolder}: no daemon is running here. Start it with \`trimtab run\`.`);
  }
}

function statusLines(status: GatewayStatus): string[] {
  const { gateway, broker, buffer, history, sources, assets } = status;
  const faults = faultsIn(status);
  const oldest =
    buffer.buffered > 0 ? `, the oldest for ${roughDurationText(1000 * buffer.ageSeconds)}` : '';
  return [
    `Gateway ${gateway} is running, with ${faults.length > 0 ? 'these faults:' : 'no faults.'}`,
    ...faults.map((fault) => `  ${fault}`),
    `Broker ${broker.url}: ${broker.connected ? 'connected' : 'not connected'}${broker.embedded ? ' (embedded)' : ''}`,
    `Buffer: ${buffer.buffered} messages waiting${oldest}; ${sizeText(buffer.bytes)} of ` +
      `${sizeText(buffer.maxBytes)}; ${buffer.delivered} delivered; ${buffer.dropped} dropped`,
    `History: ${sizeText(history.bytes)}; ${history.dropped} frames dropped`,
    ...Object.entries(sources).map(
      ([name, { healthy, tags, badTags, scans, missedScans, since }]) =>
        `Source ${name}: ${healthy ? 'up' : 'down'}${since ? ` since ${since}` : ''}; ` +
        `${tags - badTags} of ${tags} tags good; ${scans} scans, ${missedScans} missed`,
    ),
    ...Object.entries(assets).map(([name, { lastFrame, models, waitingFor, awaitingApproval }]) => {
      const versions = Object.entries(models).map(([part, version]) => `${part} ${version}`);
      const need = awaitingApproval ? `approval of version ${awaitingApproval}` : waitingFor;
      const waiting = need ? `; waiting for ${need}` : '';
      return `Asset ${name}: last frame ${lastFrame ?? 'none'}; models: ${versions.join(', ') || 'none'}${waiting}`;
    }),
  ];
}
