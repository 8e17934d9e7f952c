import { isSameClass } from '../analytics/classifier/settings.js';
import { UserError } from '../user-error.js';
import type { Signature } from './alerts/commands.js';
import { type AssetDefinition, enteredTags, type InputDefinition } from './definition.js';
import { frameTimeMs } from './frame.js';
import type { LabResult } from './lab-results.js';
import type { AssetEvent } from './messages.js';
import { tagsReadAsNumbers } from './model-parts.js';
import { durationText, isoTime } from './time-text.js';

/** Anything older is more likely a slip in the date than a result. Files take those. */
const OLDEST_ENTRY_MS = 90 * 86_400_000;
/** The sender's clock may run a little ahead. */
const CLOCK_SLACK_MS = 60_000;
const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
/** Such as `5,1` or `<0.01`, but not the class `2A`. */
const SLIPPED_NUMBER = /^[-+<>.\d][^\p{L}]*$|^[-+<>.,\d]+(e[-+]?\d+|\s.*)$/iu;
const TAGS_LISTED = 10;

export interface LabCommand extends Signature {
  readonly action: 'lab';
  readonly tag: string;
  readonly value: number | string | null;
  readonly sampledAtMs: number;
  readonly correct?: boolean;
}

/** What is stored of the tag. */
export interface StoredResults {
  at(input: InputDefinition, frameMs: number): number | string | undefined;
  last(input: InputDefinition): number | string | undefined;
}

export interface LabEntry {
  readonly input: InputDefinition;
  /** Absent when the same result is already stored, as after a message that was sent twice. */
  readonly result?: LabResult;
  readonly event: AssetEvent;
}

/** Throws a `UserError` for a result that cannot be right. */
export function checkLabEntry(
  asset: AssetDefinition,
  command: LabCommand,
  nowMs: number,
  stored: StoredResults,
): LabEntry {
  const { tag, sampledAtMs, correct, by, note } = command;
  const input = inputNamed(asset, tag);
  const sampled = isoTime(sampledAtMs);
  if (sampledAtMs > nowMs + CLOCK_SLACK_MS)
    throw new UserError(`sampled: ${sampled} is in the future; it is now ${isoTime(nowMs)}`);
  if (sampledAtMs < nowMs - OLDEST_ENTRY_MS) {
    throw new UserError(
      `sampled: ${sampled} is over ${durationText(OLDEST_ENTRY_MS)} ago. Check the date, or import it from a file`,
    );
  }
  const written = believedValue(asset, input, command.value, stored.last(input));
  const frameMs = frameTimeMs(sampledAtMs, asset.sampleMs);
  const before = stored.at(input, frameMs) ?? null;
  const value =
    before !== null &&
    written !== null &&
    isSameClass(before, written) &&
    typeof before === typeof written
      ? before
      : written;
  const subject = `${tag} sampled at ${sampled}`;
  if (value === null && before === null) throw new UserError(`there is no result for ${subject}`);
  if (before !== null && before !== value && !correct)
    throw new UserError(`${subject} is already ${before}. To change it, send it as a correction`);
  let text = `${subject} is ${value}`;
  if (before === value) text += ', as was already known';
  else if (value === null) text = `${subject} is withdrawn; it was ${before}`;
  else if (before !== null) text += `, corrected from ${before}`;
  return {
    input,
    result: before === value ? undefined : { tag, value, sampledAtMs: frameMs },
    event: { kind: 'lab', text, tag, value, sampled, was: before ?? undefined, by, note },
  };
}

function inputNamed(asset: AssetDefinition, tag: string): InputDefinition {
  const inputs = enteredTags(asset);
  const input = inputs.find(({ name }) => name === tag);
  if (input) return input;
  const names = inputs.slice(0, TAGS_LISTED).map(({ name }) => name);
  throw new UserError(
    `tag: ${tag} is not a lab tag. ${asset.name} has ${names.join(', ') || 'none'}`,
  );
}

function believedValue(
  asset: AssetDefinition,
  input: InputDefinition,
  written: number | string | null,
  last: number | string | undefined,
): number | string | null {
  if (written === null) return null;
  const { name, range } = input;
  const takesWords = mayBeWords(asset, input) && typeof last !== 'number';
  if (takesWords && last !== undefined) return String(written);
  const value = typeof written === 'string' && DECIMAL.test(written) ? Number(written) : written;
  const isWord = takesWords && typeof value === 'string' && !SLIPPED_NUMBER.test(value);
  if (!Number.isFinite(value) && !isWord)
    throw new UserError(`value: ${name} takes a number, such as 0.25`);
  if (range && (Number(value) < range[0] || Number(value) > range[1]))
    throw new UserError(`value: ${value} is outside ${name}'s range, ${range[0]} to ${range[1]}`);
  return value;
}

/** One stray word in a tag that is read as a number would make text of every later result. */
function mayBeWords(asset: AssetDefinition, { name, range }: InputDefinition): boolean {
  return !range && !tagsReadAsNumbers(asset).has(name);
}
