import type { ReadValueId } from 'node-opcua-client';
import type { OpcuaSourceConfig } from '../../config/opcua-schema.js';
import type { Scan } from '../source.js';
import { OpcuaFault } from './fault.js';
import { resolveAddress } from './node-ids.js';
import { NodeList, valueAt } from './node-list.js';
import { Readings } from './readings.js';
import { type OperationLimits, obeyDeclaredLimits, readStatus } from './server-status.js';
import type { Session } from './session.js';
import { Subscription } from './subscription.js';

/** Reads a source's tags within one session. After a rejection the session must be closed. */
export class TagReader {
  readonly #session: Session;
  readonly #config: OpcuaSourceConfig;
  readonly #limits: OperationLimits;
  /** The index that each configured namespace URI had when the nodes were worked out. */
  readonly #namespaceIndexes = new Map<string, number>();
  readonly #nodes: ReadValueId[] = [];
  /** By node, its tags. An array is read whole and once: not every server serves a part. */
  readonly #slots: number[][] = [];
  readonly #unresolvedSlots: number[] = [];
  readonly #all: NodeList;
  #subscription: Subscription | undefined;

  private constructor(
    session: Session,
    config: OpcuaSourceConfig,
    limits: OperationLimits,
    namespaces: readonly string[],
  ) {
    this.#session = session;
    this.#config = config;
    this.#limits = limits;
    const slotsByAddress = new Map<string, number[]>();
    for (const [slot, { node, address }] of config.tags.entries()) {
      if (typeof node.namespace === 'string') {
        this.#namespaceIndexes.set(node.namespace, namespaces.indexOf(node.namespace));
      }
      const nodeId = resolveAddress(node, namespaces);
      const shared = nodeId ? slotsByAddress.get(address) : this.#unresolvedSlots;
      shared?.push(slot);
      if (shared || !nodeId) continue;
      const slots = [slot];
      slotsByAddress.set(address, slots);
      this.#slots.push(slots);
      this.#nodes.push(valueAt(nodeId));
    }
    this.#all = new NodeList(this.#nodes, limits.read);
  }

  static async open(
    session: Session,
    config: OpcuaSourceConfig,
    limits: OperationLimits,
    elapsedMs: () => number,
  ): Promise<TagReader> {
    await obeyDeclaredLimits(session, limits);
    const { namespaces } = await readStatus(session, limits);
    const reader = new TagReader(session, config, limits, namespaces);
    if (config.mode === 'subscribe') {
      reader.#subscription = await Subscription.open(
        session,
        reader.#nodes,
        config.everyMs,
        limits.monitor,
        elapsedMs,
      );
    }
    return reader;
  }

  async read(): Promise<Scan> {
    const readings = new Readings(this.#config.tags);
    for (const slot of this.#unresolvedSlots) readings.fail(slot, 'unknown namespace');
    if (this.#subscription) await this.#takeSubscribed(this.#subscription, readings);
    else {
      await this.#all.readEach(this.#session, (node, value) =>
        readings.take(this.#slots[node], value),
      );
    }
    // Asked last, so that it vouches for the values.
    const { namespaces, clockSkewMs } = await readStatus(this.#session, this.#limits);
    for (const [uri, index] of this.#namespaceIndexes) {
      if (namespaces.indexOf(uri) !== index) {
        throw new OpcuaFault(
          `${this.#config.url} changed its namespaces, which will be looked up again`,
        );
      }
    }
    return { values: readings.values, quality: readings.quality, clockSkewMs };
  }

  /** Nodes that the server would not watch, or that are bad, are read: so they resume by themselves. */
  async #takeSubscribed(subscription: Subscription, readings: Readings): Promise<void> {
    const missing: number[] = [];
    const latest = subscription.latest();
    for (let node = 0; node < latest.length; node++) {
      const value = latest[node];
      if (value) readings.take(this.#slots[node], value);
      else missing.push(node);
    }
    const nodes = new NodeList(
      missing.map((node) => this.#nodes[node]),
      this.#limits.read,
    );
    await nodes.readEach(this.#session, (at, value) =>
      readings.take(this.#slots[missing[at]], value),
    );
  }
}
