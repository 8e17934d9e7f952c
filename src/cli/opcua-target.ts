import type { Config } from '../config/load-config.js';
import type { OpcuaSourceConfig } from '../config/opcua-schema.js';
import type { SourcePlace } from '../sources/opcua/connector.js';
import { UserError } from '../user-error.js';

/** The OPC UA source that a command is about. It need not be named where there is only one. */
export function opcuaTarget(
  config: Config,
  wanted: string | undefined,
): { source: OpcuaSourceConfig; place: SourcePlace } {
  const candidates = [...config.sources].flatMap(([name, source]) =>
    source.protocol === 'opcua' ? [{ name, source }] : [],
  );
  if (candidates.length === 0) {
    throw new UserError(
      `${config.path} has no OPC UA source. Add one under sources, with a url such as opc.tcp://10.0.0.5:4840`,
    );
  }
  const matches = candidates.filter(({ name }) => wanted === undefined || name === wanted);
  if (matches.length !== 1) {
    const cause =
      wanted === undefined ? 'several OPC UA sources' : `no OPC UA source called ${wanted}`;
    throw new UserError(
      `${config.path} has ${cause}. Name one of: ${candidates.map(({ name }) => name).join(', ')}`,
    );
  }
  const [{ name, source }] = matches;
  const { gateway, dataFolder, configFolder } = config;
  return { source, place: { name, gateway, dataFolder, configFolder } };
}
