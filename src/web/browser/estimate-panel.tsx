import type { JSX } from 'preact';
import { significant } from '../../analytics/benchmark/shown-numbers.js';
import type { ClassifierView, SoftSensorView, Units } from '../page/views.js';
import { Mark } from './mark.js';
import { useScreen } from './screen.js';
import type { Words } from './words/english.js';
import { alike, percent, unitIn, withUnit } from './words/sentences.js';

export type Estimate = SoftSensorView | ClassifierView;

function doubtOf(words: Words, estimate: Estimate): string | undefined {
  if ('class' in estimate)
    return estimate.confidence === null
      ? undefined
      : words.estimate.confidence(percent(estimate.confidence));
  const { low, high } = estimate;
  return low === null || high === null
    ? undefined
    : words.guidance.likely(words.range(alike(low, high)(low), alike(low, high)(high)));
}

export function EstimatePanel({
  estimate,
  units,
}: {
  estimate: Estimate;
  units: Units;
}): JSX.Element {
  const { words, time, nowMs, isLost } = useScreen();
  const said = words.estimate;
  const { target, reason, extrapolating, lastResult, liveError } = estimate;
  const amount = (value?: number | string | null): string =>
    value === null || value === undefined
      ? words.noValue
      : withUnit(typeof value === 'number' ? significant(value, 6) : value, unitIn(units, target));
  const value = 'class' in estimate ? estimate.class : estimate.value;
  const hasValue = value !== null && !isLost;
  return (
    <section class="panel estimate" aria-label={said.title(target)}>
      <div class="title">
        <h2>{said.title(target)}</h2>
        {estimate.name !== target && <span class="aside">{estimate.name}</span>}
      </div>
      <p class="worth">
        <strong class={hasValue ? undefined : 'absent'}>
          {hasValue ? amount(value) : said.none}
        </strong>{' '}
        <span>{hasValue ? doubtOf(words, estimate) : reason && said.reason(reason)}</span>
      </p>
      {!!extrapolating?.length && (
        <p class="problem">
          <Mark shape="anomalous" />
          {said.extrapolating(words.list(extrapolating))}
        </p>
      )}
      {estimate.drifted && (
        <p class="problem">
          <Mark shape="anomalous" />
          {said.drifted}
        </p>
      )}
      <dl>
        {lastResult && (
          <>
            <dt>{said.lastResult(time.brief(lastResult.sampled, nowMs))}</dt>
            <dd>{amount(lastResult.value)}</dd>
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
