import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AssetView, State } from '../page/views.js';
import { Alerts } from './alerts.js';
import { EstimatePanel } from './estimate-panel.js';
import { GuidancePanel } from './guidance-panel.js';
import { Banner } from './header.js';
import { LabForm } from './lab-form.js';
import { LedgerPanel } from './ledger-panel.js';
import { Badge } from './mark.js';
import { MonitorPanel } from './monitor-panel.js';
import { useScreen } from './screen.js';
import { TagLabel, TagReading } from './tag-reading.js';
import { TrendsPanel } from './trends-panel.js';
import { conditionIn, durationIn } from './words/sentences.js';

function StateLine({ state, asset }: { state: State; asset: AssetView }): JSX.Element {
  const { words } = useScreen();
  const said = words.state;
  const { running, steady, condition, operation, frozen } = state;
  const steadiness = steady === null ? said.steadyUnknown : steady ? said.steady : said.unsteady;
  return (
    <>
      {running === null && <Badge standing="no data" text={said.runningUnknown} />}
      {running === false && <Badge standing="stopped" />}
      {running && !asset.judgesSteadiness && <Badge standing="running" />}
      {running && asset.judgesSteadiness && (
        <Badge standing={steady ? 'running' : 'waiting'} text={steadiness} />
      )}
      {operation !== undefined && <Badge standing="shelved" text={said.operation(operation)} />}
      {frozen.length > 0 && <Badge standing="no data" text={said.frozen(words.list(frozen))} />}
      {running && condition && (
        <span class="badge">{conditionIn(words, condition, asset.units)}</span>
      )}
    </>
  );
}

function ValuesPanel({ asset: { values, units } }: { asset: AssetView }): JSX.Element {
  const { words } = useScreen();
  return (
    <section class="panel values" aria-label={words.state.values}>
      <h2>{words.state.values}</h2>
      <dl>
        {values.map((each) => (
          <div key={each.tag}>
            <dt>
              <TagLabel of={each} />
            </dt>
            <dd class={each.value === null ? 'absent' : undefined}>
              <TagReading of={each} units={units} />
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function AssetPage({ asset }: { asset: AssetView }): JSX.Element {
  const { words, time, nowMs } = useScreen();
  const [entries, setEntries] = useState(0);
  const { name, state, frameMs, guidance, ledger, group, units } = asset;
  const frameTime = frameMs === undefined ? undefined : time.brief(frameMs, nowMs);
  const leadsWithMonitors = asset.isOnlyMonitored && asset.monitors.length > 0;
  const monitors = asset.monitors.map((monitor) => (
    <MonitorPanel key={monitor.name} asset={asset} monitor={monitor} />
  ));
  const values = state && <ValuesPanel asset={asset} />;
  const paperwork = (
    <>
      {asset.entered.length > 0 && (
        <LabForm asset={asset} onSaved={() => setEntries(entries + 1)} />
      )}
      {ledger && <LedgerPanel ledger={ledger} />}
      {!asset.goal && values}
    </>
  );
  return (
    <>
      <div class="title">
        <h1>{name}</h1>
        {asset.standing === 'no data' && <Badge standing="no data" />}
        {state && <StateLine state={state} asset={asset} />}
        {frameTime && <span class="aside last">{words.state.asOf(frameTime)}</span>}
      </div>
      {!state && frameTime && (
        <Banner title={words.standing.stale} text={words.state.stale(frameTime)} />
      )}
      {!frameTime && <p class="panel">{words.state.waiting(durationIn(words, asset.sampleMs))}</p>}
      <Alerts owner={asset} />
      <Alerts owner={group} prefix={group && words.frame.group(group.name)} />
      <div class="columns">
        <div>
          {guidance && <GuidancePanel guidance={guidance} goal={asset.goal} />}
          {asset.estimates.map((estimate) => (
            <EstimatePanel key={estimate.name} estimate={estimate} units={units} />
          ))}
          {leadsWithMonitors ? monitors : paperwork}
        </div>
        <div>
          <TrendsPanel asset={asset} entries={entries} />
          {leadsWithMonitors ? paperwork : monitors}
          {asset.goal && values}
        </div>
      </div>
    </>
  );
}
