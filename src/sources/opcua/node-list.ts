import { BinaryStream, type OutputBinaryStream } from 'node-opcua-binary-stream';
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
  /** By the position of their first node. */
  readonly #requests = new Map<number, RepeatedRead>();

  constructor(nodes: readonly ReadValueId[], limit: BatchLimit) {
    this.#nodes = nodes;
    this.#limit = limit;
  }

  read(session: Session): Promise<DataValue[]> {
    return this.#limit.run(this.#nodes.length, (start, end) => this.#send(session, start, end));
  }

  /** Hands on each reply as it comes, so that its many objects are garbage while still young. */
  readEach(session: Session, take: (node: number, value: DataValue) => void): Promise<void> {
    const send = (start: number, end: number) => this.#send(session, start, end);
    return this.#limit.runEach(this.#nodes.length, send, (results, start) => {
      for (let at = 0; at < results.length; at++) take(start + at, results[at]);
    });
  }

  async #send(session: Session, start: number, end: number): Promise<DataValue[] | null> {
    const { results } = await session.request(this.#request(start, end), ReadResponse);
    // Some servers refuse the excess node by node.
    const excess =
      end - start > 1 && results?.at(-1)?.statusCode === StatusCodes.BadTooManyOperations;
    return excess ? null : results;
  }

  #request(start: number, end: number): ReadRequest {
    let request = this.#requests.get(start);
    if (request?.nodeCount !== end - start) {
      request = new RepeatedRead(this.#nodes.slice(start, end));
      this.#requests.set(start, request);
    }
    return request;
  }
}

/** Encodes all but its header once: encoding the node ids cost more than all else in a scan. */
class RepeatedRead extends ReadRequest {
  readonly nodeCount: number;
  readonly #body: ArrayBuffer;

  constructor(nodes: ReadValueId[]) {
    // Readings are dated by the gateway, and the server's times cost more to decode than values.
    const options = { maxAge: 0, timestampsToReturn: TimestampsToReturn.Neither };
    super(options);
    this.nodeCount = nodes.length;
    const whole = new ReadRequest(options);
    whole.nodesToRead = nodes;
    const stream = new BinaryStream(whole.binaryStoreSize());
    whole.encode(stream);
    this.#body = new Uint8Array(
      stream.buffer.subarray(whole.requestHeader.binaryStoreSize()),
    ).buffer;
  }

  override encode(stream: OutputBinaryStream): void {
    this.requestHeader.encode(stream);
    stream.writeArrayBuffer(this.#body, 0, this.#body.byteLength);
  }
}
