import type { ComponentChildren, JSX } from 'preact';
import { significant } from '../../analytics/benchmark/shown-numbers.js';
import type { SystemView } from '../page/views.js';
import { Badge } from './mark.js';
import { Meter } from './monitor-panel.js';
import { assetLink, useScreen } from './screen.js';
import { percent, withUnit } from './words/sentences.js';

const sizeText = (bytes: number): string =>
  bytes >= 1e9
    ? withUnit(significant(bytes / 1e9, 3), 'GB')
    : withUnit(significant(bytes / 1e6, 3), 'MB');

function Table({
  columns,
  children,
}: {
  columns: string[];
  children: ComponentChildren;
}): JSX.Element {
  return (
    <table>
      <thead>
        <tr>
          {columns.map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

function Link({ isUp }: { isUp: boolean }): JSX.Element {
  const { system } = useScreen().words;
  return <Badge standing={isUp ? 'normal' : 'no data'} text={isUp ? system.up : system.down} />;
}

function Sources({ system }: { system: SystemView }): JSX.Element {
  const { words, time, nowMs } = useScreen();
  const said = words.system;
  return (
    <section class="panel" aria-label={said.sources}>
      <h2>{said.sources}</h2>
      <Table
        columns={[
          said.source,
          said.health,
          said.since,
          said.tags,
          said.badTags,
          said.scans,
          said.missed,
        ]}
      >
        {system.sources.map(({ name, healthy, since, tags, badTags, scans, missedScans }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>
              <Link isUp={healthy} />
            </td>
            <td>{since && time.brief(since, nowMs)}</td>
            <td>{tags}</td>
            <td>{badTags > 0 ? <Badge standing="no data" text={`${badTags}`} /> : 0}</td>
            <td>{scans}</td>
            <td>{missedScans}</td>
          </tr>
        ))}
      </Table>
    </section>
  );
}

function Delivery({ system: { broker, buffer, history } }: { system: SystemView }): JSX.Element {
  const { words } = useScreen();
  const said = words.system;
  const hours = (count: number): string =>
    words.duration(Number(count.toFixed(count < 10 ? 2 : 0)), 'h');
  return (
    <section class="panel" aria-label={said.delivery}>
      <div class="title">
        <h2>{said.delivery}</h2>
        <Link isUp={broker.connected} />
      </div>
      <dl>
        <dt>{said.broker}</dt>
        <dd>
          {broker.url} {broker.embedded && <span class="aside under">{said.embedded}</span>}
        </dd>
        <dt>{said.backlog}</dt>
        <dd>
          {hours(buffer.heldHours)} · {said.messages(buffer.buffered)}
        </dd>
        {buffer.hoursLeft !== undefined && (
          <>
            <dt>{said.hoursLeft}</dt>
            <dd>{hours(buffer.hoursLeft)}</dd>
          </>
        )}
        <dt>{said.dropped}</dt>
        <dd>{said.messages(buffer.dropped)}</dd>
      </dl>
      <p class="measure">
        <span>{said.fill}</span>
        <b>{said.of(withUnit(percent(buffer.fill), '%'), sizeText(buffer.maxBytes))}</b>
        <Meter share={buffer.fill} />
      </p>
      <p class="measure">
        <span>{said.history}</span>
        <b>{said.of(sizeText(history.bytes), sizeText(history.maxBytes))}</b>
        <Meter share={history.bytes / history.maxBytes} />
      </p>
    </section>
  );
}

function Models({ system }: { system: SystemView }): JSX.Element {
  const { words } = useScreen();
  const said = words.system;
  return (
    <section class="panel models" aria-label={said.models}>
      <h2>{said.models}</h2>
      <Table columns={[said.asset, said.versions]}>
        {system.models.map(({ asset, models, waitingFor, awaitingApproval }) => (
          <tr key={asset}>
            <th scope="row">
              <a href={assetLink(asset)}>{asset}</a>
            </th>
            <td>
              {words.list(
                Object.entries(models).map(([part, version]) => `${part}\u00a0v${version}`),
              ) || said.noModels}
              {waitingFor && <span class="aside under">{said.waitingFor(waitingFor)}</span>}
              {awaitingApproval !== undefined && (
                <b class="under">{said.awaitingApproval(awaitingApproval)}</b>
              )}
            </td>
          </tr>
        ))}
      </Table>
    </section>
  );
}

interface SystemProps {
  readonly system: SystemView;
  readonly search: string;
  readonly onSearch: (search: string) => void;
}

function Tags({ system: { tags, matchingTags }, search, onSearch }: SystemProps): JSX.Element {
  const { words } = useScreen();
  const said = words.system;
  // Seven digits are all that a 32-bit float has; a counter keeps every one.
  const exact = (value: number | string | null): ComponentChildren =>
    typeof value === 'number' && !Number.isInteger(value) ? significant(value, 7) : value;
  return (
    <section class="panel tags" aria-label={said.tags}>
      <div class="title">
        <h2>{said.tags}</h2>
        {tags.length < matchingTags && (
          <span class="aside">{said.listed(tags.length, matchingTags)}</span>
        )}
        <input
          type="search"
          aria-label={words.frame.search}
          placeholder={words.frame.search}
          value={search}
          onInput={({ currentTarget }) => onSearch(currentTarget.value)}
        />
      </div>
      <Table columns={[said.tag, said.source, said.value, said.quality]}>
        {tags.map(({ tag, source, value, quality }) => (
          <tr key={tag}>
            <th scope="row">{tag}</th>
            <td>{source}</td>
            <td class={typeof value === 'number' ? 'amount' : undefined}>{exact(value)}</td>
            <td>{value === null ? <Badge standing="no data" text={quality} /> : said.good}</td>
          </tr>
        ))}
      </Table>
    </section>
  );
}

export function SystemPage(props: SystemProps): JSX.Element {
  const { words } = useScreen();
  const { system } = props;
  return (
    <>
      <div class="title">
        <h1>{words.frame.system}</h1>
      </div>
      {system.faults.length > 0 && (
        <section class="panel faults" aria-label={words.system.faults}>
          <h2>{words.system.faults}</h2>
          {system.faults.map((fault) => (
            <p key={fault} lang="en">
              {fault}
            </p>
          ))}
        </section>
      )}
      <div class="columns even">
        <div>
          <Sources system={system} />
          <Delivery system={system} />
          <Models system={system} />
        </div>
        <div>
          <Tags {...props} />
        </div>
      </div>
    </>
  );
}
