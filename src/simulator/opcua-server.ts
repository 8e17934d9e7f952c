import { OPCUACertificateManager } from 'node-opcua-certificate-manager';
import { DataType, DataValue, type NodeId, SecurityPolicy, StatusCodes } from 'node-opcua-client';
import { OPCUAServer, type OPCUAServerOptions } from 'node-opcua-server';
import type { OpcuaSourceConfig, OpcuaTag } from '../config/opcua-schema.js';
import { silenceLibrary } from '../sources/opcua/library-log.js';
import { resolveAddress } from '../sources/opcua/node-ids.js';
import { UserError } from '../user-error.js';
import type { PlantServer, ReadPlantTag } from './served-tags.js';

silenceLibrary();

const LOOPBACK = '127.0.0.1';

/** Serves each tag at its address, read-only and on loopback, with and without security. */
export async function serveOpcua(
  config: Pick<OpcuaSourceConfig, 'tags'>,
  read: ReadPlantTag,
  port: number,
  pkiFolder: string,
): Promise<PlantServer> {
  const server = await loopbackServer(port, pkiFolder);
  try {
    addTags(server, config.tags, read);
    await server.start();
  } catch (error) {
    await server.shutdown(0).catch(() => {});
    if (!String(error).includes('EADDRINUSE')) throw error;
    throw new UserError(
      `The simulated OPC UA server cannot listen on ${LOOPBACK}:${port}, which is in use. Stop what uses it`,
    );
  }
  return { port: server.endpoints[0].port, close: () => server.shutdown(0) };
}

/** A server that is ready for nodes, and not yet listening. */
export async function loopbackServer(
  port: number,
  pkiFolder: string,
  options: OPCUAServerOptions = {},
): Promise<OPCUAServer> {
  // Left to itself the library keeps two of these, under the home folder.
  const certificates = new OPCUACertificateManager({
    rootFolder: pkiFolder,
    automaticallyAcceptUnknownCertificate: true,
    disableFileWatchers: true,
  });
  const server = new OPCUAServer({
    host: LOOPBACK,
    hostname: LOOPBACK,
    port,
    serverInfo: { applicationUri: 'urn:trimtab:simulator', applicationName: 'Trimtab simulator' },
    securityPolicies: [
      SecurityPolicy.None,
      SecurityPolicy.Basic256Sha256,
      SecurityPolicy.Aes128_Sha256_RsaOaep,
      SecurityPolicy.Aes256_Sha256_RsaPss,
    ],
    serverCertificateManager: certificates,
    userCertificateManager: certificates,
    ...options,
  });
  await server.initialize();
  return server;
}

function addTags(server: OPCUAServer, tags: readonly OpcuaTag[], read: ReadPlantTag): void {
  const space = server.engine.addressSpace;
  if (!space) throw new Error('The server has no address space');
  const uris = (): string[] => space.getNamespaceArray().map((namespace) => namespace.namespaceUri);
  for (const { node } of tags) {
    if (typeof node.namespace === 'string' && !uris().includes(node.namespace))
      space.registerNamespace(node.namespace);
  }
  for (const tag of tags) {
    const nodeId = resolveAddress(tag.node, uris()) as NodeId;
    while (uris().length <= nodeId.namespace)
      space.registerNamespace(`urn:trimtab:simulator:${uris().length}`);
    if (tag.index !== undefined || space.findNode(nodeId)) {
      throw new UserError(
        `Tag ${tag.name} cannot be simulated: it needs a node of its own, with no index`,
      );
    }
    // The library throws where a node of any other type holds a boolean.
    const isBoolean = typeof read(tag.name) === 'boolean';
    space.getNamespace(nodeId.namespace).addVariable({
      nodeId,
      browseName: { name: tag.name, namespaceIndex: nodeId.namespace },
      description: tag.description,
      organizedBy: space.rootFolder.objects,
      dataType: isBoolean ? 'Boolean' : 'BaseDataType',
      accessLevel: 'CurrentRead',
      userAccessLevel: 'CurrentRead',
      minimumSamplingInterval: 50,
      value: { timestamped_get: () => servedValue(tag, isBoolean, read(tag.name)) },
    });
  }
}

function servedValue(
  { scale = 1, offset = 0 }: OpcuaTag,
  isBoolean: boolean,
  value: ReturnType<ReadPlantTag>,
): DataValue {
  if (value === null) return new DataValue({ statusCode: StatusCodes.BadSensorFailure });
  if (isBoolean) {
    if (typeof value !== 'boolean')
      return new DataValue({ statusCode: StatusCodes.BadTypeMismatch });
    return new DataValue({ value: { dataType: DataType.Boolean, value } });
  }
  if (typeof value === 'string')
    return new DataValue({ value: { dataType: DataType.String, value } });
  return new DataValue({
    value: { dataType: DataType.Double, value: (Number(value) - offset) / scale },
  });
}
