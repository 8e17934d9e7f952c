import { BITS_PER_REGISTER, TABLES } from './address.js';
import { BackOff } from './back-off.js';
import { type ReadRequest, readRequest } from './request.js';
import type { ModbusTag } from './tag.js';

export interface PlannedTag {
  readonly tag: ModbusTag;
  /** Its place in a scan's values. */
  readonly index: number;
}

/** `count` tags that are decoded alike, and follow one another both on the wire and in a scan. */
export interface Run extends PlannedTag {
  count: number;
}

/** Tags that one request reads. */
export interface Block {
  readonly request: ReadRequest;
  /** By address. */
  readonly tags: readonly PlannedTag[];
  /** The same tags. Going by these, a scan need not fetch each tag's settings from memory. */
  readonly runs: readonly Run[];
  /** For a block that goes unanswered while its unit answers others. */
  readonly silence: BackOff;
  /** Why its tags had no value when it was last asked for. */
  reason: string;
}

export interface PlanLimits {
  readonly maxBlockRegisters: number;
  readonly maxGapRegisters: number;
}

/** Merges the tags of one unit into as few reads as the limits allow. */
export function planBlocks(tags: readonly PlannedTag[], limits: PlanLimits): Block[] {
  const sorted = tags.toSorted(
    ({ tag: a }, { tag: b }) =>
      TABLES[a.table].readFunction - TABLES[b.table].readFunction ||
      a.address - b.address ||
      a.size - b.size,
  );
  const groups: PlannedTag[][] = [];
  let first: ModbusTag | undefined;
  let end = 0;
  for (const planned of sorted) {
    const { table, address, size } = planned.tag;
    const perRegister = TABLES[table].holdsBits ? BITS_PER_REGISTER : 1;
    const joins =
      first?.table === table &&
      address - end <= limits.maxGapRegisters * perRegister &&
      address + size - first.address <= limits.maxBlockRegisters * perRegister;
    if (!joins) {
      groups.push([]);
      first = planned.tag;
      end = 0;
    }
    groups[groups.length - 1].push(planned);
    end = Math.max(end, address + size);
  }
  return groups.map(blockOf);
}

export function blockOf(tags: readonly PlannedTag[]): Block {
  const { unitId, table, address } = tags[0].tag;
  const end = tags.reduce((last, { tag }) => Math.max(last, tag.address + tag.size), 0);
  const request = readRequest(unitId, table, address, end - address);
  return { request, tags, runs: runsOf(tags), silence: new BackOff(), reason: 'timeout' };
}

const DECODING_KEYS = ['type', 'order', 'size', 'bit', 'length', 'scale', 'offset'] as const;

function runsOf(tags: readonly PlannedTag[]): Run[] {
  const runs: Run[] = [];
  for (const { tag, index } of tags) {
    const run = runs.at(-1);
    const continues =
      run !== undefined &&
      index === run.index + run.count &&
      tag.address === run.tag.address + run.count * tag.size &&
      DECODING_KEYS.every((key) => tag[key] === run.tag[key]);
    if (continues) run.count++;
    else runs.push({ tag, index, count: 1 });
  }
  return runs;
}

/** The numbers of leading tags at which a block can be cut. Tags on the same addresses stay together. */
export function cutsOf({ tags }: Block): number[] {
  return tags.flatMap(({ tag }, index) => {
    const next = tags[index + 1]?.tag;
    return next?.address === tag.address && next.size === tag.size ? [] : [index + 1];
  });
}
