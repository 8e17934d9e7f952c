import { BITS_PER_REGISTER, TABLES } from './address.js';
import { BackOff } from './back-off.js';
import { type ReadRequest, readRequest } from './request.js';
import type { ModbusTag } from './tag.js';

export interface PlannedTag {
  readonly tag: ModbusTag;
  /** Its place in a scan's values. */
  readonly index: number;
}

/** Tags that one request reads. */
export interface Block {
  readonly request: ReadRequest;
  /** By address. */
  readonly tags: readonly PlannedTag[];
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
  return { request, tags, silence: new BackOff(), reason: 'timeout' };
}

/** The numbers of leading tags at which a block can be cut. Tags on the same addresses stay together. */
export function cutsOf({ tags }: Block): number[] {
  return tags.flatMap(({ tag }, index) => {
    const next = tags[index + 1]?.tag;
    return next?.address === tag.address && next.size === tag.size ? [] : [index + 1];
  });
}
