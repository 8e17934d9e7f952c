import { coerceNodeId, NodeId } from 'node-opcua-client';
import type { NodeAddress } from '../../config/opcua-schema.js';

/** Undefined where the server has no such namespace. */
export function resolveAddress(
  { namespace, identifier }: NodeAddress,
  namespaces: readonly string[],
): NodeId | undefined {
  const index = typeof namespace === 'number' ? namespace : namespaces.indexOf(namespace);
  if (index < 0) return undefined;
  // The library's parser would take apart a name that holds a semicolon.
  if (identifier.startsWith('s='))
    return new NodeId(NodeId.NodeIdType.STRING, identifier.slice(2), index);
  return coerceNodeId(`ns=${index};${identifier}`);
}

/** The address to configure for a node: by namespace URI, wherever there is one. */
export function addressText(nodeId: NodeId, namespaces: readonly string[]): string {
  const byIndex = nodeId.toString();
  const uri = namespaces[nodeId.namespace];
  if (!uri || namespaces.indexOf(uri) !== nodeId.namespace) return byIndex;
  return `nsu=${uri.replace(/[%;]/g, encodeURIComponent)}${byIndex.slice(byIndex.indexOf(';'))}`;
}
