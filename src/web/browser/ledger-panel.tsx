import type { JSX } from 'preact';
import type { Statement } from '../../analytics/ledger/ledger.js';
import type { Ledger } from '../page/views.js';
import { useScreen } from './screen.js';
import { percent, withUnit } from './words/sentences.js';

export function LedgerPanel({ ledger }: { ledger: Ledger }): JSX.Element {
  const { words } = useScreen();
  const said = words.ledger;
  const { shifts, months, currency, trial, objective } = ledger;
  const amount = (value: number): string => withUnit(value, objective.unit);
  const row = (kind: string, statement: Statement): JSX.Element => {
    const { period, adviceHours, followed, gained, offered, money } = statement;
    return (
      <tr key={period}>
        <th scope="row">
          {period} <span class="aside under">{kind}</span>
        </th>
        <td>{adviceHours.toFixed(1)}</td>
        <td>{withUnit(percent(followed), '%')}</td>
        <td>
          {amount(gained.expected)}
          <span class="aside under">{words.range(gained.low, gained.high)}</span>
          {money && <b class="under">{withUnit(money.gained.expected, currency)}</b>}
        </td>
        <td>
          {amount(offered)}
          {money && <b class="under">{withUnit(money.offered, currency)}</b>}
        </td>
      </tr>
    );
  };
  return (
    <section class="panel ledger" aria-label={said.title}>
      <h2>{said.title}</h2>
      {months.length === 0 ? (
        <p class="aside">{said.empty}</p>
      ) : (
        <table>
          <thead>
            <tr>
              <td />
              {[said.hours, said.followed, said.gained, said.offered].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...shifts].reverse().map((statement) => row(said.shift, statement))}
            {[...months].reverse().map((statement) => row(said.month, statement))}
          </tbody>
        </table>
      )}
      {trial && (
        <p>
          {said.trial(trial.pairs, trial.finished)}{' '}
          {trial.gained &&
            said.trialGain(
              amount(trial.gained.expected),
              words.range(trial.gained.low, trial.gained.high),
            )}{' '}
          {!trial.finished && said.trialOpen}
        </p>
      )}
    </section>
  );
}
