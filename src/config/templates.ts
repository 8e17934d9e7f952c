import { z } from 'zod';
import { UserError } from '../user-error.js';
import type { KeyPath } from './problems.js';
import type { YamlFile } from './yaml-file.js';

const MAX_MEMBERS = 5000;
const MAX_EXPANDED = 200_000;
/** As in `cell-{001..300}`, `mill-{a,b,c}` or `cell-{01..16,18..30}`. */
const MEMBER_LIST = /\{([^{}]*(?:\.\.|,)[^{}]*)\}/;
const PLACEHOLDER = '{n}';

export const strideSchema = z
  .int()
  .describe('In a template, how far the address moves on for each member.');

type Mapping = Record<string, unknown>;

export interface ExpandedFile extends YamlFile {
  /** By asset, the name of the template that made it, less its list. */
  readonly groups: ReadonlyMap<string, string>;
}

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Writes out each templated asset and source tag, so that one schema checks them all. */
export function expandTemplates(file: YamlFile): ExpandedFile {
  /** From the path of a written-out key to the key as it stands in the file. */
  const origins = new Map<string, string>();
  const groups = new Map<string, string>();
  const groupNames = new Set<string>();
  const expand = (mapping: Mapping, above: KeyPath): Mapping => {
    const expanded = new Map<string, unknown>();
    for (const [key, value] of Object.entries(mapping)) {
      const refuse = (message: string): never => {
        throw new UserError(`${file.placeOf([...above, key])}: ${key}: ${message}`);
      };
      const isTemplate = MEMBER_LIST.test(key);
      if (isTemplate && above[0] === 'assets') {
        if (groupNames.has(groupName(key)))
          refuse(`another template already makes the group ${groupName(key)}`);
        groupNames.add(groupName(key));
      }
      for (const [name, member] of isTemplate
        ? membersOf(key, value, refuse)
        : [[key, value] as const]) {
        if (expanded.has(name)) refuse(`${name} is given twice`);
        expanded.set(name, member);
        if (!isTemplate) continue;
        origins.set(JSON.stringify([...above, name]), key);
        if (above[0] === 'assets') groups.set(name, groupName(key));
      }
      if (origins.size > MAX_EXPANDED) refuse(`templates make over ${MAX_EXPANDED} entries`);
    }
    return Object.fromEntries(expanded);
  };
  const content = isMapping(file.content) ? file.content : {};
  if (isMapping(content.assets)) content.assets = expand(content.assets, ['assets']);
  for (const [name, source] of Object.entries(isMapping(content.sources) ? content.sources : {})) {
    if (isMapping(source) && isMapping(source.tags))
      source.tags = expand(source.tags, ['sources', name, 'tags']);
  }
  return {
    content: file.content,
    groups,
    placeOf(path) {
      const depth = path[0] === 'assets' ? 2 : 4;
      const origin = origins.get(JSON.stringify(path.slice(0, depth)));
      return file.placeOf(origin === undefined ? path : path.with(depth - 1, origin));
    },
  };
}

function groupName(key: string): string {
  return key.replace(MEMBER_LIST, '').replace(/^[\s._-]+|[\s._-]+$/g, '') || 'all';
}

function membersOf(
  key: string,
  template: unknown,
  refuse: (message: string) => never,
): [string, unknown][] {
  const ids = idsIn((MEMBER_LIST.exec(key) as RegExpExecArray)[1], refuse);
  return ids.map((id, index) => {
    const member = withId(template, id);
    // By the id where that is a number, so that leaving one member out moves no other.
    const steps = Number.isInteger(Number(id) - Number(ids[0]))
      ? Number(id) - Number(ids[0])
      : index;
    return [
      key.replace(MEMBER_LIST, () => id),
      isMapping(member) ? withStride(member, steps, refuse) : member,
    ];
  });
}

function idsIn(list: string, refuse: (message: string) => never): string[] {
  const ids: string[] = [];
  for (const item of list.split(',').map((each) => each.trim())) {
    const [, first, last] = /^(\d{1,9})\.\.(\d{1,9})$/.exec(item) ?? [];
    const count = first === undefined ? 1 : Number(last) - Number(first) + 1;
    if (item === '' || count < 1 || (first === undefined && item.includes('..'))) {
      refuse('a list of members is written like {1..24}, {001..016,018..300} or {a,b,c}');
    }
    if (ids.length + count > MAX_MEMBERS) refuse(`has over ${MAX_MEMBERS} members`);
    for (let step = 0; step < count; step++) {
      ids.push(
        first === undefined ? item : String(Number(first) + step).padStart(first.length, '0'),
      );
    }
  }
  return ids;
}

function withId(value: unknown, id: string): unknown {
  if (typeof value === 'string') return value.replaceAll(PLACEHOLDER, () => id);
  if (Array.isArray(value)) return value.map((each) => withId(each, id));
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withId(each, id)]));
}

/** Moves a Modbus address on by `stride` for each member. */
function withStride(tag: Mapping, steps: number, refuse: (message: string) => never): Mapping {
  const { stride, ...rest } = tag;
  if (stride === undefined) return tag;
  const address = String(tag.address);
  if (!strideSchema.safeParse(stride).success || !/^\d{5,6}$/.test(address)) {
    refuse('`stride` must be a whole number, beside an address such as 400001');
  }
  const moved = String(Number(address) + steps * Number(stride)).padStart(address.length, '0');
  if (moved.length !== address.length || moved[0] !== address[0]) {
    refuse(`\`stride\` runs past the end of the table of ${address}. Write that with six digits`);
  }
  return { ...rest, address: moved };
}
