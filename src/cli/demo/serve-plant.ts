import { join } from 'node:path';
import type { SourceConfig } from '../../config/config-schema.js';
import type { Config } from '../../config/load-config.js';
import { serveModbus } from '../../simulator/modbus-server.js';
import { serveOpcua } from '../../simulator/opcua-server.js';
import type { PlantServer, ReadPlantTag } from '../../simulator/served-tags.js';

const HOST = '127.0.0.1';

export interface ServedPlant {
  /** The same sources, now pointing at the servers. */
  readonly sources: Config['sources'];
  close(): Promise<unknown>;
}

/** Starts a server on a free loopback port for each source. */
export async function servePlant(
  configured: Config['sources'],
  read: ReadPlantTag,
  scratchFolder: string,
): Promise<ServedPlant> {
  const servers: PlantServer[] = [];
  const sources = new Map<string, SourceConfig>();
  for (const [name, source] of configured) {
    const server = await (source.protocol === 'opcua'
      ? serveOpcua(source, read, 0, join(scratchFolder, 'simulator-pki'))
      : serveModbus(source, read, 0));
    const { port } = server;
    servers.push(server);
    sources.set(
      name,
      source.protocol === 'opcua'
        ? { ...source, url: `opc.tcp://${HOST}:${port}` }
        : {
            ...source,
            url: `modbus-tcp://${HOST}:${port}`,
            endpoint: { framing: 'tcp', host: HOST, port },
          },
    );
  }
  return { sources, close: () => Promise.all(servers.map((server) => server.close())) };
}
