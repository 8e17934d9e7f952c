// The daemon and all around it, and the faults that can be dealt to them.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Random, seededRandom } from '../../src/numerics/random.js';
import type { BufferStatus } from '../../src/store/outbox-status.js';
import { type Mosquitto, startMosquitto } from '../support/mosquitto.js';
import { Workspace } from '../support/trimtab.js';
import { Audit } from './audit.js';
import { WatchedDaemon, waitFor } from './daemon.js';
import { type DiskState, SoakDisk } from './disk.js';
import { type SoakPlant, startPlant } from './plant.js';
import { type LinkState, Relay } from './relay.js';

const LINK_FAULTS: readonly LinkState[] = ['down', 'silent', 'late', 'truncating', 'noisy'];
const BROKER_FAULTS = ['down', 'silent', 'late', 'stopped'] as const;
/** For each step, the chances that a fault begins and that it ends. */
const [BEGINS, ENDS] = [0.06, 0.1];
const RELOADS = 0.08;
/** The longest that a message waits for its commit, with room for a busy machine. */
const COMMIT_WITHIN_MS = 2000;

export class SoakSite {
  readonly workspace = new Workspace();
  readonly audit = new Audit();
  readonly dealt = { kills: 0, link: 0, broker: 0, disk: 0, reloads: 0, failedCommits: 0 };
  /** By epoch, when the disk filled, if the daemon then ended or reopened its buffer. */
  readonly unsavedFromMs = new Map<string, number>();
  readonly random: Random;
  /** While false, the disk is given room before anything that would lose what is in memory. */
  endsOnFullDisk = false;
  settings = { withOpcua: false, bufferSize: '100KB', isProducing: true };
  daemon!: WatchedDaemon;
  disk!: SoakDisk;
  #broker!: Mosquitto;
  #brokerLink!: Relay;
  #plant!: SoakPlant;
  #brokerFault?: (typeof BROKER_FAULTS)[number];
  #diskState: DiskState = 'free';
  #filledAtMs?: number;
  #epoch?: string;
  readonly #faultyLinks = new Set<SoakPlant['links'][number]>();

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  async open(mayMount: boolean): Promise<void> {
    const { folder } = this.workspace;
    // Traffic draws from a generator of its own, so that the order of faults follows the seed.
    const noise = seededRandom(this.random() * 2 ** 31);
    this.disk = new SoakDisk(join(folder, 'data'), mayMount);
    this.#broker = await startMosquitto(['persistence true', `persistence_location ${folder}/`]);
    this.#brokerLink = await Relay.to(this.#broker.port, noise);
    this.#plant = await startPlant(join(folder, 'server'), noise);
    await this.audit.subscribe(this.#broker.url);
  }

  async close(): Promise<void> {
    await this.daemon?.end('SIGKILL').catch(() => {});
    this.disk?.close();
    this.#brokerLink?.close();
    await Promise.all([this.audit.close(), this.#plant?.close(), this.#broker?.close()]);
    this.workspace.remove();
  }

  configure(extra: object = {}): void {
    const { withOpcua, bufferSize, isProducing } = this.settings;
    this.workspace.configure({
      gateway: 'soak',
      web: false,
      mqtt: { url: `mqtt://127.0.0.1:${this.#brokerLink.port}`, keepalive: '2s' },
      buffer: { maxSize: bufferSize },
      ...(isProducing && this.#plant.settings(withOpcua)),
      ...extra,
    });
  }

  launch(): void {
    this.configure();
    // With no process to name, only a disk that is really full is full for the start.
    this.disk.set(this.#diskState, undefined);
    this.daemon = new WatchedDaemon(this.workspace);
  }

  /** A clean stop and a start, on a disk that takes at once whatever the stop has freed. */
  async restartOnFullDisk(): Promise<void> {
    this.#fillDisk('full');
    this.#applyDisk();
    await this.#beforeLosingMemory();
    if ((await this.daemon.end('SIGTERM')) !== 0) throw new Error(this.daemon.log.slice(-3000));
    this.launch();
    await this.daemon.started();
    await this.step();
  }

  async kill(): Promise<void> {
    await this.#beforeLosingMemory();
    await this.daemon.end('SIGKILL');
    this.dealt.kills++;
  }

  /** `status` lists only the latest dropped ranges, so each look at it notes them. */
  async buffer(): Promise<BufferStatus> {
    const { buffer } = await this.daemon.status();
    this.audit.noteDropped(buffer.droppedRanges);
    this.#epoch = buffer.epoch;
    return buffer;
  }

  /** Begins and ends faults at random, and lets about a quarter of a second pass. */
  async step(): Promise<void> {
    for (const link of this.#plant.links) {
      if (!this.#flips(this.#faultyLinks.has(link))) continue;
      const heals = this.#faultyLinks.delete(link);
      link.set(heals ? 'up' : this.#pick(LINK_FAULTS));
      if (heals) continue;
      this.#faultyLinks.add(link);
      this.dealt.link++;
    }
    if (this.#flips(this.#brokerFault !== undefined))
      await this.setBroker(this.#brokerFault ? undefined : this.#pick(BROKER_FAULTS));
    if (this.#flips(this.#filledAtMs !== undefined)) {
      if (this.#filledAtMs === undefined) this.#fillDisk(this.#pick(['full', 'refusing']));
      else await this.#freeDisk();
    }
    this.#applyDisk();
    if (this.random() < RELOADS) await this.#reloadAtRandom();
    await sleep(500 * this.random());
    if ((await this.buffer()).fault) this.dealt.failedCommits++;
  }

  async heal(): Promise<void> {
    for (const link of this.#faultyLinks) link.set('up');
    this.#faultyLinks.clear();
    await this.setBroker(undefined);
    await this.#freeDisk();
  }

  async setBroker(fault: (typeof BROKER_FAULTS)[number] | undefined): Promise<void> {
    if (this.#brokerFault === 'stopped') await this.#broker.start();
    this.#brokerFault = fault;
    if (fault) this.dealt.broker++;
    // Stopped in good order: one that is killed loses messages that it has acknowledged.
    if (fault === 'stopped') await this.#broker.stop();
    else this.#brokerLink.set(fault ?? 'up');
  }

  async reload(extra?: object): Promise<void> {
    this.configure(extra);
    const isTaken = await this.daemon.reload();
    this.dealt.reloads++;
    if (isTaken === (extra === undefined)) return;
    throw new Error(`A reload went the wrong way:\n${this.daemon.log.slice(-3000)}`);
  }

  async #reloadAtRandom(): Promise<void> {
    const kind = this.#pick(['same', 'invalid', 'buffer'] as const);
    if (kind === 'buffer') {
      await this.#beforeLosingMemory();
      this.settings.bufferSize = this.settings.bufferSize === '100KB' ? '5MB' : '100KB';
    }
    await this.reload(kind === 'invalid' ? { sorces: {} } : undefined);
  }

  async #beforeLosingMemory(): Promise<void> {
    if (this.#filledAtMs === undefined) return;
    if (!this.endsOnFullDisk) return this.#freeDisk();
    if (this.#epoch === undefined || this.unsavedFromMs.has(this.#epoch)) return;
    this.unsavedFromMs.set(this.#epoch, this.#filledAtMs - COMMIT_WITHIN_MS);
  }

  #fillDisk(state: DiskState): void {
    this.#diskState = state;
    this.#filledAtMs ??= Date.now();
    this.dealt.disk++;
  }

  async #freeDisk(): Promise<void> {
    this.#diskState = 'free';
    this.#filledAtMs = undefined;
    this.#applyDisk();
    await waitFor('commits to resume', async () => !(await this.buffer()).fault);
  }

  #applyDisk(): void {
    this.disk.set(this.#diskState, this.daemon.pid);
  }

  #flips(isFaulty: boolean): boolean {
    return this.random() < (isFaulty ? ENDS : BEGINS);
  }

  #pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.random() * items.length)];
  }
}
