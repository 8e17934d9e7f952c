import type { AssetDefinition, InputDefinition } from '../../asset/definition.js';
import { type Frame, frameTimeMs } from '../../asset/frame.js';
import { checkLabEntry, type LabCommand, type LabEntry } from '../../asset/lab-entry.js';
import type { LabResult, LabResults } from '../../asset/lab-results.js';
import type { History } from '../../store/history.js';
import { UserError } from '../../user-error.js';

/** Checks an entered result and queues it for history. Throws a `UserError` if it is refused. */
export function enterResult(
  asset: AssetDefinition,
  command: LabCommand,
  nowMs: number,
  history: History,
): LabEntry {
  const slotOf = (input: InputDefinition): number => asset.inputs.indexOf(input);
  const entry = checkLabEntry(asset, command, nowMs, {
    at: (input, frameMs) => history.valueAt(asset, slotOf(input), frameMs),
    last: (input) =>
      history.lastValue(asset, slotOf(input)) ?? history.lastEntered(asset, slotOf(input)),
  });
  const { input, result } = entry;
  const stored = { asset: asset.name, from: input.from, sampledAtMs: command.sampledAtMs };
  if (result && !history.enter({ ...stored, value: result.value }))
    throw new UserError('history cannot be written just now; send it again later');
  return entry;
}

/** Hands on the stored results that could still stand, such as those of a file just imported. */
export function catchUpResults(
  asset: AssetDefinition,
  results: LabResults,
  nowMs: number,
  history: History,
): void {
  const toMs = frameTimeMs(nowMs, asset.sampleMs);
  asset.inputs.forEach(({ lab, maxAgeMs }, slot) => {
    if (lab) results.catchUp(history.results(asset, slot, { fromMs: nowMs - maxAgeMs, toMs }));
  });
}

/** Takes out of a live frame the results whose samples were taken `delay` before it. */
export function partLateResults(
  { inputs }: AssetDefinition,
  raw: Frame,
): { frame: Frame; late: LabResult[] } {
  const late: LabResult[] = [];
  let frame = raw;
  inputs.forEach(({ name, delayMs }, slot) => {
    if (!delayMs) return;
    const value = raw.texts?.get(slot) ?? raw.values[slot];
    if (Number.isNaN(value)) return;
    late.push({ tag: name, value, sampledAtMs: raw.timeMs - delayMs });
    const texts = new Map(frame.texts);
    texts.delete(slot);
    frame = { timeMs: raw.timeMs, values: frame.values.with(slot, Number.NaN), texts };
  });
  return { frame, late };
}
