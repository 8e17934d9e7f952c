import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecordSorter } from '../../src/files/record-sorter.js';
import { scratchFolder } from './scratch-files.js';

test('sorts by time, then by falling rank, then as added, whether or not it spills', () => {
  const folder = scratchFolder();
  const widths = [1, 7, 1500];
  const records = fc.array(fc.tuple(fc.nat(20), fc.nat(2)), { size: 'large', maxLength: 200 });
  fc.assert(
    fc.property(records, fc.constantFrom(16, 10_000, 1e6), (added, runValues) => {
      const sorter = new RecordSorter(folder, runValues);
      for (const [rank, width] of widths.entries()) sorter.addKind(width, rank);
      for (const [id, [timeMs, kind]] of added.entries()) {
        sorter.add(timeMs, kind, new Float64Array(widths[kind]).fill(id));
      }
      expect(readdirSync(folder)).toEqual([]);
      const sorted = Array.from(sorter.sorted(), ({ data, at }) => [
        data[at],
        data[at + 1],
        data[at + 1 + widths[data[at + 1]]],
      ]);
      const expected = added.map((record, id) => [...record, id]);
      expect(sorted).toEqual(expected.sort((a, b) => a[0] - b[0] || b[1] - a[1]));
    }),
    { seed: 1 },
  );
});
