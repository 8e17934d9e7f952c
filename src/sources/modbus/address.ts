/** The four tables. `prefix` is the first digit of a reference such as 400001. */
export const TABLES = {
  coil: { prefix: '0', readFunction: 1, holdsBits: true },
  discrete: { prefix: '1', readFunction: 2, holdsBits: true },
  input: { prefix: '3', readFunction: 4, holdsBits: false },
  holding: { prefix: '4', readFunction: 3, holdsBits: false },
} as const;
export type Table = keyof typeof TABLES;
const TABLE_NAMES = Object.keys(TABLES) as Table[];

export const ADDRESS_COUNT = 65_536;
export const MAX_READ_REGISTERS = 125;
export const BITS_PER_REGISTER = 16;

export interface Location {
  readonly table: Table;
  /** As sent on the wire, from 0. */
  readonly address: number;
}

const FORMS =
  'Write a reference of five or six digits (400001 is the first holding register, 300001 ' +
  'input, 100001 discrete, 000001 coil), or the table and the address on the wire (holding:0)';

/** Reads `400001`, `40001` or `holding:0`. For anything else, returns what is wrong with it. */
export function parseLocation(written: string): Location | string {
  const reference = /^([0134])(\d{4,5})$/.exec(written);
  if (reference) {
    const table = TABLE_NAMES.find((name) => TABLES[name].prefix === reference[1]) as Table;
    const address = Number(reference[2]) - 1;
    if (address >= 0 && address < ADDRESS_COUNT) return { table, address };
    const [first, last] = [0, ADDRESS_COUNT - 1].map((end) => referenceText(table, end));
    return `${written} is outside ${first} to ${last}. If the manual counts from 0, write ${table}:0 for the first`;
  }
  const explicit = /^(coil|discrete|input|holding) ?: ?(\d+|0x[\da-f]+)$/i.exec(written);
  if (explicit) {
    const address = Number(explicit[2]);
    if (address >= ADDRESS_COUNT) return `${written} is past the last address, 65535`;
    return { table: explicit[1].toLowerCase() as Table, address };
  }
  if (/^\d+\.\d+$/.test(written)) {
    return 'must be a whole register. For one bit of it, add `bit`, from 0 to 15';
  }
  if (/^\d+$/.test(written)) return `${written} does not say which table it is in. ${FORMS}`;
  return `is not a Modbus address. ${FORMS}`;
}

/** The six-digit reference, such as 400001. */
export function referenceText(table: Table, address: number): string {
  return TABLES[table].prefix + String(address + 1).padStart(5, '0');
}
