import type { JSX } from 'preact';
import { significant } from '../../analytics/benchmark/shown-numbers.js';
import type { EstimateView, Units } from '../page/views.js';
import { Mark } from './mark.js';
import { useScreen } from './screen.js';
import type { Words } from './words/english.js';
import { alike, percent, unitIn, withUnit } from './words/sentences.js';

interface EstimateProps {
  readonly estimate: EstimateView;
  readonly units: Units;
}

/** The estimate, and how sure it is. */
function valueIn(words: Words, estimate: EstimateView): [string | number, string] | undefined {
  if ('class' in estimate) {
    if (estimate.class === null) return undefined;
    return [estimate.class, words.estimate.confidence(percent(estimate.confidence ?? 0))];
  }
  const { value, low, high } = estimate;
  if (value === null || low === null || high === null) return undefined;
  const digits = alike(value, low, high);
  return [digits(value), words.guidance.likely(words.range(digits(low), digits(high)))];
}

export function PresentEstimate({ estimate, units }: EstimateProps): JSX.Element {
  const { words, isLost } = useScreen();
  const said = words.estimate;
  const { name, target, reason, extrapolating = [], drifted } = estimate;
  const shown = isLost ? undefined : valueIn(words, estimate);
  const warnings = [
    ...(extrapolating.length > 0 ? [said.extrapolating(words.list(extrapolating))] : []),
    ...(drifted ? [said.drifted] : []),
  ];
  return (
    <>
      <h2>
        {said.title(target)} <span class="aside">{name}</span>
      </h2>
      <p class="worth">
        <strong class={shown ? undefined : 'absent'}>
          {shown ? withUnit(shown[0], unitIn(units, target)) : said.none}
        </strong>{' '}
        <span>{shown ? shown[1] : reason && said.reason(reason)}</span>
      </p>
      {warnings.map((warning) => (
        <p key={warning} class="problem">
          <Mark shape="anomalous" />
          {warning}
        </p>
      ))}
    </>
  );
}

export function EstimatePanel({ estimate, units }: EstimateProps): JSX.Element {
  const { words, time, nowMs } = useScreen();
  const said = words.estimate;
  const { target, lastResult, liveError } = estimate;
  const amount = (value: number | string): string =>
    withUnit(typeof value === 'number' ? significant(value, 6) : value, unitIn(units, target));
  return (
    <section class="panel estimate" aria-label={said.title(target)}>
      <PresentEstimate estimate={estimate} units={units} />
      <dl>
        {lastResult && (
          <>
            <dt>{said.lastResult(time.brief(lastResult.sampled, nowMs))}</dt>
            <dd>{amount(lastResult.value)}</dd>
          </>
        )}
        {lastResult && lastResult.estimate !== null && (
          <>
            <dt>{said.estimatedThen}</dt>
            <dd>{amount(lastResult.estimate)}</dd>
          </>
        )}
        {liveError && (
          <>
            <dt>{said.record(liveError.results)}</dt>
            <dd>
              {'rmse' in liveError
                ? said.error(amount(liveError.rmse), percent(liveError.covered))
                : said.accuracy(percent(liveError.accuracy))}
            </dd>
          </>
        )}
      </dl>
    </section>
  );
}
