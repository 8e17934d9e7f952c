import { describe, expect, it } from 'vitest';
import { Scheduler } from '../../src/gateway/scheduler.js';
import { SimulatedClock } from '../../src/simulator/simulated-clock.js';

function scheduled(periods) {
  const clock = new SimulatedClock(3_600_300);
  const runs = [];
  const scheduler = new Scheduler(clock, (byMs) => runs.push(`back ${byMs}`));
  for (const [name, periodMs] of Object.entries(periods)) {
    scheduler.every(periodMs, (timeMs) => void runs.push(`${name} ${timeMs / 1000}`));
  }
  scheduler.start();
  return { clock, runs, scheduler };
}

describe('the scheduler', () => {
  it('runs tasks on the grid, in the order given, until stopped', async () => {
    const { clock, runs, scheduler } = scheduled({ scan: 1000, frame: 2000 });
    await clock.advanceBy(3000);
    scheduler.stop();
    await clock.advanceBy(3000);
    expect(runs).toEqual(['scan 3601', 'scan 3602', 'frame 3602', 'scan 3603']);
  });

  it('makes no burst when the clock steps forward', async () => {
    const { clock, runs } = scheduled({ scan: 1000 });
    await clock.jumpTo(7_200_400);
    await clock.advanceBy(1000);
    expect(runs).toEqual(['scan 7200', 'scan 7201']);
  });

  it('runs no instant twice after a small step back', async () => {
    const { clock, runs } = scheduled({ scan: 1000 });
    await clock.advanceBy(2000);
    await clock.jumpTo(3_599_000);
    await clock.advanceBy(4000);
    expect(runs).toEqual(['scan 3601', 'scan 3602', 'scan 3603']);
  });

  it('says so, and goes on at once, after a large step back', async () => {
    const { clock, runs } = scheduled({ scan: 1000 });
    await clock.jumpTo(300);
    await clock.advanceBy(2700);
    expect(runs).toEqual(['back 3599300', 'scan 2', 'scan 3']);
  });
});
