import type { BenchmarkSettings } from '../analytics/benchmark/settings.js';
import type { TrialSettings } from '../analytics/ledger/trial.js';
import type { MonitorSettings } from '../analytics/monitor/settings.js';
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
  readonly setpoint: boolean;
  /** The configuration's file and line, for messages. */
  readonly writtenAt: string;
}

export interface FormulaDefinition extends TagTraits {
  readonly expression: Expression;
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
  /** Every tag, in the order in which the configuration first names them. */
  readonly tagOrder: readonly string[];
  readonly running?: Expression;
  readonly steady: SteadySettings | false;
  readonly benchmark?: BenchmarkSettings;
  readonly shifts: ShiftSettings;
  readonly trial?: TrialSettings;
  readonly limits: readonly LimitDefinition[];
  readonly monitors: readonly { readonly name: string; readonly settings: MonitorSettings }[];
  readonly operations: readonly OperationDefinition[];
  readonly alertTiming: EpisodeTiming;
  /** Set for an asset with monitors that a template made. */
  readonly group?: string;
  readonly training: { readonly everyMs: number | false; readonly spanMs: number };
}

export type TagDefinition = InputDefinition | FormulaDefinition;

export function tagsBySlot(asset: AssetDefinition): TagDefinition[] {
  return [...asset.inputs, ...asset.formulas];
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
  for (const formula of asset.formulas.toReversed()) {
    if (needed.has(formula.name)) for (const tag of tagsIn(formula.expression)) needed.add(tag);
  }
  return tagsBySlot(asset).filter((tag) => needed.has(tag.name));
}

/** The tags that can freeze. Lab results, set-points and held values are flat by nature. */
export function measuredTags(asset: AssetDefinition): string[] {
  return asset.inputs
    .filter((input) => !input.lab && !input.setpoint && input.holdMs === 0)
    .map((input) => input.name);
}
