import {
  AttributeIds,
  BrowseDirection,
  BrowseNextRequest,
  BrowseNextResponse,
  BrowseRequest,
  BrowseResponse,
  type BrowseResult,
  DataType,
  type DataValue,
  makeNodeId,
  NodeClass,
  NodeId,
  ObjectIds,
  ReadValueId,
  type ReferenceDescription,
  ReferenceTypeIds,
  ResultMask,
  StatusCodes,
  sameNodeId,
  VariantArrayType,
} from 'node-opcua-client';
import type { NodeAddress } from '../../config/opcua-schema.js';
import { isGood, OpcuaFault, printable, statusName } from './fault.js';
import { addressText, resolveAddress } from './node-ids.js';
import { NodeList } from './node-list.js';
import { isReadableType } from './readings.js';
import { type OperationLimits, obeyDeclaredLimits, readStatus } from './server-status.js';
import type { Session } from './session.js';

const NODES_PER_BROWSE = 100;
const REFERENCES_PER_PAGE = 1000;
/** Folders and properties come to a few references for each tag. */
const REFERENCES_PER_TAG = 20;
const MAX_ARRAY_ELEMENTS = 100;
/** Leaves room in a tag's name for an index and a number that makes it unique. */
const MAX_PATH_LENGTH = 240;
/** The server's account of itself is no part of the plant. */
const SERVERS_OWN = [makeNodeId(ObjectIds.Server), makeNodeId(ObjectIds.Aliases)];
const HAS_PROPERTY = makeNodeId(ReferenceTypeIds.HasProperty);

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

export interface BrowseOptions {
  /** Left out: the Objects folder. */
  readonly from?: NodeAddress;
  readonly maxTags: number;
  /** Of the nodes found so far, so it may fall. */
  readonly onProgress?: (fraction: number) => void;
}

interface Found {
  readonly nodeId: NodeId;
  readonly path: string;
  readonly isVariable: boolean;
  unitNodeId?: NodeId;
}

/** Lists the variables below a node, level by level, each under its shortest path. */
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
  const walk = new Walk(session, limits, options, namespaces);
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

class Walk {
  refusedCount = 0;
  readonly #session: Session;
  readonly #limits: OperationLimits;
  readonly #options: BrowseOptions;
  readonly #namespaces: readonly string[];
  #referencesLeft: number;

  constructor(
    session: Session,
    limits: OperationLimits,
    options: BrowseOptions,
    namespaces: readonly string[],
  ) {
    this.#session = session;
    this.#limits = limits;
    this.#options = options;
    this.#namespaces = namespaces;
    this.#referencesLeft = options.maxTags * REFERENCES_PER_TAG;
  }

  async variablesBelow(start: NodeId): Promise<Found[]> {
    const queue: Found[] = [{ nodeId: start, path: '', isVariable: false }];
    const seen = new Set([start.toString()]);
    const variables: Found[] = [];
    for (let done = 0; done < queue.length; ) {
      const parents = queue.slice(done, done + this.#limits.browse.size);
      done += parents.length;
      for (const [at, references] of (await this.#children(parents)).entries()) {
        for (const reference of references) {
          const child = this.#follow(parents[at], reference);
          if (!child || seen.has(child.nodeId.toString())) continue;
          seen.add(child.nodeId.toString());
          queue.push(child);
          if (child.isVariable) variables.push(child);
        }
      }
      if (variables.length > this.#options.maxTags) throw tooMany(this.#options.maxTags);
      this.#options.onProgress?.(done / queue.length);
    }
    return variables;
  }

  #follow(
    parent: Found,
    { nodeId: target, browseName, nodeClass, referenceTypeId }: ReferenceDescription,
  ): Found | undefined {
    const namespace = target.namespaceUri
      ? this.#namespaces.indexOf(target.namespaceUri)
      : target.namespace;
    if (target.serverIndex !== 0 || namespace < 0) return undefined;
    const nodeId = new NodeId(target.identifierType, target.value, namespace);
    if (parent.isVariable && browseName.name === 'EngineeringUnits') parent.unitNodeId = nodeId;
    if (
      parent.isVariable &&
      (parent.unitNodeId === nodeId || sameNodeId(referenceTypeId, HAS_PROPERTY))
    )
      return undefined;
    if (SERVERS_OWN.some((own) => sameNodeId(nodeId, own))) return undefined;
    const name = printable(browseName.name) || 'unnamed';
    const path = (parent.path ? `${parent.path}.${name}` : name).slice(-MAX_PATH_LENGTH);
    return { nodeId, path, isVariable: nodeClass === NodeClass.Variable };
  }

  async #children(parents: readonly Found[]): Promise<ReferenceDescription[][]> {
    const firstPages = await this.#limits.browse.run(parents.length, (start, end) =>
      this.#browse(parents.slice(start, end)),
    );
    const children: ReferenceDescription[][] = [];
    for (const [at, page] of firstPages.entries()) {
      if (page.statusCode !== StatusCodes.BadNoContinuationPoints)
        children[at] = await this.#allPages(parents[at], page);
    }
    // A server keeps few places in long lists. Those are free again by now.
    for (const [at, parent] of parents.entries()) {
      children[at] ??= await this.#allPages(parent, (await this.#browse([parent]))?.[0]);
    }
    return children;
  }

  async #browse(parents: readonly Found[]): Promise<BrowseResult[] | null> {
    const request = new BrowseRequest({
      requestedMaxReferencesPerNode: REFERENCES_PER_PAGE,
      nodesToBrowse: parents.map(({ nodeId }) => ({
        nodeId,
        browseDirection: BrowseDirection.Forward,
        referenceTypeId: makeNodeId(ReferenceTypeIds.HierarchicalReferences),
        includeSubtypes: true,
        nodeClassMask: NodeClass.Object | NodeClass.Variable,
        resultMask: ResultMask.ReferenceType | ResultMask.NodeClass | ResultMask.BrowseName,
      })),
    });
    return (await this.#session.request(request, BrowseResponse)).results;
  }

  async #allPages(parent: Found, first: BrowseResult | undefined): Promise<ReferenceDescription[]> {
    const pages: ReferenceDescription[][] = [];
    let page = first;
    while (page && isGood(page.statusCode)) {
      pages.push(page.references ?? []);
      // An empty page counts too, or a list with no end would be followed for ever.
      this.#referencesLeft -= page.references?.length || 1;
      if (this.#referencesLeft < 0) throw tooMany(this.#options.maxTags);
      if (!page.continuationPoint?.length) return pages.flat();
      const request = new BrowseNextRequest({
        continuationPoints: [page.continuationPoint],
        releaseContinuationPoints: false,
      });
      page = (await this.#session.request(request, BrowseNextResponse)).results?.[0];
    }
    if (parent.path === '') {
      throw new OpcuaFault(
        `The server will not browse the starting node (${page ? statusName(page.statusCode) : 'no result'}). Check --from and the log-in`,
      );
    }
    this.refusedCount++;
    return pages.flat();
  }
}

function tooMany(maxTags: number): OpcuaFault {
  return new OpcuaFault(
    `There is more here than the limit of ${maxTags} tags allows. Browse one branch with --from ADDRESS`,
  );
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
