import type { BenchmarkSettings } from '../analytics/benchmark/settings.js';
import type { ClassifierSettings } from '../analytics/classifier/settings.js';
import type { TrialSettings } from '../analytics/ledger/trial.js';
import type { MonitorSettings } from '../analytics/monitor/settings.js';
import type { SoftSensorSettings } from '../analytics/soft-sensor/settings.js';
import type { SteadySettings } from '../analytics/steady/settings.js';
import type { SlotOf } from '../analytics/table.js';
import type { EpisodeTiming } from './alerts/episode.js';
import { type Expression, tagsIn } from './formula/expression.js';
import type { FrameLayout, InputTag } from './frame.js';
import type { ShiftSettings } from './shift-calendar.js';

/** Stands beside the monitors' names in an alert, for the comparison with a group's others. */
export const PEERS_WATCHER = 'peers';

interface TagTraits {
  readonly name: string;
  readonly unit?: string;
  /** Outside it, a value is not believed. */
  readonly range?: readonly [number, number];
  /** For a formula: that it reads lab tags alone. */
  readonly lab: boolean;
}

export interface InputDefinition extends InputTag, TagTraits {
  /** How long a lab result stands. */
  readonly maxAgeMs: number;
  /** Flat by nature, and so never frozen. */
  readonly setpoint: boolean;
  /** The configuration's file and line, for messages. */
  readonly writtenAt: string;
}

export interface FormulaDefinition extends TagTraits {
  readonly expression: Expression;
  readonly readsEstimate: boolean;
}

/** `kind` is the level of its topic. */
export type EstimatorDefinition = { readonly name: string } & (
  | { readonly kind: 'soft-sensors'; readonly settings: SoftSensorSettings }
  | { readonly kind: 'classifiers'; readonly settings: ClassifierSettings }
);

export function feedbackMsOf({ kind, settings }: EstimatorDefinition): number {
  return kind === 'soft-sensors' ? (settings.feedbackMs ?? 0) : 0;
}

/** The output of a soft sensor or a classifier that is read as a tag, under the same name. */
export interface EstimateDefinition extends TagTraits {
  readonly estimator: EstimatorDefinition;
}

export interface LimitDefinition {
  readonly text: string;
  /** Zero or more while the limit holds. */
  readonly margin: Expression;
}

export interface OperationDefinition {
  readonly name: string;
  readonly when: Expression;
  readonly settleMs: number;
}

/** An asset with every default filled in. It is plain data, sent as is to the training process. */
export interface AssetDefinition extends FrameLayout {
  readonly inputs: readonly InputDefinition[];
  /** Each comes after the formulas that it reads. Their slots follow the inputs'. */
  readonly formulas: readonly FormulaDefinition[];
  /** Their slots come last. */
  readonly estimates: readonly EstimateDefinition[];
  /** Every tag, in the order in which the configuration first names them. */
  readonly tagOrder: readonly string[];
  readonly running?: Expression;
  readonly steady: SteadySettings | false;
  readonly benchmark?: BenchmarkSettings;
  readonly shifts: ShiftSettings;
  readonly trial?: TrialSettings;
  readonly limits: readonly LimitDefinition[];
  readonly monitors: readonly { readonly name: string; readonly settings: MonitorSettings }[];
  readonly estimators: readonly EstimatorDefinition[];
  readonly operations: readonly OperationDefinition[];
  readonly alertTiming: EpisodeTiming;
  /** Set for an asset with monitors that a template made. */
  readonly group?: string;
  readonly training: { readonly everyMs: number | false; readonly spanMs: number };
}

export type TagDefinition = InputDefinition | FormulaDefinition | EstimateDefinition;

export function tagsBySlot(asset: AssetDefinition): TagDefinition[] {
  return [...asset.inputs, ...asset.formulas, ...asset.estimates];
}

/** What each analytic is told about the frames that it will be given. */
export interface TagContext {
  readonly sampleMs: number;
  readonly slotOf: SlotOf;
  readonly unitOf: (tag: string) => string | undefined;
}

export function tagContext(asset: AssetDefinition): TagContext {
  const tags = tagsBySlot(asset);
  const slots = new Map(tags.map((tag, slot) => [tag.name, slot]));
  const slotOf: SlotOf = (tag) => {
    const slot = slots.get(tag);
    if (slot === undefined) throw new Error(`${asset.name} has no tag ${tag}`);
    return slot;
  };
  return { sampleMs: asset.sampleMs, slotOf, unitOf: (tag) => tags[slotOf(tag)].unit };
}

/** The named tags and all that they are computed from, in slot order. */
export function tagsBehind(asset: AssetDefinition, names: readonly string[]): TagDefinition[] {
  const needed = new Set(names);
  const tags = new Map(tagsBySlot(asset).map((tag) => [tag.name, tag]));
  for (const name of needed) {
    const tag = tags.get(name);
    if (tag && 'expression' in tag) for (const each of tagsIn(tag.expression)) needed.add(each);
    if (tag && 'estimator' in tag)
      for (const each of tag.estimator.settings.inputs) needed.add(each);
  }
  return tagsBySlot(asset).filter((tag) => needed.has(tag.name));
}

/** The tags whose results may be entered. They need no source. */
export function enteredTags({ inputs, estimators }: AssetDefinition): InputDefinition[] {
  const targets = new Set(estimators.map(({ settings }) => settings.target));
  return inputs.filter(({ name, lab }) => lab || targets.has(name));
}

/** The tags that can freeze. Lab results, set-points and held values are flat by nature. */
export function measuredTags(asset: AssetDefinition): string[] {
  return asset.inputs
    .filter((input) => !input.lab && !input.setpoint && input.holdMs === 0)
    .map((input) => input.name);
}
