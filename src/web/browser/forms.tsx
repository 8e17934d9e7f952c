// What the forms that send commands share.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { apiPath, post } from './asking.js';
import { Mark } from './mark.js';
import { remember, remembered, useScreen } from './screen.js';
import type { Words } from './words/english.js';

const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/g;

/** A function of the language, so that it follows a change of language. */
export type Notice = (words: Words) => string;

export type Fields = Record<string, string | undefined>;

/** Keeps the browser from sending the form itself. */
export function fieldsOf(event: Event): Fields {
  event.preventDefault();
  return Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement)) as Fields;
}

export interface Commander {
  readonly canSend: boolean;
  readonly problem?: Notice;
  setProblem(problem?: Notice): void;
  /** Resolves to whether it was done. `fields` may hold a signature. */
  send(command: object, fields?: Fields): Promise<boolean>;
}

export function useCommander(root: string): Commander {
  const { time, isLost, refresh } = useScreen();
  const [isBusy, setBusy] = useState(false);
  const [{ problem }, setShown] = useState<{ problem?: Notice }>({});
  const setProblem = (next?: Notice): void => setShown({ problem: next });
  const send = async (command: object, { by, note }: Fields = {}): Promise<boolean> => {
    if (isBusy || isLost) return false;
    if (by !== undefined) remember('by', by);
    setBusy(true);
    setProblem();
    const signed = { ...command, by: by || 'page', note: note || undefined };
    const { status, text } = await post(apiPath('command', { to: root }), JSON.stringify(signed));
    setBusy(false);
    const reason = text
      .trim()
      .replace(ISO_TIME, (iso) => time.local(iso).slice(0, 16).replace('T', ' '));
    if (status !== 200)
      setProblem(({ command }) => (status === 0 ? command.unanswered : command.refused(reason)));
    refresh();
    return status === 200;
  };
  return { canSend: !isBusy && !isLost, problem, setProblem, send };
}

export function Problem({ notice }: { notice?: Notice }): JSX.Element | null {
  const { words } = useScreen();
  if (!notice) return null;
  return (
    <p class="problem" role="alert">
      <Mark shape="alert" />
      {notice(words)}
    </p>
  );
}

export function Signature(): JSX.Element {
  const { words } = useScreen();
  const [by] = useState(() => remembered('by'));
  return (
    <>
      <label>
        {words.command.by}
        <input name="by" maxLength={100} defaultValue={by} />
      </label>
      <label>
        {words.command.note}
        <input name="note" maxLength={1000} autocomplete="off" />
      </label>
    </>
  );
}
