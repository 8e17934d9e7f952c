import { isDeepStrictEqual } from 'node:util';
import type { AssetDefinition } from '../asset/definition.js';
import type { Checkpoint } from '../asset/pipeline.js';
import { roughDurationText } from '../asset/time-text.js';
import type { SourceConfig } from '../config/config-schema.js';
import type { Config } from '../config/load-config.js';
import type { Clock } from './clock.js';
import { type AssetServices, LiveAsset } from './live-asset.js';
import { openSource } from './open-source.js';
import { Poller } from './poller.js';
import { Scheduler } from './scheduler.js';
import type { PlantStatus } from './status.js';
import { UPKEEP_EVERY_MS, Upkeep } from './upkeep.js';
import { wireUp } from './wiring.js';

/** Longer than the longest time-out, which a reload may have to wait out. */
const LONGEST_TICK_PAUSE_MS = 90_000;

interface PlantServices extends AssetServices {
  readonly dataFolder: string;
  readonly clock: Clock;
}

interface LiveSource {
  readonly settings: SourceConfig;
  readonly poller: Poller;
}

/** An asset that has only moved within the file is the same asset. */
const withoutPlaces = (asset: AssetDefinition): object => ({
  ...asset,
  inputs: asset.inputs.map((input) => ({ ...input, writtenAt: '' })),
});

/** The sources and assets that are running, and their schedule. */
export class Plant {
  readonly #services: PlantServices;
  readonly #upkeep: Upkeep;
  readonly #sources = new Map<string, LiveSource>();
  #assets = new Map<string, LiveAsset>();
  #scheduler?: Scheduler;
  #tickedAtMs = performance.now();

  constructor(services: PlantServices) {
    const { dataFolder, history, models, log } = services;
    this.#services = services;
    this.#upkeep = new Upkeep(dataFolder, history, models, log);
  }

  get isScanning(): boolean {
    const isTicking = performance.now() - this.#tickedAtMs < LONGEST_TICK_PAUSE_MS;
    return isTicking && !this.#pollers.some((poller) => poller.isStuck);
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
    const assets = new Map(config.assets.map((each) => [each.name, this.#assetFor(each)]));
    this.#upkeep.save(
      [...this.#assets].flatMap(([name, asset]) => (assets.has(name) ? [] : asset)),
    );
    this.#assets = this.#upkeep.assets = assets;
    this.#schedule();
  }

  /** Once this settles nothing more is published, until `configure` is called. */
  async pause(): Promise<void> {
    this.#scheduler?.stop();
    await Promise.all(this.#pollers.map((poller) => poller.underWay));
  }

  async stop(): Promise<void> {
    this.#scheduler?.stop();
    await Promise.all(this.#pollers.map((poller) => poller.close()));
    await this.#upkeep.stop();
  }

  status(): PlantStatus {
    return {
      sources: Object.fromEntries(
        [...this.#sources].map(([name, { poller }]) => [name, poller.health()]),
      ),
      assets: Object.fromEntries([...this.#assets].map(([name, asset]) => [name, asset.status()])),
    };
  }

  get #pollers(): Poller[] {
    return [...this.#sources.values()].map(({ poller }) => poller);
  }

  #assetFor(definition: AssetDefinition): LiveAsset {
    const running = this.#assets.get(definition.name);
    if (
      running &&
      isDeepStrictEqual(withoutPlaces(running.definition), withoutPlaces(definition))
    ) {
      return running;
    }
    const checkpoint = running?.checkpoint() ?? this.#services.models.checkpoint(definition.name);
    return new LiveAsset(definition, this.#services, checkpoint as Checkpoint | undefined);
  }

  #schedule(): void {
    const { clock, log, delivery } = this.#services;
    this.#scheduler?.stop();
    const scheduler = new Scheduler(clock, (byMs) => {
      log.warn(`The clock was set back by ${roughDurationText(byMs)}, so windows start afresh`);
      for (const asset of this.#assets.values()) asset.restartWindows();
    });
    wireUp(this.#pollers, [...this.#assets.values()], scheduler);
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
