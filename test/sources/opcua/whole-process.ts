import { pino } from 'pino';
import { opcuaSourceSchema } from '../../../src/config/opcua-schema.js';
import { serveOpcua } from '../../../src/simulator/opcua-server.js';
import { createOpcuaSource } from '../../../src/sources/opcua/opcua-source.js';

// Reads a server, loses it and closes. It prints the scans, and must then end by itself.
const [folder] = process.argv.slice(2);
const written = {
  security: 'none',
  mode: 'subscribe',
  timeout: '30s',
  tags: { a: { address: 'ns=1;s=a' } },
};
const configFor = (port) =>
  opcuaSourceSchema.parse({ ...written, url: `opc.tcp://127.0.0.1:${port}` });
const server = await serveOpcua(configFor(1), () => 1, 0, `${folder}/pki`);
const context = {
  name: 'dcs',
  gateway: 'g',
  dataFolder: folder,
  configFolder: folder,
  log: pino({ level: 'silent' }),
};
const [closedEarly, left] = [0, 1].map(() => createOpcuaSource(configFor(server.port), context));
const scans = [await closedEarly.scan(), await left.scan()];
await closedEarly.close();
await server.close();
scans.push(await left.scan(), await left.scan());
await left.close();
console.log(JSON.stringify(scans.map((scan) => scan.values[0])));
