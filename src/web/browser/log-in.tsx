import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { apiPath, post } from './asking.js';
import { fieldsOf, type Notice, Problem } from './forms.js';
import { useScreen } from './screen.js';

const NOTICES: Record<number, Notice> = {
  401: ({ logIn }) => logIn.wrong,
  429: ({ logIn }) => logIn.tooMany,
};
const UNANSWERED: Notice = ({ command }) => command.unanswered;

export function LogIn(): JSX.Element {
  const { words, refresh } = useScreen();
  const [status, setStatus] = useState(200);
  const submit = async (event: Event): Promise<void> => {
    setStatus((await post(apiPath('log-in'), fieldsOf(event).password)).status);
    refresh();
  };
  return (
    <form class="panel log-in" method="post" onSubmit={submit}>
      {/* Password managers file a password under a name. */}
      <input hidden autocomplete="username" defaultValue="trimtab" />
      <label>
        {words.logIn.password}
        <input name="password" type="password" autocomplete="current-password" required />
      </label>
      <button type="submit" class="primary">
        {words.logIn.submit}
      </button>
      {status !== 200 && <Problem notice={NOTICES[status] ?? UNANSWERED} />}
    </form>
  );
}
