// The views that a page asks for every second. They are made from what MQTT was last told.

import type { ClassifierModel } from '../../analytics/classifier/model.js';
import type { ShownAlerts } from '../../asset/alerts/alert-book.js';
import {
  type AssetDefinition,
  enteredTags,
  tagContext,
  tagsBehind,
  tagsBySlot,
} from '../../asset/definition.js';
import { type GroupPipeline, groupRoot } from '../../asset/group-pipeline.js';
import { GUIDANCE_SUBTOPIC } from '../../asset/guidance-stage.js';
import { LEDGER_SUBTOPIC } from '../../asset/ledger-stage.js';
import { noMessages, validUntilMs } from '../../asset/messages.js';
import { estimatorPart } from '../../asset/model-parts.js';
import type { AssetPipeline } from '../../asset/pipeline.js';
import type { PlantView, ViewedAsset } from './plant-view.js';
import {
  type Alerting,
  type AssetSummary,
  type AssetView,
  type EstimateView,
  type Heading,
  type MonitorView,
  type Overview,
  type ShownGuidance,
  STANDINGS,
  type Standing,
  type State,
  type SystemView,
  type TagValue,
  type Units,
} from './views.js';

const VALUES_IN_OVERVIEW = 2;
const MOST_TAGS_LISTED = 300;

const unitsOf = (asset: AssetDefinition): Units =>
  Object.fromEntries(tagsBySlot(asset).map(({ name, unit }) => [name, unit]));

const ifAny = (alerts?: ShownAlerts): ShownAlerts | undefined =>
  alerts && alerts.active.length + alerts.shelved.length > 0 ? alerts : undefined;

/** An asset's last frame and messages. It has none once they are past their validity. */
export class Present {
  readonly #plant: PlantView;
  readonly #pipeline: AssetPipeline;
  readonly isValid: boolean;

  constructor(plant: PlantView, pipeline: AssetPipeline) {
    const { lastFrame, speaker } = pipeline;
    this.#plant = plant;
    this.#pipeline = pipeline;
    this.isValid =
      !!lastFrame && plant.nowMs <= validUntilMs(noMessages(speaker, lastFrame.timeMs));
  }

  on<Shown>(subtopic: string): Shown | undefined {
    const { speaker, subtopics } = this.#pipeline;
    if (!this.isValid || !subtopics.includes(subtopic)) return undefined;
    return this.#plant.shownOn(`${speaker.root}/${subtopic}`) as Shown | undefined;
  }

  /** All the topics in a folder, such as `monitors/`. */
  under<Named extends { name: string }>(folder: string): Named[] {
    return this.#pipeline.subtopics.flatMap((subtopic) => {
      const shown = subtopic.startsWith(folder) && this.on<Named>(subtopic);
      return shown ? { ...shown, name: subtopic.slice(folder.length) } : [];
    });
  }

  values(tags: readonly string[]): TagValue[] {
    const { asset, lastFrame } = this.#pipeline;
    if (!this.isValid || !lastFrame) return [];
    const [{ slotOf }, definitions] = [tagContext(asset), tagsBySlot(asset)];
    return tags.map((tag) => {
      const value = lastFrame.texts?.get(slotOf(tag)) ?? lastFrame.values[slotOf(tag)];
      if (!definitions[slotOf(tag)].lab) return { tag, value };
      const sampledMs = Number.isNaN(value) ? undefined : this.#sampledMs(tag, lastFrame.timeMs);
      return { tag, value, isLab: true, sampledMs };
    });
  }

  #sampledMs(tag: string, frameMs: number): number | undefined {
    const { asset, labResults } = this.#pipeline;
    const times = tagsBehind(asset, [tag]).flatMap(
      ({ name }) => labResults.sampledAtMs(name, frameMs) ?? [],
    );
    return times.length > 0 ? Math.min(...times) : undefined;
  }
}

function lacksData({ asset, lastFrame }: AssetPipeline): boolean {
  const measured = asset.inputs.flatMap(({ lab }, slot) => (lab ? [] : slot));
  const isEmpty = (slot: number): boolean =>
    Number.isNaN(lastFrame?.values[slot]) && !lastFrame?.texts?.has(slot);
  return lastFrame?.running === null || (measured.length > 0 && measured.every(isEmpty));
}

function standingOf(pipeline: AssetPipeline, present: Present, guidance?: ShownGuidance): Standing {
  const { lastFrame, watch } = pipeline;
  const { active = [], shelved = [] } = watch?.alerts ?? {};
  const verdicts = present
    .under<MonitorView>('monitors/')
    .filter(({ name }) => !shelved.some(({ monitor }) => monitor === name))
    .map(({ status }) => status);
  const isStopped = present.isValid && lastFrame?.running === false;
  const isBadData = guidance?.status === 'none' && guidance.reason === 'bad data';
  const holds: Record<Standing, boolean> = {
    alert: active.some(({ acknowledged }) => !acknowledged),
    stale: lastFrame !== undefined && !present.isValid,
    'no data': present.isValid && !isStopped && (lacksData(pipeline) || isBadData),
    acknowledged: active.length > 0,
    anomalous: verdicts.includes('anomalous'),
    advice: guidance?.status === 'advice' && !guidance.onTarget,
    shelved: shelved.length > 0,
    novel: verdicts.includes('novel'),
    waiting: lastFrame === undefined,
    learning: !isStopped && verdicts.includes('learning'),
    'on target': guidance?.status === 'advice',
    normal: !isStopped && verdicts.length > 0 && !verdicts.includes('unknown'),
    running: !isStopped,
    stopped: true,
  };
  return STANDINGS.find((standing) => holds[standing]) as Standing;
}

