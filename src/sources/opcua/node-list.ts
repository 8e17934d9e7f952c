import {
  AttributeIds,
  type DataValue,
  type NodeId,
  ReadRequest,
  ReadResponse,
  ReadValueId,
  StatusCodes,
  TimestampsToReturn,
} from 'node-opcua-client';
import type { BatchLimit } from './batch-limit.js';
import type { Session } from './session.js';

export function valueAt(nodeId: NodeId): ReadValueId {
  return new ReadValueId({ nodeId, attributeId: AttributeIds.Value });
}

/** Attributes that are read together, again and again. */
export class NodeList {
  readonly #nodes: readonly ReadValueId[];
  readonly #limit: BatchLimit;

  constructor(nodes: readonly ReadValueId[], limit: BatchLimit) {
    this.#nodes = nodes;
    this.#limit = limit;
  }

  read(session: Session): Promise<DataValue[]> {
    return this.#limit.run(this.#nodes.length, async (start, end) => {
      const { results } = await session.request(this.#request(start, end), ReadResponse);
      // Some servers refuse the excess node by node.
      const excess =
        end - start > 1 && results?.at(-1)?.statusCode === StatusCodes.BadTooManyOperations;
      return excess ? null : results;
    });
  }

  #request(start: number, end: number): ReadRequest {
    // Readings are dated by the gateway, and the server's times cost more to decode than values.
    const request = new ReadRequest({ maxAge: 0, timestampsToReturn: TimestampsToReturn.Neither });
    request.nodesToRead = this.#nodes.slice(start, end);
    return request;
  }
}
