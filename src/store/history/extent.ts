/** Frames from one time to another, both included. */
export interface Run {
  readonly firstMs: number;
  readonly lastMs: number;
  readonly frames: number;
}

export interface Extent {
  /** Exact, unless runs overlap or the window cuts one: then an upper bound. */
  readonly frameCount: number;
  readonly firstMs?: number;
  readonly lastMs?: number;
}

/** The newest `spanMs` of history, with nothing from before `sinceMs`. */
export interface NewestWindow {
  readonly spanMs: number;
  readonly sinceMs?: number;
}

/** Else one live frame, or one dated by a wrong clock, would push an old export out of the span. */
const LONGEST_GAP_IN_SPANS = 0.1;

export function extentOf(
  runs: readonly Run[],
  sampleMs: number,
  { spanMs, sinceMs = Number.NEGATIVE_INFINITY }: NewestWindow = { spanMs: Infinity },
): Extent {
  const newestFirst = joined(runs).reverse();
  let [frameCount, leftMs] = [0, spanMs];
  let firstMs: number | undefined;
  for (const run of newestFirst) {
    const gapMs = firstMs === undefined ? 0 : firstMs - run.lastMs - sampleMs;
    leftMs -= Math.min(gapMs, LONGEST_GAP_IN_SPANS * spanMs);
    const fromMs = Math.max(run.firstMs, sinceMs, run.lastMs - leftMs + 1);
    if (fromMs > run.lastMs) break;
    const gridFrames = Math.floor((run.lastMs - fromMs) / sampleMs) + 1;
    frameCount += Math.min(run.frames, gridFrames);
    leftMs -= gridFrames * sampleMs;
    firstMs = fromMs;
  }
  return { frameCount, firstMs, lastMs: firstMs === undefined ? firstMs : newestFirst[0].lastMs };
}

/** A live run that is far longer than its frames holds a gap somewhere. This bares the gap. */
export function endsOf(run: Run, sampleMs: number, spanMs: number): Run[] {
  const { firstMs, lastMs, frames } = run;
  const endMs = frames * sampleMs;
  if (lastMs - firstMs <= 2 * endMs + spanMs / 2) return [run];
  return [
    { firstMs, lastMs: firstMs + endMs, frames },
    { firstMs: lastMs - endMs, lastMs, frames },
  ];
}

function joined(runs: readonly Run[]): Run[] {
  const groups: { firstMs: number; lastMs: number; frames: number }[] = [];
  for (const { firstMs, lastMs, frames } of runs.toSorted((a, b) => a.firstMs - b.firstMs)) {
    const group = groups.at(-1);
    if (group && firstMs <= group.lastMs) {
      group.lastMs = Math.max(group.lastMs, lastMs);
      group.frames += frames;
    } else groups.push({ firstMs, lastMs, frames });
  }
  return groups;
}
