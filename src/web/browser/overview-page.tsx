import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type AssetSummary, type Overview, STANDINGS } from '../page/views.js';
import { Alerts } from './alerts.js';
import { PresentEstimate } from './estimate-panel.js';
import { Headline } from './guidance-panel.js';
import { Badge } from './mark.js';
import { assetLink, useScreen } from './screen.js';
import { TagLabel, TagReading } from './tag-reading.js';

/** Up to this many assets each get a card, whatever their standing. */
const FEW_ASSETS = 6;
const MOST_TILES_WITH_VALUES = 72;

function Values({ asset: { values, units } }: { asset: AssetSummary }): JSX.Element {
  return (
    <span class="readings">
      {values.map((each) => (
        <span key={each.tag}>
          <span class="aside">
            <TagLabel of={each} />
          </span>
          <TagReading of={each} units={units} />
        </span>
      ))}
    </span>
  );
}

function Card({ asset }: { asset: AssetSummary }): JSX.Element {
  const { name, standing, guidance } = asset;
  return (
    <li class="panel card" data-standing={standing}>
      <div class="title">
        <h3>
          <a href={assetLink(name)}>{name}</a>
        </h3>
        <Badge standing={standing} />
        <Values asset={asset} />
      </div>
      <Alerts owner={asset} />
      {guidance && <Headline guidance={guidance} goal={asset.goal} />}
      {asset.estimates.map((estimate) => (
        <PresentEstimate key={estimate.name} estimate={estimate} units={asset.units} />
      ))}
    </li>
  );
}

function Tile({ asset, isDense }: { asset: AssetSummary; isDense: boolean }): JSX.Element {
  return (
    <li>
      <a class="tile" href={assetLink(asset.name)} data-standing={asset.standing}>
        <strong>{asset.name}</strong>
        <Badge
          standing={asset.standing}
          text={asset.standing === 'running' ? asset.operation : undefined}
        />
        {!isDense && <Values asset={asset} />}
      </a>
    </li>
  );
}

export function OverviewPage({
  overview: { assets, groups },
}: {
  overview: Overview;
}): JSX.Element {
  const { words } = useScreen();
  const [search, setSearch] = useState('');
  if (assets.length === 0) return <p class="empty">{words.frame.noAssets}</p>;
  const areFew = assets.length <= FEW_ASSETS;
  const found = assets.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const isDense = found.length > MOST_TILES_WITH_VALUES;
  const hasCard = ({ alerts, standing }: AssetSummary): boolean =>
    areFew || alerts !== undefined || standing === 'advice';
  const countOf = (wanted: string): number =>
    assets.filter(({ standing }) => standing === wanted).length;
  return (
    <>
      <div class="title">
        <h1>{words.frame.overview}</h1>
        {STANDINGS.filter(countOf).map((standing) => (
          <Badge
            key={standing}
            standing={standing}
            text={`${words.standing[standing]} ${countOf(standing)}`}
          />
        ))}
        {!areFew && (
          <input
            type="search"
            aria-label={words.frame.search}
            placeholder={words.frame.search}
            value={search}
            onInput={({ currentTarget }) => setSearch(currentTarget.value)}
          />
        )}
      </div>
      <ul class="cards">
        {groups.map((group) => (
          <li key={group.root} class="panel card">
            <div class="title">
              <h3>{words.frame.group(group.name)}</h3>
            </div>
            <Alerts owner={group} />
          </li>
        ))}
        {found.filter(hasCard).map((asset) => (
          <Card key={asset.root} asset={asset} />
        ))}
      </ul>
      <ul class={isDense ? 'tiles dense' : 'tiles'}>
        {found
          .filter((asset) => !hasCard(asset))
          .map((asset) => (
            <Tile key={asset.root} asset={asset} isDense={isDense} />
          ))}
      </ul>
    </>
  );
}
