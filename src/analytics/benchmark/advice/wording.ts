// The sentence that an operator reads.
import type { AdvisedLever, Saving } from '../guidance.js';
import { significant, type TagDisplay } from '../shown-numbers.js';

export interface Move {
  readonly display: TagDisplay;
  readonly shown: AdvisedLever;
}

const MOVES_NAMED = 2;

export function isInBand({ actual, low, high }: AdvisedLever): boolean {
  return actual >= low && actual <= high;
}

function moveText({ display, shown: { actual, target, setpoint } }: Move): string {
  const verb = target > actual ? 'raise' : 'lower';
  const using = setpoint === undefined ? '' : ` using ${setpoint}`;
  return `${verb} ${display.tag} from ${display.withUnit(actual)} to ${display.withUnit(target)}${using}`;
}

/** Names the one or two moves that matter most, and counts the rest. */
export function adviceText(
  moves: readonly Move[],
  saving: Saving,
  objective: TagDisplay,
  sign: number,
  brokenLimit?: string,
): string {
  const outside = moves.filter(({ shown }) => !isInBand(shown));
  const ranked = (outside.length > 0 ? outside : [...moves]).sort(
    (a, b) => b.shown.share - a.shown.share,
  );
  const more = ranked.length - MOVES_NAMED;
  const named = ranked.slice(0, MOVES_NAMED).map(moveText).join(', and ');
  const rest = more > 0 ? `, with ${more} smaller ${more === 1 ? 'move' : 'moves'}` : '';
  const { expected, perHour } = saving;
  const money =
    perHour &&
    ` (${significant(perHour.expected, 2)}${perHour.currency ? ` ${perHour.currency}` : ''} an hour)`;
  const outcomes = [
    ...(brokenLimit === undefined ? [] : [`restores ${brokenLimit}`]),
    ...(expected > 0
      ? [
          `${sign > 0 ? 'saves' : 'gains'} about ${objective.withUnit(significant(expected, 2))}${money ?? ''}`,
        ]
      : []),
  ];
  return `${named[0].toUpperCase()}${named.slice(1)}${rest}: ${outcomes.join(' and ')}`;
}
