import type { JSX } from 'preact';
import type { Advice, WatchGuidance } from '../../analytics/benchmark/guidance.js';
import { significant } from '../../analytics/benchmark/shown-numbers.js';
import type { AssetSummary, ShownGuidance } from '../page/views.js';
import { LeverBar } from './lever-bar.js';
import { Mark } from './mark.js';
import { useScreen } from './screen.js';
import { alike, movesIn, whyNoAdvice, withUnit } from './words/sentences.js';

const MOVES_NAMED = 2;

interface GuidanceProps {
  readonly guidance: ShownGuidance;
  readonly goal: AssetSummary['goal'];
}

function Worth({
  advice,
  goal,
}: {
  advice: Advice;
  goal: AssetSummary['goal'];
}): JSX.Element | null {
  const { words } = useScreen();
  const { saving, objective } = advice;
  if (saving.expected <= 0) return null;
  const [expected, low, high] = [saving.expected, saving.low, saving.high].map((amount) =>
    significant(amount, 2),
  );
  const digits = alike(expected, low, high);
  const money =
    saving.perHour && withUnit(significant(saving.perHour.expected, 2), saving.perHour.currency);
  return (
    <p class="worth">
      <span>{words.guidance.worth(goal === 'minimize')}</span>{' '}
      <strong>{withUnit(digits(expected), objective.unit)}</strong>{' '}
      {money && <b>{words.guidance.perHour(money)} </b>}
      <span class="aside">
        {objective.tag} · {words.guidance.likely(words.range(digits(low), digits(high)))}
      </span>
    </p>
  );
}

function Quiet({
  title,
  why,
  isGood,
}: {
  title: string;
  why?: string;
  isGood?: boolean;
}): JSX.Element {
  return (
    <div class="headline quiet">
      <p class="move">
        {isGood && <Mark shape="on target" />}
        {title}
      </p>
      {why && <p>{why}</p>}
    </div>
  );
}

/** What do I move, to what, and is it worth it? Or else, why not. */
export function Headline({ guidance, goal }: GuidanceProps): JSX.Element {
  const { words, isLost } = useScreen();
  const said = words.guidance;
  if (isLost) return <Quiet title={said.withheld} />;
  if (guidance.status === 'none')
    return <Quiet title={said.none} why={whyNoAdvice(words, guidance)} />;
  if (guidance.status === 'reference') {
    if (guidance.trial?.on) return <Quiet title={said.onTest} />;
    const title = guidance.cause === 'trial' ? said.none : said.reference;
    return <Quiet title={title} why={whyNoAdvice(words, guidance)} />;
  }
  const moves = movesIn(words, guidance);
  if (moves.length === 0) return <Quiet title={said.onTarget} isGood />;
  return (
    <div class="headline advice">
      {moves.slice(0, MOVES_NAMED).map(({ tag, isUp, text, detail }) => (
        <p key={tag} class="move">
          <Mark shape={isUp ? 'up' : 'down'} />
          <span>
            {text} {detail && <span class="aside">{detail}</span>}
          </span>
        </p>
      ))}
      {moves.length > MOVES_NAMED && (
        <p class="more">{said.moreMoves(moves.length - MOVES_NAMED)}</p>
      )}
      {guidance.brokenLimit && <p class="more">{said.restores(guidance.brokenLimit)}</p>}
      <Worth advice={guidance} goal={goal} />
    </div>
  );
}

function Details({
  guidance,
}: {
  guidance: Exclude<ShownGuidance, { status: 'none' }>;
}): JSX.Element {
  const { words } = useScreen();
  const said = words.guidance;
  const { objective, watch = {} } = guidance;
  const isAdvice = guidance.status === 'advice';
  const moves = isAdvice ? movesIn(words, guidance) : [];
  const compared: [string, WatchGuidance][] = [
    [objective.tag, objective],
    ...Object.entries(watch),
  ];
  return (
    <>
      {!isAdvice && guidance.brokenLimit && (
        <p class="problem">
          <Mark shape="alert" />
          {said.broken(guidance.brokenLimit)}
        </p>
      )}
      {Object.entries(guidance.levers).map(([tag, lever]) => (
        <LeverBar
          key={tag}
          tag={tag}
          lever={lever}
          isAdvice={isAdvice}
          move={moves.find((move) => move.tag === tag)}
        />
      ))}
      <table>
        <thead>
          <tr>
            <td />
            <th>{said.now}</th>
            <th>{isAdvice ? said.benchmark : said.bestSeen}</th>
          </tr>
        </thead>
        <tbody>
          {compared.map(([tag, { actual, benchmark, unit }]) => (
            <tr key={tag}>
              <th scope="row">{tag}</th>
              <td>
                {actual === null ? words.noValue : withUnit(alike(actual, benchmark)(actual), unit)}
              </td>
              <td>{withUnit(alike(actual, benchmark)(benchmark), unit)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

export function GuidancePanel({ guidance, goal }: GuidanceProps): JSX.Element {
  const { words, time, nowMs, isLost } = useScreen();
  const { trial } = guidance;
  return (
    <section class="panel guidance" aria-label={words.guidance.title}>
      <Headline guidance={guidance} goal={goal} />
      {trial && (
        <p class="aside">{words.guidance.trialUntil(trial.on, time.brief(trial.until, nowMs))}</p>
      )}
      {guidance.status !== 'none' && !isLost && <Details guidance={guidance} />}
    </section>
  );
}
