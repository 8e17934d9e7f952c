import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { loadConfig } from '../config/load-config.js';
import { MAX_OPCUA_TAGS, parseNodeAddress } from '../config/opcua-schema.js';
import { csvLine } from '../files/csv-writer.js';
import { Connector } from '../sources/opcua/connector.js';
import { operationLimits } from '../sources/opcua/server-status.js';
import { browseTags } from '../sources/opcua/tag-browser.js';
import { UserError } from '../user-error.js';
import { opcuaTarget } from './opcua-target.js';
import { showProgress } from './progress.js';

const COLUMNS = ['name', 'address', 'index', 'type', 'unit', 'description'] as const;
/** Without it a spreadsheet misreads °C, and any name that is not ASCII. */
const BYTE_ORDER_MARK = '\ufeff';

export interface BrowseOptions {
  readonly config: string;
  /** The address of the branch to list. Left out: all objects. */
  readonly from?: string;
  /** A new file to write. Left out: stdout. */
  readonly output?: string;
}

/** Writes the variables of an OPC UA server as a tag list. */
export async function browse(
  sourceName: string | undefined,
  options: BrowseOptions,
): Promise<void> {
  const { source, place } = opcuaTarget(await loadConfig(options.config), sourceName);
  const from = options.from === undefined ? undefined : parseNodeAddress(options.from);
  if (options.from !== undefined && !from) {
    throw new UserError('--from must be a node id in quotes, such as "nsu=urn:dcs;s=Boiler"');
  }
  if (options.output !== undefined && existsSync(options.output)) {
    throw new UserError(`${options.output} exists, and may hold your edits. Name a new file`);
  }
  const connector = new Connector(source, place);
  const progress = showProgress(`Browsing ${place.name}`);
  const { tags, unsuitedCount, refusedCount } = await connector
    .openSession()
    .then((session) =>
      browseTags(session, operationLimits(source.maxNodesPerRequest), {
        from,
        maxTags: MAX_OPCUA_TAGS,
        onProgress: progress.update,
      }),
    )
    .finally(() => {
      progress.done();
      return connector.close();
    });
  const rows = [
    COLUMNS,
    ...tags.map((tag) =>
      COLUMNS.map((column) => (tag[column] === '' ? null : (tag[column] ?? null))),
    ),
  ];
  await write(rows.map((cells) => csvLine(cells)).join(''), options.output);
  const notes = [
    `Listed ${tags.length} tags.`,
    unsuitedCount > 0 && `Left out ${unsuitedCount} structures, long arrays or byte strings.`,
    refusedCount > 0 &&
      `The server would not open ${refusedCount} nodes: check the log-in's rights.`,
  ];
  process.stderr.write(`${notes.filter(Boolean).join(' ')}\n`);
}

async function write(csv: string, path: string | undefined): Promise<void> {
  if (path === undefined) {
    process.stdout.write(csv);
    return;
  }
  await writeFile(path, BYTE_ORDER_MARK + csv, { flag: 'wx' }).catch(
    (error: NodeJS.ErrnoException) => {
      throw new UserError(
        `Cannot write ${path} (${error.code}). Name a file in a folder that you can write to`,
      );
    },
  );
}
