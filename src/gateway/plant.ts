import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { roughDurationText } from '../asset/time-text.js';
import type { SourceConfig } from '../config/config-schema.js';
import type { Config } from '../config/load-config.js';
import type { Clock } from './clock.js';
import type { Delivery } from './delivery/contract.js';
import { CommandDesk } from './live/command-desk.js';
import { LiveAssets } from './live/live-assets.js';
import { LiveOutput } from './live/live-output.js';
import { openSource } from './open-source.js';
import { Poller } from './poller.js';
import { Scheduler } from './scheduler.js';
import type { PlantStatus } from './status.js';
import type { Stores } from './stores.js';
import { UPKEEP_EVERY_MS, Upkeep } from './upkeep.js';
import { wireUp } from './wiring.js';

/** Longer than the longest time-out, which a reload may have to wait out. */
const LONGEST_TICK_PAUSE_MS = 90_000;

interface PlantServices {
  readonly stores: Stores;
  readonly delivery: () => Delivery;
  readonly clock: Clock;
  readonly log: Logger;
}

interface LiveSource {
  readonly settings: SourceConfig;
  readonly poller: Poller;
}

/** The sources and assets that are running, and their schedule. */
export class Plant {
  readonly #services: PlantServices;
  readonly #upkeep: Upkeep;
  readonly #sources = new Map<string, LiveSource>();
  readonly #live: LiveAssets;
  readonly #output: LiveOutput;
  readonly #commands: CommandDesk;
  #scheduler?: Scheduler;
  #tickedAtMs = performance.now();
  #isStopping = false;

  constructor(services: PlantServices) {
    const { stores, delivery, log } = services;
    this.#output = new LiveOutput(delivery, log);
    const live = new LiveAssets(stores, this.#output, log);
    this.#services = services;
    this.#live = live;
    this.#upkeep = new Upkeep(stores, live, log);
    this.#commands = new CommandDesk(
      (root) => live.obeyerOf(root),
      (messages) => live.send(messages),
      log,
    );
  }

  get retainedTopics(): string[] {
    return this.#live.retainedTopics;
  }

  get isScanning(): boolean {
    const isTicking = performance.now() - this.#tickedAtMs < LONGEST_TICK_PAUSE_MS;
    return isTicking && !this.#pollers.some((poller) => poller.isStuck);
  }

  /** For the start: commands can come as soon as the broker answers, while sources still load. */
  prepareAssets({ assets }: Config): void {
    this.#live.configure(assets);
  }

  /** Starts what is new or changed, ends what is gone, and leaves the rest running. */
  async configure(config: Config): Promise<void> {
    for (const [name, { settings, poller }] of this.#sources) {
      if (isDeepStrictEqual(settings, config.sources.get(name))) continue;
      this.#sources.delete(name);
      await poller.close();
    }
    for (const [name, settings] of config.sources) {
      if (this.#sources.has(name)) continue;
      const log = this.#services.log.child({ source: name });
      const source = await openSource(name, settings, config, log);
      const announce = (): void => this.#services.delivery().announce();
      this.#sources.set(name, {
        settings,
        poller: new Poller(source, settings.everyMs, log, announce),
      });
    }
    this.#upkeep.save(this.#live.configure(config.assets));
    this.#schedule();
  }

  /** `topic` is relative to the gateway's. Returns why the command is refused, if it is. */
  takeCommand(topic: string, payload: Buffer): string | undefined {
    if (this.#isStopping) return 'Command refused: the gateway is stopping';
    const root = topic.replace(/^commands\/?/, '');
    const refusal = this.#commands.take(root, payload, this.#services.clock.nowMs());
    if (refusal === undefined) this.#upkeep.commitSoon();
    return refusal;
  }

  /** Once this settles nothing more is published, until `configure` is called. */
  async pause(): Promise<void> {
    this.#scheduler?.stop();
    await Promise.all(this.#pollers.map((poller) => poller.underWay));
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    this.#scheduler?.stop();
    await Promise.all(this.#pollers.map((poller) => poller.close()));
    await this.#upkeep.stop();
  }

  status(): PlantStatus {
    return {
      sources: Object.fromEntries(
        [...this.#sources].map(([name, { poller }]) => [name, poller.health()]),
      ),
      assets: Object.fromEntries(
        this.#live.assets.map((asset) => [asset.definition.name, asset.status()]),
      ),
      ignoredCommands: this.#commands.ignored,
    };
  }

  /** For the operator's page, which only reads them. */
  inside(): { live: LiveAssets; output: LiveOutput; pollers: [string, Poller][] } {
    const pollers = [...this.#sources].map(([name, { poller }]): [string, Poller] => [
      name,
      poller,
    ]);
    return { live: this.#live, output: this.#output, pollers };
  }

  get #pollers(): Poller[] {
    return [...this.#sources.values()].map(({ poller }) => poller);
  }

  #schedule(): void {
    const { clock, log, delivery } = this.#services;
    this.#scheduler?.stop();
    const scheduler = new Scheduler(clock, (byMs) => {
      log.warn(`The clock was set back by ${roughDurationText(byMs)}, so windows start afresh`);
      this.#live.restartWindows();
    });
    wireUp(this.#pollers, this.#live.assets, scheduler);
    for (const [name, { poller }] of this.#sources) {
      const { tagNames } = poller.source;
      poller.listeners.push((timeMs, scan) => delivery().telemetry(name, tagNames, timeMs, scan));
      // A slow source would otherwise say nothing until its grid came round.
      if (poller.health().scans === 0) clock.after(0, () => poller.poll(clock.nowMs()));
    }
    scheduler.every(UPKEEP_EVERY_MS, (nowMs) => {
      this.#upkeep.tick(nowMs);
      this.#tickedAtMs = performance.now();
    });
    scheduler.start();
    this.#scheduler = scheduler;
  }
}
