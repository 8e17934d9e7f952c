import type { JSX } from 'preact';
import type { Heading } from '../page/views.js';
import { apiPath, post } from './asking.js';
import { Badge, Mark } from './mark.js';
import { useScreen } from './screen.js';
import type { Words } from './words/english.js';

interface HeaderProps {
  readonly heading?: Heading;
  readonly place: string;
  readonly other: Words;
  readonly onLanguage: (code: string) => void;
}

export function Header({ heading, place, other, onLanguage }: HeaderProps): JSX.Element {
  const { words, time, isLost, refresh } = useScreen();
  const { active = 0, unacknowledged = 0 } = heading?.alerts ?? {};
  return (
    <header>
      <span class="gateway">
        <img src="icon.svg" alt="" />
        {heading?.gateway ?? 'Trimtab'}
      </span>
      <nav>
        {heading &&
          (['overview', 'system'] as const).map((each) => (
            <a key={each} href={`#${each}`} aria-current={place === each ? 'page' : undefined}>
              {words.frame[each]}
            </a>
          ))}
      </nav>
      {active > 0 && !isLost && (
        <a href="#overview" class="alert-count">
          <Badge
            standing={unacknowledged > 0 ? 'alert' : 'acknowledged'}
            text={words.frame.alerts(active, unacknowledged)}
          />
        </a>
      )}
      {heading && !isLost && (
        <time title={time.zone}>{time.local(heading.nowMs).replace('T', ' ')}</time>
      )}
      <button type="button" lang={other.code} onClick={() => onLanguage(other.code)}>
        {other.name}
      </button>
      {heading?.hasPassword && (
        <button type="button" onClick={() => post(apiPath('log-out')).then(refresh)}>
          {words.frame.logOut}
        </button>
      )}
    </header>
  );
}

export function Banner({ title, text }: { title: string; text?: string }): JSX.Element {
  return (
    <p class="banner" role="alert">
      <Mark shape="stale" />
      <strong>{title}</strong> {text}
    </p>
  );
}

export function Banners({ heading }: { heading?: Heading }): JSX.Element {
  const { words, time, isLost } = useScreen();
  const { frame } = words;
  if (isLost) {
    const since = heading && frame.lostSince(time.local(heading.nowMs).replace('T', ' '));
    return <Banner title={frame.lost} text={since} />;
  }
  const down = heading?.sourcesDown ?? [];
  return (
    <>
      {down.length > 0 && <Banner title={frame.sourcesDown(words.list(down.slice(0, 10)))} />}
      {heading?.clockIsSet === false && <Banner title={frame.clockNotSet} />}
    </>
  );
}
