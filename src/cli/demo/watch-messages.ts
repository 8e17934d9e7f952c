import { connectAsync } from 'mqtt';
import { conditionText } from '../../analytics/benchmark/conditions.js';
import type { Guidance } from '../../analytics/benchmark/guidance.js';
import type { Classification } from '../../analytics/classifier/classifier.js';
import type { Verdict } from '../../analytics/monitor/verdict.js';
import type { SoftEstimate } from '../../analytics/soft-sensor/soft-sensor.js';
import type { AssetEvent } from '../../asset/messages.js';
import type { Config } from '../../config/load-config.js';
import { UserError } from '../../user-error.js';

/** Guidance whose gist has not changed is printed again only after this much plant time. */
const REPEAT_AFTER_MS = 600_000;

interface Line {
  /** What counts as a change. */
  readonly gist: string;
  readonly text: string;
  readonly repeats?: boolean;
}

/** Prints what an operator's screen would receive from the broker. Returns what stops it. */
export async function watchMessages(
  url: string,
  { gateway, assets }: Config,
): Promise<() => Promise<void>> {
  const client = await connectAsync(url, { protocolVersion: 4 }, false).catch((error: Error) => {
    throw new UserError(`--mqtt: the broker cannot be reached: ${error.message}`);
  });
  const printed = new Map<string, { gist: string; timeMs: number }>();
  client.on('error', () => {});
  client.on('message', (topic, bytes) => {
    if (bytes.length === 0) return;
    const payload = JSON.parse(bytes.toString());
    const levels = topic.split('/').slice(3);
    const lineOf =
      {
        guidance: guidanceLine,
        monitors: verdictLine,
        'soft-sensors': estimateLine,
        classifiers: classLine,
      }[levels[1]] ?? eventLine;
    const { gist, text, repeats } = lineOf(payload);
    const [last, timeMs] = [printed.get(topic), Date.parse(payload.time)];
    if (last?.gist === gist && !(repeats && timeMs - last.timeMs >= REPEAT_AFTER_MS)) return;
    printed.set(topic, { gist, timeMs });
    console.log(`${payload.time.slice(0, 16).replace('T', ' ')}  ${levels.join('/')}  ${text}`);
  });
  // The verdicts of a whole line of cells would bury its alerts.
  const subtopics = [
    'guidance',
    'events',
    ...(assets.length === 1 ? ['monitors/+', 'soft-sensors/+', 'classifiers/+'] : []),
  ];
  await client.subscribeAsync(subtopics.map((subtopic) => `trimtab/${gateway}/+/+/${subtopic}`));
  return () => client.endAsync(true);
}

function guidanceLine(guidance: Guidance): Line {
  if (guidance.status === 'none') return { gist: guidance.reason, text: `none: ${guidance.text}` };
  const gist = `${guidance.status} at ${conditionText(guidance.condition)}`;
  const levers = Object.entries(guidance.levers).map(
    ([tag, { actual, target, low, high, unit = '' }]) =>
      `\n    ${tag}: now ${actual ?? 'unknown'}, best ${target} (${low} to ${high}) ${unit}`.trimEnd(),
  );
  return { gist, text: `${gist}: ${guidance.text}${levers.join('')}`, repeats: true };
}

function verdictLine({ status }: Verdict): Line {
  return { gist: status, text: status };
}

function classLine({ class: label, confidence, reason, extrapolating }: Classification): Line {
  if (label === null) return { gist: `${reason}`, text: `none: ${reason}` };
  const far = extrapolating ? `; far outside training: ${extrapolating.join(', ')}` : '';
  return { gist: `${label}${far}`, text: `${label}, confidence ${confidence}${far}` };
}

function estimateLine(estimate: SoftEstimate & { unit?: string }): Line {
  const { value, low, high, reason, extrapolating, unit = '' } = estimate;
  if (value === null) return { gist: `${reason}`, text: `none: ${reason}` };
  const warning = extrapolating ? `; far outside training: ${extrapolating.join(', ')}` : '';
  const text = `${value} (${low} to ${high}) ${unit}`.trimEnd() + warning;
  return { gist: warning, text, repeats: true };
}

function eventLine({ seq, kind, text }: AssetEvent): Line {
  return { gist: String(seq), text: kind === 'raised' ? `ALERT: ${text}` : text };
}
