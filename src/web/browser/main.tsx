import { type JSX, render } from 'preact';
import { useEffect, useErrorBoundary, useMemo, useRef, useState } from 'preact/hooks';
import type { AssetView, Overview, SystemView } from '../page/views.js';
import { apiPath, useLive } from './asking.js';
import { AssetPage } from './asset-page.js';
import { Banners, Header } from './header.js';
import { LogIn } from './log-in.js';
import { OverviewPage } from './overview-page.js';
import { PlantTime } from './plant-time.js';
import { assetLink, ScreenContext, useRemembered } from './screen.js';
import { SystemPage } from './system-page.js';
import { chinese } from './words/chinese.js';
import { english } from './words/english.js';

const RELOAD_AFTER_FAULT_MS = 10_000;

function useHash(): URLSearchParams {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    addEventListener('hashchange', () => {
      setHash(location.hash);
      scrollTo(0, 0);
    });
  }, []);
  return new URLSearchParams(hash.slice(1));
}

function App(): JSX.Element {
  const [language, setLanguage] = useRemembered('language', navigator.language);
  const [words, other] = language.startsWith('zh') ? [chinese, english] : [english, chinese];
  const hash = useHash();
  const asset = hash.get('asset');
  const place = asset !== null ? 'asset' : hash.has('system') ? 'system' : 'overview';
  const [search, setSearch] = useState('');
  const path = apiPath(
    place,
    { asset: { asset: asset ?? '' }, system: { search }, overview: {} }[place],
  );
  const { heading, status, refresh, ...heard } = useLive(path);
  // The search box keeps its place while the answer to a new search is on its way.
  const isAnswer =
    heard.path === path || (place === 'system' && heard.path?.startsWith(apiPath(place)));
  const view = isAnswer ? heard.view : undefined;
  const time = useMemo(() => new PlantTime(heading?.timeZone), [heading?.timeZone]);
  // A screen that has stopped drawing must not look alive.
  const [fault] = useErrorBoundary(
    () => void setTimeout(() => location.reload(), RELOAD_AFTER_FAULT_MS),
  );
  const isLost = heard.isLost || fault !== undefined;
  const startedMs = useRef<number | undefined>(undefined);

  useEffect(() => {
    document.documentElement.lang = words.code;
    document.title = [isLost && words.frame.lost, asset, heading?.gateway, 'Trimtab']
      .filter(Boolean)
      .join(' · ');
  });
  useEffect(() => {
    // A gateway that has restarted may have been upgraded, and a wall screen has nobody to reload it.
    startedMs.current ??= heading?.startedMs;
    if (startedMs.current !== heading?.startedMs) location.reload();
    const assets = place === 'overview' ? (view as Overview | undefined)?.assets : undefined;
    if (location.hash === '' && assets?.length === 1) location.replace(assetLink(assets[0].name));
  }, [heading]);

  const content = (): JSX.Element | undefined => {
    if (status === 401) return <LogIn />;
    if (status === 404 && isAnswer) return <p class="empty">{words.frame.noSuchAsset}</p>;
    if (!view || fault) return isLost ? undefined : <p class="empty">{words.frame.connecting}</p>;
    if (place === 'asset') return <AssetPage key={asset} asset={view as AssetView} />;
    if (place === 'overview') return <OverviewPage overview={view as Overview} />;
    return <SystemPage system={view as SystemView} search={search} onSearch={setSearch} />;
  };
  const known = status === 401 ? undefined : heading;
  return (
    <ScreenContext.Provider value={{ words, time, nowMs: heading?.nowMs ?? 0, isLost, refresh }}>
      <div class="top">
        <Header heading={known} place={place} other={other} onLanguage={setLanguage} />
        <Banners heading={known} />
      </div>
      <main class={isLost ? 'lost' : undefined}>{content()}</main>
    </ScreenContext.Provider>
  );
}

render(<App />, document.body);
