import type { JSX } from 'preact';
import type { LeverGuidance } from '../../analytics/benchmark/guidance.js';
import { Mark } from './mark.js';
import { useScreen } from './screen.js';
import { alike, type Move, percent, withUnit } from './words/sentences.js';

interface LeverProps {
  readonly tag: string;
  readonly lever: LeverGuidance & { readonly share?: number };
  readonly isAdvice: boolean;
  readonly move?: Move;
}

/** A power of two, so that the scale holds still while the values wander. */
const scaleFor = (reach: number): number => 2 ** Math.ceil(Math.log2(1.25 * reach || 1));

/** The band lies in the middle, and a pointer shows where the lever is. */
export function LeverBar({ tag, lever, isAdvice, move }: LeverProps): JSX.Element {
  const { words } = useScreen();
  const said = words.guidance;
  const { actual, target, low, high, unit, share } = lever;
  const halfWidth = scaleFor(Math.max(Math.abs((actual ?? target) - target), 1.5 * (high - low)));
  const at = (value: number): number => 50 + (50 * (value - target)) / halfWidth;
  const stretch = (a: number, b: number): Record<string, string> => ({
    left: `${Math.min(at(a), at(b))}%`,
    width: `${Math.abs(at(a) - at(b))}%`,
  });
  const digits = alike(actual, target, low, high);
  const isInBand = actual !== null && actual >= low && actual <= high;
  return (
    <div class={move ? 'lever to-move' : 'lever'}>
      <div class="name">
        <strong>{tag}</strong>
        {move && (
          <span class="verb">
            <Mark shape={move.isUp ? 'up' : 'down'} />
            {move.isUp ? said.raise : said.lower}
          </span>
        )}
        {move && !!share && <span class="aside">{said.share(percent(share))}</span>}
        {!move && isAdvice && isInBand && <span class="aside">{said.inBand}</span>}
        {actual === null && <span class="aside">{words.noValue}</span>}
      </div>
      <div class="track">
        <span class="band" style={stretch(low, high)} />
        <span class="target" />
        {actual !== null && move && <span class="way" style={stretch(actual, target)} />}
        {actual !== null && (
          <span class="pointer" style={{ left: `${at(actual)}%` }}>
            <span>
              {said.now} <b>{digits(actual)}</b>
            </span>
          </span>
        )}
      </div>
      <p class="aim">
        {isAdvice ? said.target : said.bestSeen} <b>{withUnit(digits(target), unit)}</b>{' '}
        <span class="aside">({words.range(digits(low), digits(high))})</span>
      </p>
    </div>
  );
}
