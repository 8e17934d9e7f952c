import {
  AttributeIds,
  DataType,
  type DataValue,
  makeNodeId,
  NodeId,
  ObjectIds,
  ReadValueId,
  VariantArrayType,
} from 'node-opcua-client';
import { OpcuaFault, printable } from './fault.js';
import { addressText, resolveAddress } from './node-ids.js';
import { NodeList } from './node-list.js';
import { type BrowseOptions, NodeWalk, tooMany } from './node-walk.js';
import { isReadableType } from './readings.js';
import { type OperationLimits, obeyDeclaredLimits, readStatus } from './server-status.js';
import type { Session } from './session.js';

const NODES_PER_BROWSE = 100;
const MAX_ARRAY_ELEMENTS = 100;

export interface BrowsedTag {
  readonly name: string;
  readonly address: string;
  readonly index: number | undefined;
  readonly type: string;
  readonly unit: string;
  readonly description: string;
}

export interface BrowseOutcome {
  readonly tags: readonly BrowsedTag[];
  /** Structures, long arrays and other variables that make no tag. */
  readonly unsuitedCount: number;
  /** Nodes whose children the server would not show. */
  readonly refusedCount: number;
}

/** Lists the variables below a node as tags. */
export async function browseTags(
  session: Session,
  limits: OperationLimits,
  options: BrowseOptions,
): Promise<BrowseOutcome> {
  await obeyDeclaredLimits(session, limits);
  limits.browse.obey(NODES_PER_BROWSE);
  const { namespaces } = await readStatus(session, limits);
  const start = options.from
    ? resolveAddress(options.from, namespaces)
    : makeNodeId(ObjectIds.ObjectsFolder);
  if (!start) {
    throw new OpcuaFault(
      `--from names a namespace that the server lacks. It has: ${namespaces.map(printable).join(', ')}`,
    );
  }
  const walk = new NodeWalk(session, limits, options, namespaces);
  const variables = await walk.variablesBelow(start);
  const read = (attributeId: AttributeIds, nodeIds: readonly NodeId[]): Promise<DataValue[]> =>
    new NodeList(
      nodeIds.map((nodeId) => new ReadValueId({ nodeId, attributeId })),
      limits.read,
    ).read(session);
  const nodeIds = variables.map((variable) => variable.nodeId);
  const values = await read(AttributeIds.Value, nodeIds);
  const declaredTypes = await read(AttributeIds.DataType, nodeIds);
  const descriptions = await read(AttributeIds.Description, nodeIds);
  const unitNodeIds = variables.flatMap((variable) => variable.unitNodeId ?? []);
  const units = (await read(AttributeIds.Value, unitNodeIds)).values();

  const tags: BrowsedTag[] = [];
  const uniqueName = nameGiver();
  let unsuitedCount = 0;
  for (const [at, { nodeId, path, unitNodeId }] of variables.entries()) {
    const unit = unitNodeId ? textOf(units.next().value) : '';
    const type = typeName(values[at], declaredTypes[at]);
    const indexes = indexesOf(values[at]);
    if (type === undefined || indexes.length === 0) {
      unsuitedCount++;
      continue;
    }
    const shared = {
      address: addressText(nodeId, namespaces),
      type,
      unit,
      description: textOf(descriptions[at]),
    };
    for (const index of indexes) {
      tags.push({
        ...shared,
        index,
        name: uniqueName(index === undefined ? path : `${path}[${index}]`),
      });
    }
    if (tags.length > options.maxTags) throw tooMany(options.maxTags);
  }
  return { tags, unsuitedCount, refusedCount: walk.refusedCount };
}

/** Undefined for a type that makes no reading, and empty where a failed sensor hides its type. */
function typeName({ value }: DataValue, declared: DataValue): string | undefined {
  if (value.dataType !== DataType.Null)
    return isReadableType(value.dataType) ? DataType[value.dataType] : undefined;
  const id: unknown = declared.value.value;
  const builtIn =
    id instanceof NodeId && id.namespace === 0 && typeof id.value === 'number' ? id.value : 0;
  return isReadableType(builtIn) ? DataType[builtIn] : '';
}

function indexesOf({ value: { arrayType, value } }: DataValue): (number | undefined)[] {
  if (arrayType === VariantArrayType.Scalar) return [undefined];
  const count = arrayType === VariantArrayType.Array ? (value?.length ?? 0) : 0;
  return count > MAX_ARRAY_ELEMENTS ? [] : Array.from({ length: count }, (_, index) => index);
}

/** From a description, a unit's structure, or the plain text that some servers keep a unit as. */
function textOf(result: DataValue | undefined): string {
  const held = result?.value.value;
  return printable(typeof held === 'string' ? held : (held?.displayName ?? held)?.text);
}

function nameGiver(): (wanted: string) => string {
  const uses = new Map<string, number>();
  return (wanted) => {
    let name = wanted;
    while (uses.has(name)) {
      const use = (uses.get(wanted) ?? 1) + 1;
      uses.set(wanted, use);
      name = `${wanted}_${use}`;
    }
    uses.set(name, 1);
    return name;
  };
}
