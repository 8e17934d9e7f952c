import { type AssetDefinition, tagsBySlot } from '../../asset/definition.js';
import { durationText, isoTime } from '../../asset/time-text.js';
import type { RawHistory } from '../../asset/training-table.js';
import type { HistoryReader } from '../../store/history.js';

/** Bounds training's memory at 8 bytes a value. Past it, the newest frames are used. */
const MAX_TRAINING_VALUES = 30_000_000;
/** A result that a source shows late makes a frame of its own if its sample falls in a gap. */
const LATE_RESULTS_IN_GAPS = 1000;

const framesThatFit = (asset: AssetDefinition): number =>
  Math.floor(MAX_TRAINING_VALUES / tagsBySlot(asset).length);

/** The most frames that a training would use now. */
export function trainingFrameCount(
  history: HistoryReader,
  asset: AssetDefinition,
  resetAtMs?: number,
): number {
  const window = { spanMs: asset.training.spanMs, sinceMs: resetAtMs };
  return Math.min(history.summary(asset, window).frameCount, framesThatFit(asset));
}

/** The frames that training uses, and a sentence about any that it leaves out. */
export function trainingHistory(
  history: HistoryReader,
  asset: AssetDefinition,
  resetAtMs?: number,
): RawHistory & { readonly leftOut?: string } {
  const isTooMuch = trainingFrameCount(history, asset, resetAtMs) === framesThatFit(asset);
  const spanMs = isTooMuch ? framesThatFit(asset) * asset.sampleMs : asset.training.spanMs;
  const { firstMs: oldestMs = Infinity } = history.summary(asset);
  const used = history.summary(asset, { spanMs, sinceMs: resetAtMs });
  const isCut = oldestMs < (used.firstMs ?? Infinity);
  const range = { fromMs: isCut ? (used.firstMs ?? resetAtMs) : resetAtMs, toMs: used.lastMs ?? 0 };
  const hasDelay = asset.inputs.some(({ delayMs }) => delayMs);
  let bound = `training.span (${durationText(spanMs)})`;
  if (isTooMuch) bound = `the limit of ${MAX_TRAINING_VALUES} values`;
  if (resetAtMs !== undefined && oldestMs < resetAtMs) {
    const { firstMs } = history.summary(asset, { spanMs: Infinity, sinceMs: resetAtMs });
    if (firstMs === used.firstMs)
      bound = `the reset at ${isoTime(resetAtMs)}, which --undo-reset lifts`;
  }
  return {
    mostFrames: used.frameCount + (hasDelay ? LATE_RESULTS_IN_GAPS : 0),
    frames: () => history.frames(asset, range),
    leftOut: isCut
      ? `Older frames, back to ${isoTime(oldestMs)}, are left out by ${bound}`
      : undefined,
  };
}
