import { UserError } from '../user-error.js';
import { nameKey, quoted } from './sheet.js';
import type { TagListRow } from './tag-list.js';

const TYPES = new Map([
  ['boolean', 'bool'],
  ['short', 'int16'],
  ['word', 'uint16'],
  ['long', 'int32'],
  ['dword', 'uint32'],
  ['llong', 'int64'],
  ['qword', 'uint64'],
  ['float', 'float32'],
  ['double', 'float64'],
  ['string', 'string'],
]);

const OUR_TYPE = /^(u?int(16|32|64)|float(32|64)|bool)$/;
const THEIR_COLUMN =
  /^(address|(respect |scaled )?data type|client access|scan rate|scaling|(raw|scaled|clamp) (low|high)|negate value)$/;

/** A row of Kepware's tag export, in our own columns. */
export function fromKepware(sheetName: string, { line, name, fields }: TagListRow): TagListRow {
  const theirs = new Map(Object.entries(fields).map(([key, cell]) => [nameKey(key), cell]));
  const refuse = (problem: string): never => {
    throw new UserError(`${sheetName}:${line}: ${quoted(name)} ${problem}.`);
  };
  const address = theirs.get('address') ?? refuse('has no address');
  const scaling = scalingOf(theirs, refuse);
  // Columns that someone has added are ours, and are checked as such.
  const added = Object.entries(fields).filter(([key]) => !THEIR_COLUMN.test(nameKey(key)));
  const twice = added.find(([key]) => nameKey(key) in scaling);
  if (twice) refuse(`has both Scaling and ${quoted(twice[0])}. Clear one`);
  const ours: Record<string, string> = { address, ...scaling, ...Object.fromEntries(added) };
  if (/^(nsu?|[isgb])=/.test(address)) return { line, name, fields: ours };

  const theirType = theirs.get('data type') ?? 'Default';
  const type = TYPES.get(nameKey(theirType)) ?? OUR_TYPE.exec(nameKey(theirType))?.[0];
  if (!type && nameKey(theirType) !== 'default') {
    refuse(`has the data type ${quoted(theirType)}. Use one of ${[...TYPES.keys()].join(', ')}`);
  }
  if (type) ours.type = type;
  const [, register, suffix, firstByte] = /^(\d+)\.(\d+)([HL]?)$/i.exec(address) ?? [];
  if (register) {
    ours.address = register;
    ours[firstByte ? 'length' : 'bit'] = suffix;
    if (firstByte && !theirs.has('order')) ours.order = /h/i.test(firstByte) ? 'ABCD' : 'BADC';
  }
  const needsSourceOrder = /32|64/.test(type ?? '') && !theirs.has('order');
  return { line, name, fields: ours, ...(needsSourceOrder && { needsSourceOrder }) };
}

function scalingOf(
  theirs: ReadonlyMap<string, string>,
  refuse: (problem: string) => never,
): Record<string, string> {
  const scaling = nameKey(theirs.get('scaling') ?? 'none');
  if (scaling === 'none') return {};
  if (scaling !== 'linear') {
    refuse(`has ${quoted(scaling)} scaling. Clear it, and use a formula on the raw value`);
  }
  const [rawLow, rawHigh, low, high] = ['raw low', 'raw high', 'scaled low', 'scaled high'].map(
    (key) => Number(theirs.get(key)),
  );
  const scale = (high - low) / (rawHigh - rawLow);
  if (!Number.isFinite(scale)) {
    refuse('needs numbers in Raw Low, Raw High, Scaled Low and Scaled High');
  }
  const sign = /^(1|true|yes)$/i.test(theirs.get('negate value') ?? '') ? -1 : 1;
  return { scale: String(sign * scale), offset: String(sign * (low - rawLow * scale)) };
}
