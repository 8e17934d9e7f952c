// All that the page asks of the gateway.
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Heading, Live } from '../page/views.js';

const POLL_EVERY_MS = 1000;
const LOST_AFTER_MS = 5000;
const PATIENCE_MS = { live: 4000, command: 10_000 };
const SHORTEST_HISTORY_PAUSE_MS = 2000;

export const apiPath = (name: string, query: Record<string, string> = {}): string =>
  `api/${name}?${new URLSearchParams(query)}`;

/** The status is 0 where no whole answer came. */
async function ask(path: string, init: RequestInit): Promise<{ status: number; text: string }> {
  try {
    const response = await fetch(path, init);
    return { status: response.status, text: await response.text() };
  } catch {
    return { status: 0, text: '' };
  }
}

export const post = (path: string, body = ''): ReturnType<typeof ask> =>
  ask(path, { method: 'POST', body, signal: AbortSignal.timeout(PATIENCE_MS.command) });

interface Heard {
  readonly heading?: Heading;
  readonly view?: object;
  /** What `view` and `status` are the answer to. */
  readonly path?: string;
  readonly status?: number;
}

/** Asks every second. A browser that is slow asks less often, so nothing piles up for it. */
export function useLive(path: string): Heard & { isLost: boolean; refresh: () => void } {
  const [heard, setHeard] = useState<Heard>({});
  const [isLost, setLost] = useState(false);
  const [round, setRound] = useState(0);
  const heardAtMs = useRef(Date.now());
  const refresh = (): void => setRound((count) => count + 1);
  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    void ask(path, { signal: AbortSignal.timeout(PATIENCE_MS.live) }).then(({ status, text }) => {
      if (!isCurrent) return;
      timer = setTimeout(refresh, POLL_EVERY_MS);
      if (![200, 401, 404].includes(status)) return;
      const live: Partial<Live<object>> = status === 200 ? JSON.parse(text) : {};
      heardAtMs.current = Date.now();
      setLost(false);
      setHeard(({ heading }) => ({ heading, ...live, path, status }));
    });
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [path, round]);
  useEffect(() => {
    const check = (): void => setLost(Math.abs(Date.now() - heardAtMs.current) > LOST_AFTER_MS);
    const timer = setInterval(check, POLL_EVERY_MS / 2);
    return () => clearInterval(timer);
  }, []);
  return { ...heard, isLost, refresh };
}

/** Reads from history, and again whenever `version` has changed, but never twice at once. */
export function useHistory<View>(
  path: string,
  version: string,
): { view?: View; hasFailed?: boolean } {
  const [answer, setAnswer] = useState<{ path: string; view?: View; hasFailed?: boolean }>();
  const wanted = useRef(version);
  wanted.current = version;
  useEffect(() => {
    const leaving = new AbortController();
    const follow = async (): Promise<void> => {
      for (let held: string | undefined; !leaving.signal.aborted; ) {
        const asked = wanted.current;
        if (asked !== held) {
          const { status, text } = await ask(path, { signal: leaving.signal });
          if (leaving.signal.aborted) return;
          if (status === 200) held = asked;
          setAnswer(status === 200 ? { path, view: JSON.parse(text) } : { path, hasFailed: true });
        }
        await new Promise((resolve) => setTimeout(resolve, SHORTEST_HISTORY_PAUSE_MS));
      }
    };
    void follow();
    return () => leaving.abort();
  }, [path]);
  return answer?.path === path ? answer : {};
}
