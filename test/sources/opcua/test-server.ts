import { join } from 'node:path';
import { DataType, DataValue, makeNodeId, Variant } from 'node-opcua-client';
import { loopbackServer } from '../../../src/simulator/opcua-server.js';
import { folder } from './test-source.js';

export type TestServer = Awaited<ReturnType<typeof startServer>>;

/** A real server whose nodes a test can add, change and take away. */
export async function startServer({
  port = 0,
  namespaces = ['urn:plant'],
  values = {},
  pki = 'server',
  ...options
} = {}) {
  const server = await loopbackServer(port, join(folder, pki), options);
  const space = server.engine.addressSpace;
  for (const uri of namespaces) space.registerNamespace(uri);
  const node = (name, uri = 'urn:plant') =>
    space.findNode(`ns=${space.getNamespaceIndex(uri)};s=${name}`);
  const set = (name, value, { statusCode = undefined, uri = 'urn:plant' } = {}) => {
    const variant = typeof value === 'number' ? { dataType: DataType.Double, value } : value;
    const variable =
      node(name, uri) ??
      space.getNamespace(uri).addVariable({
        nodeId: `s=${name}`,
        browseName: name,
        organizedBy: space.rootFolder.objects,
        dataType: DataType[variant.dataType],
        valueRank: -2,
      });
    variable.setValueFromSource(variant, statusCode);
    return variable;
  };
  for (const [name, value] of Object.entries(values)) set(name, value);
  await server.start();
  return {
    server,
    space,
    port: server.endpoints[0].port,
    set,
    remove: (name) => space.deleteNode(node(name)),
    /** Makes one of the server's own variables tell another story. Returns what undoes it. */
    pretend(id, dataType, value) {
      const variable = space.findNode(makeNodeId(id));
      variable.readValue = () =>
        new DataValue({ value: new Variant({ dataType, value: value() }) });
      return () => delete variable.readValue;
    },
    subscriptions: () =>
      Object.values(server.engine._sessions).flatMap(
        (session) => session.publishEngine.subscriptions,
      ),
    stop: () => server.shutdown(0),
  };
}
