import { connectAsync } from 'mqtt';
import { conditionText } from '../../analytics/benchmark/conditions.js';
import type { Guidance } from '../../analytics/benchmark/guidance.js';
import type { Verdict } from '../../analytics/monitor/verdict.js';
import { UserError } from '../../user-error.js';

/** A line whose gist has not changed is printed again only after this much plant time. */
const REPEAT_AFTER_MS = 600_000;

interface Line {
  /** What counts as a change. */
  readonly gist: string;
  readonly text: string;
}

/** Prints what an operator's screen would receive from the broker. Returns what stops it. */
export async function watchMessages(url: string, gateway: string): Promise<() => Promise<void>> {
  const client = await connectAsync(url, { protocolVersion: 4 }, false).catch((error: Error) => {
    throw new UserError(`--mqtt: the broker cannot be reached: ${error.message}`);
  });
  const printed = new Map<string, { gist: string; timeMs: number }>();
  client.on('error', () => {});
  client.on('message', (topic, bytes) => {
    if (bytes.length === 0) return;
    const payload = JSON.parse(bytes.toString());
    const shortTopic = topic.split('/').slice(3).join('/');
    const isGuidance = shortTopic.split('/')[1] === 'guidance';
    const { gist, text } = isGuidance ? guidanceLine(payload) : verdictLine(payload);
    const [last, timeMs] = [printed.get(topic), Date.parse(payload.time)];
    if (last?.gist === gist && !(isGuidance && timeMs - last.timeMs >= REPEAT_AFTER_MS)) return;
    printed.set(topic, { gist, timeMs });
    console.log(`${payload.time.slice(0, 16).replace('T', ' ')}  ${shortTopic}  ${text}`);
  });
  const assets = `trimtab/${gateway}/assets/+`;
  await client.subscribeAsync([`${assets}/guidance`, `${assets}/monitors/+`]);
  return () => client.endAsync(true);
}

function guidanceLine(guidance: Guidance): Line {
  if (guidance.status === 'none') return { gist: guidance.reason, text: `none: ${guidance.text}` };
  const gist = `${guidance.status} at ${conditionText(guidance.condition)}`;
  const levers = Object.entries(guidance.levers).map(
    ([tag, { actual, target, low, high, unit = '' }]) =>
      `\n    ${tag}: now ${actual ?? 'unknown'}, best ${target} (${low} to ${high}) ${unit}`.trimEnd(),
  );
  return { gist, text: `${gist}: ${guidance.text}${levers.join('')}` };
}

function verdictLine({ status, contributors }: Verdict): Line {
  const isUnusual = status === 'anomalous' || status === 'novel';
  const tags = contributors
    .slice(0, 3)
    .map(({ tag, share }) => `${tag} ${Math.round(100 * share)} %`);
  return { gist: status, text: isUnusual ? `${status}: ${tags.join(', ')}` : status };
}
