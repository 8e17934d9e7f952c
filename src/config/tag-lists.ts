import { isAbsolute, join } from 'node:path';
import { UserError } from '../user-error.js';
import type { YamlFile } from './yaml-file.js';

interface IncludedList {
  readonly path: string;
  readonly lines: ReadonlyMap<string, number>;
}

/** Puts the rows of each `tags: FILE` in its place, so that one schema checks both forms. */
export async function includeTagLists(file: YamlFile, folder: string): Promise<YamlFile> {
  const { sources } = (file.content ?? {}) as {
    sources?: Record<string, { tags?: unknown; order?: unknown }>;
  };
  const included = new Map<PropertyKey, IncludedList>();
  for (const [sourceName, source] of Object.entries(sources ?? {})) {
    if (typeof source?.tags !== 'string') continue;
    const path = isAbsolute(source.tags) ? source.tags : join(folder, source.tags);
    const { readTagList } = await import('../files/tag-list.js');
    const rows = await readTagList(path);
    const lines = new Map<string, number>();
    for (const { name, line, needsSourceOrder } of rows) {
      if (needsSourceOrder && source.order === undefined) {
        throw new UserError(
          `${path}:${line}: a Kepware list does not give the word order of ${name}. Set \`order\` on ` +
            `the source ${sourceName}: CDAB where the device has "First Word Low" enabled, else ABCD.`,
        );
      }
      if (name === '__proto__') throw new UserError(`${path}:${line}: __proto__ cannot be a name`);
      if (lines.has(name)) {
        throw new UserError(
          `${path}:${line}: ${name} is already on line ${lines.get(name)}. Rename one`,
        );
      }
      lines.set(name, line);
    }
    source.tags = Object.fromEntries(rows.map(({ name, fields }) => [name, withOurKeys(fields)]));
    included.set(sourceName, { path, lines });
  }
  return {
    content: file.content,
    placeOf(keyPath) {
      const [section, sourceName, key, tag] = keyPath;
      const list = section === 'sources' && key === 'tags' ? included.get(sourceName) : undefined;
      const line = list?.lines.get(String(tag));
      return list && line !== undefined ? `${list.path}:${line}` : file.placeOf(keyPath);
    },
  };
}

/** `Address`, `UNITID` and `Unit Id` are the keys `address` and `unitId`. */
function withOurKeys(fields: Record<string, string>): Record<string, string> {
  const ourKey = (header: string): string => {
    const squeezed = header.toLowerCase().replace(/[\s_-]/g, '');
    return squeezed === 'unitid' ? 'unitId' : squeezed;
  };
  return Object.fromEntries(Object.entries(fields).map(([header, cell]) => [ourKey(header), cell]));
}
