import type { Logger } from 'pino';
import type { SourceConfig } from '../config/config-schema.js';
import type { Config } from '../config/load-config.js';
import type { Source } from '../sources/source.js';

/** Loads a protocol's library only when a source needs it. It does not connect yet. */
export async function openSource(
  name: string,
  source: SourceConfig,
  { gateway, dataFolder, configFolder }: Config,
  log: Logger,
): Promise<Source> {
  if (source.protocol === 'opcua') {
    const { createOpcuaSource } = await import('../sources/opcua/opcua-source.js');
    return createOpcuaSource(source, { name, gateway, dataFolder, configFolder, log });
  }
  const { createModbusSource } = await import('../sources/modbus/modbus-source.js');
  return createModbusSource(source);
}
