import { describe, expect, it } from 'vitest';
import { LiveFrames } from '../../../src/gateway/live/live-frames.js';

function framing(input = {}, storedResult?) {
  const frames = [];
  const layout = { name: 'unit', sampleMs: 10, inputs: [{ aggregate: 'mean', ...input }] };
  const live = new LiveFrames(
    layout,
    () => [storedResult],
    ({ timeMs, values }) => frames.push([timeMs, values[0]]),
  );
  const scan = (timeMs, value) =>
    live.addScan(timeMs, { values: [value] }, [{ tagIndex: 0, slot: 0 }]);
  return { frames, scan, close: (timeMs) => live.close(timeMs) };
}

describe('live frames', () => {
  it('average the good readings up to and including their own time', () => {
    const { frames, scan, close } = framing();
    scan(1, 2);
    scan(5, null);
    scan(10, 4n);
    close(10);
    expect(frames).toEqual([[10, 3]]);
  });

  it('hold a value while its source is healthy, and never after it has died', () => {
    const { frames, scan, close } = framing();
    scan(10, 7);
    close(10);
    close(20);
    scan(30, null);
    close(30);
    close(40);
    expect(frames).toEqual([
      [10, 7],
      [20, 7],
      [30, NaN],
      [40, NaN],
    ]);
  });

  it('count a late scan in the next frame', () => {
    const { frames, scan, close } = framing();
    close(10);
    scan(10, 1);
    scan(20, 3);
    close(20);
    expect(frames).toEqual([
      [10, NaN],
      [20, 2],
    ]);
  });

  it('close once, when a scan for the next frame comes first', () => {
    const { frames, scan, close } = framing();
    scan(10, 1);
    scan(11, 5);
    close(10);
    close(20);
    expect(frames).toEqual([
      [10, 1],
      [20, 5],
    ]);
  });

  it('take a lab result once, through outages and restarts', () => {
    const { frames, scan, close } = framing({ lab: true, aggregate: 'last' }, 0.2);
    for (const [step, value] of [0.2, 0.3, 0.3, null, 0.3].entries()) {
      scan(10 * (step + 1), value);
      close(10 * (step + 1));
    }
    expect(frames.map(([, value]) => value)).toEqual([NaN, 0.3, NaN, NaN, NaN]);
  });
});
