import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Alert } from '../../asset/alerts/alert-book.js';
import { parseDurationMs } from '../../asset/time-text.js';
import type { Alerting } from '../page/views.js';
import { type Commander, fieldsOf, Problem, Signature, useCommander } from './forms.js';
import { Mark } from './mark.js';
import { useScreen } from './screen.js';
import { durationIn, troubleIn } from './words/sentences.js';

const SHELVING_TIMES = ['1h', '8h', '1d', '7d'];

type Weighty = 'shelve' | 'accept';

interface DialogProps {
  readonly action: Weighty;
  readonly id: string;
  readonly subject: string;
  readonly commander: Commander;
  readonly onClose: () => void;
}

/** Shelving and accepting silence a monitor, so each is asked about first. */
function Confirmation({ action, id, subject, commander, onClose }: DialogProps): JSX.Element {
  const { words } = useScreen();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const submit = async (event: Event): Promise<void> => {
    const fields = fieldsOf(event);
    if (await commander.send({ action, alert: id, for: fields.for }, fields))
      dialog.current?.close();
  };
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={words.alert[action]}>
      <form onSubmit={submit}>
        <h2>{words.alert[action]}</h2>
        <p class="subject">{subject}</p>
        <p class="aside">{words.alert[`${action}Help`]}</p>
        {action === 'shelve' && (
          <label>
            {words.alert.shelveFor}
            <select name="for">
              {SHELVING_TIMES.map((time) => (
                <option key={time} value={time}>
                  {durationIn(words, parseDurationMs(time) as number)}
                </option>
              ))}
            </select>
          </label>
        )}
        <Signature />
        <Problem notice={commander.problem} />
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            {words.command.cancel}
          </button>
          <button type="submit" class="primary" aria-disabled={!commander.canSend}>
            {words.alert[action]}
          </button>
        </div>
      </form>
    </dialog>
  );
}

interface RowProps {
  readonly owner: Alerting;
  readonly alert: Alert & { readonly until?: string };
  readonly prefix?: string;
}

function AlertRow({ owner, alert, prefix }: RowProps): JSX.Element {
  const { words, time, nowMs } = useScreen();
  const commander = useCommander(owner.root);
  const [asking, setAsking] = useState<Weighty>();
  const { id, until, acknowledged, monitor, drifted, raised } = alert;
  const standing = until ? 'shelved' : acknowledged ? 'acknowledged' : 'alert';
  const text = troubleIn(words, alert, owner.units);
  const facts = [
    prefix,
    drifted === undefined ? monitor : words.alert.peers,
    words.alert.raised(time.brief(raised, nowMs)),
    until && words.alert.shelvedUntil(time.brief(until, nowMs)),
  ];
  // `aria-disabled` keeps the keyboard's place, which `disabled` would lose.
  const button = (label: string, act: () => unknown, isSpent = false): JSX.Element => {
    const isOff = isSpent || !commander.canSend;
    return (
      <button type="button" aria-disabled={isOff} onClick={() => isOff || act()}>
        {label}
      </button>
    );
  };
  const sending = (action: string) => () => commander.send({ action, alert: id });
  const confirming = (action: Weighty) => () => {
    commander.setProblem();
    setAsking(action);
  };
  return (
    <li class="alert" data-standing={standing}>
      <Mark shape={standing} />
      <div class="what">
        <strong role={standing === 'alert' ? 'alert' : undefined}>{text}</strong>
        <span class="aside">{facts.filter(Boolean).join(' · ')}</span>
      </div>
      <div class="actions">
        {until
          ? button(words.alert.unshelve, sending('unshelve'))
          : button(
              acknowledged ? words.standing.acknowledged : words.alert.acknowledge,
              sending('acknowledge'),
              acknowledged,
            )}
        {!until && button(words.alert.shelve, confirming('shelve'))}
        {!until && button(words.alert.accept, confirming('accept'))}
      </div>
      {asking ? (
        <Confirmation
          action={asking}
          id={id}
          subject={`${owner.name} · ${text}`}
          commander={commander}
          onClose={() => setAsking(undefined)}
        />
      ) : (
        <Problem notice={commander.problem} />
      )}
    </li>
  );
}

export function Alerts({
  owner,
  prefix,
}: {
  owner?: Alerting;
  prefix?: string;
}): JSX.Element | null {
  if (!owner?.alerts) return null;
  return (
    <ul class="alerts">
      {[...owner.alerts.active, ...owner.alerts.shelved].map((alert) => (
        <AlertRow key={alert.id} owner={owner} alert={alert} prefix={prefix} />
      ))}
    </ul>
  );
}
