import {
  BrowseDirection,
  BrowseNextRequest,
  BrowseNextResponse,
  BrowseRequest,
  BrowseResponse,
  type BrowseResult,
  makeNodeId,
  NodeClass,
  NodeId,
  ObjectIds,
  type ReferenceDescription,
  ReferenceTypeIds,
  ResultMask,
  StatusCodes,
  sameNodeId,
} from 'node-opcua-client';
import type { NodeAddress } from '../../config/opcua-schema.js';
import { isGood, OpcuaFault, printable, statusName } from './fault.js';
import type { OperationLimits } from './server-status.js';
import type { Session } from './session.js';

const REFERENCES_PER_PAGE = 1000;
/** Folders and properties come to a few references for each tag. */
const REFERENCES_PER_TAG = 20;
/** Leaves room in a tag's name for an index and a number that makes it unique. */
const MAX_PATH_LENGTH = 240;
/** The server's account of itself is no part of the plant. */
const SERVERS_OWN = [makeNodeId(ObjectIds.Server), makeNodeId(ObjectIds.Aliases)];
const HAS_PROPERTY = makeNodeId(ReferenceTypeIds.HasProperty);

export interface BrowseOptions {
  /** Left out: the Objects folder. */
  readonly from?: NodeAddress;
  readonly maxTags: number;
  /** Of the nodes found so far, so it may fall. */
  readonly onProgress?: (fraction: number) => void;
}

export interface Found {
  readonly nodeId: NodeId;
  readonly path: string;
  readonly isVariable: boolean;
  unitNodeId?: NodeId;
}

/** Finds the variables below a node, level by level, so that each has its shortest path. */
export class NodeWalk {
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

export function tooMany(maxTags: number): OpcuaFault {
  return new OpcuaFault(
    `There is more here than the limit of ${maxTags} tags allows. Browse one branch with --from ADDRESS`,
  );
}
