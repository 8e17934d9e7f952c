import type { JSX } from 'preact';
import type { TagValue, Units } from '../page/views.js';
import { useScreen } from './screen.js';
import { reading, unitIn, withUnit } from './words/sentences.js';

/** A lab result is dated, since it stands among live values for hours or days. */
export function TagLabel({ of: { tag, isLab, sampledMs } }: { of: TagValue }): JSX.Element {
  const { words, time, nowMs } = useScreen();
  const sampled = sampledMs === undefined ? undefined : time.brief(sampledMs, nowMs);
  return <>{isLab ? words.state.ofLab(tag, sampled) : tag}</>;
}

export function TagReading({
  of: { tag, value },
  units,
}: {
  of: TagValue;
  units: Units;
}): JSX.Element {
  const { words } = useScreen();
  return (
    <span class={typeof value === 'string' ? undefined : 'amount'}>
      {value === null ? words.noValue : withUnit(reading(value), unitIn(units, tag))}
    </span>
  );
}