/** The tags that say most about an asset, first. */
export function leadingTags(asset: AssetDefinition): string[] {
  const { benchmark, monitors } = asset;
  const ofBenchmark = benchmark && [
    benchmark.objective,
    ...[...benchmark.conditions, ...benchmark.levers].map(({ tag }) => tag),
  ];
  const watched = monitors.flatMap(({ settings }) => settings.tags);
  const estimated = asset.estimators.flatMap(({ settings }) => [
    settings.target,
    ...settings.inputs,
  ]);
  return [...new Set([...(ofBenchmark ?? []), ...watched, ...estimated, ...asset.tagOrder])];
}

function summaryOf(pipeline: AssetPipeline, present: Present, mostValues?: number): AssetSummary {
  const { asset, speaker, watch } = pipeline;
  const guidance = present.on<ShownGuidance>(GUIDANCE_SUBTOPIC);
  return {
    name: asset.name,
    root: speaker.root,
    standing: standingOf(pipeline, present, guidance),
    operation: present.isValid ? pipeline.lastFrame?.operation : undefined,
    units: unitsOf(asset),
    alerts: ifAny(watch?.alerts),
    guidance,
    goal: asset.benchmark?.goal,
    estimates: ['soft-sensors/', 'classifiers/'].flatMap((folder) =>
      present.under<EstimateView>(folder),
    ),
    values: present.values(leadingTags(asset).slice(0, mostValues)),
  };
}

function groupView({ speaker: { root }, alerts }: GroupPipeline): Alerting {
  return { name: root.slice(groupRoot('').length), root, units: {}, alerts: ifAny(alerts) };
}

export function headingOf(plant: PlantView): Heading {
  const { gateway, nowMs, timeZone, hasPassword, clockIsSet, assets, groups, sources } = plant;
  const active = [...assets.map(({ pipeline }) => pipeline.watch), ...groups].flatMap(
    (watcher) => watcher?.alerts.active ?? [],
  );
  const unacknowledged = active.filter(({ acknowledged }) => !acknowledged).length;
  return {
    gateway,
    nowMs,
    startedMs: performance.timeOrigin,
    timeZone,
    hasPassword,
    clockIsSet,
    assetCount: assets.length,
    alerts: { active: active.length, unacknowledged },
    sourcesDown: sources.flatMap(({ health }) => (health.healthy ? [] : health.name)),
  };
}

export function overviewOf(plant: PlantView): Overview {
  // Those that ask nothing of anyone keep their order, so that they stay where the eye left them.
  const rankOf = ({ standing }: AssetSummary): number =>
    Math.min(STANDINGS.indexOf(standing), STANDINGS.indexOf('waiting'));
  return {
    groups: plant.groups.map(groupView).filter(({ alerts }) => alerts),
    assets: plant.assets
      .map(({ pipeline }) => summaryOf(pipeline, new Present(plant, pipeline), VALUES_IN_OVERVIEW))
      .sort((a, b) => rankOf(a) - rankOf(b)),
  };
}

function enteredOf({ pipeline: { asset }, models }: ViewedAsset): AssetView['entered'] {
  const order = leadingTags(asset);
  const classesOf = (tag: string): string[] =>
    asset.estimators
      .filter(({ kind, settings }) => kind === 'classifiers' && settings.target === tag)
      .flatMap(
        (each) =>
          (models.get(estimatorPart(each))?.body as ClassifierModel | undefined)?.classes ?? [],
      )
      .map(String);
  return enteredTags(asset)
    .map(({ name }) => ({ tag: name, classes: [...new Set(classesOf(name))] }))
    .sort((a, b) => order.indexOf(a.tag) - order.indexOf(b.tag));
}

export function assetViewOf(plant: PlantView, viewed: ViewedAsset): AssetView {
  const { pipeline } = viewed;
  const { asset, lastFrame } = pipeline;
  const present = new Present(plant, pipeline);
  const group = plant.groups.find(
    ({ speaker }) => asset.group !== undefined && speaker.root === groupRoot(asset.group),
  );
  return {
    ...summaryOf(pipeline, present),
    sampleMs: asset.sampleMs,
    judgesSteadiness: asset.steady !== false && asset.steady.tags.length > 0,
    isOnlyMonitored: !asset.benchmark && asset.estimators.length === 0,
    frameMs: lastFrame?.timeMs,
    group: group && groupView(group),
    state: present.on<State>('state'),
    ledger: present.on(LEDGER_SUBTOPIC),
    monitors: present.under('monitors/'),
    entered: enteredOf(viewed),
  };
}

export function systemViewOf(plant: PlantView, search: string): SystemView {
  const wanted = search.toLowerCase();
  const [bad, good]: SystemView['tags'][number][][] = [[], []];
  let matchingTags = 0;
  for (const { health, tagNames, latest } of plant.sources) {
    const takesAll = health.name.toLowerCase() === wanted;
    for (const [index, tag] of tagNames.entries()) {
      if (!takesAll && !tag.toLowerCase().includes(wanted)) continue;
      matchingTags++;
      const read = latest?.values[index] ?? null;
      const list = read === null ? bad : good;
      if (list.length >= MOST_TAGS_LISTED) continue;
      const value = read === null || typeof read === 'number' ? read : String(read);
      list.push({ source: health.name, tag, value, quality: latest?.quality.get(index) });
    }
  }
  return {
    ...plant.upkeep(),
    sources: plant.sources.map(({ health }) => health),
    tags: [...bad, ...good].slice(0, MOST_TAGS_LISTED),
    matchingTags,
  };
}
