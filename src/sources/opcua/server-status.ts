import { makeNodeId, ServerState, VariableIds } from 'node-opcua-client';
import { BatchLimit } from './batch-limit.js';
import { isGood, OpcuaFault } from './fault.js';
import { NodeList, valueAt } from './node-list.js';
import type { Session } from './session.js';

export interface ServerStatus {
  readonly namespaces: readonly string[];
  readonly clockSkewMs: number | undefined;
}

export type OperationLimits = Readonly<Record<'read' | 'browse' | 'monitor', BatchLimit>>;

const standardValues = (...ids: number[]) => ids.map((id) => valueAt(makeNodeId(id)));
const STATUS_NODES = standardValues(
  VariableIds.Server_ServerStatus_State,
  VariableIds.Server_ServerStatus_CurrentTime,
  VariableIds.Server_NamespaceArray,
);
const LIMIT_NODES = standardValues(
  VariableIds.Server_ServerCapabilities_OperationLimits_MaxNodesPerRead,
  VariableIds.Server_ServerCapabilities_OperationLimits_MaxNodesPerBrowse,
  VariableIds.Server_ServerCapabilities_OperationLimits_MaxMonitoredItemsPerCall,
);

async function goodValues(session: Session, nodes: NodeList): Promise<unknown[]> {
  return (await nodes.read(session)).map(({ statusCode, value }) =>
    isGood(statusCode) ? value.value : undefined,
  );
}

export function operationLimits(configured: number | undefined): OperationLimits {
  return {
    read: new BatchLimit(configured),
    browse: new BatchLimit(configured),
    monitor: new BatchLimit(configured),
  };
}

export async function obeyDeclaredLimits(session: Session, limits: OperationLimits): Promise<void> {
  const [read, browse, monitor] = await goodValues(session, new NodeList(LIMIT_NODES, limits.read));
  limits.read.obey(read);
  limits.browse.obey(browse);
  limits.monitor.obey(monitor);
}

/** Rejects unless the server says that it is running: in any other state its values may be old. */
export async function readStatus(session: Session, limits: OperationLimits): Promise<ServerStatus> {
  const askedMs = Date.now();
  const [state, time, namespaces] = await goodValues(
    session,
    new NodeList(STATUS_NODES, limits.read),
  );
  if (typeof state === 'number' && state !== ServerState.Running) {
    throw new OpcuaFault(
      `${session.link.url} is not running: its state is ${ServerState[state] ?? state}`,
    );
  }
  return {
    namespaces: Array.isArray(namespaces) ? namespaces : [],
    clockSkewMs:
      time instanceof Date ? Math.round(time.getTime() - (askedMs + Date.now()) / 2) : undefined,
  };
}
