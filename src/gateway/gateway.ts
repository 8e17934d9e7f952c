import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { Config } from '../config/load-config.js';
import { UserError } from '../user-error.js';
import { type Clock, EARLIEST_REAL_TIME_MS } from './clock.js';
import type { Delivery } from './delivery/contract.js';
import { startDelivery } from './delivery/delivery.js';
import { Plant } from './plant.js';
import type { GatewayStatus, OwnStatus } from './status.js';
import { openStores, type Stores } from './stores.js';

const deliverySettings = ({ mqtt, buffer, telemetry, sparkplug }: Config): object => ({
  mqtt,
  buffer,
  telemetry,
  sparkplug,
});

/** The daemon's life cycle. Call one of `reload` and `stop` at a time. */
export class Gateway {
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #stores: Stores;
  readonly #plant: Plant;
  #config: Config;
  #delivery?: Delivery;
  #isReloading = false;

  private constructor(config: Config, clock: Clock, log: Logger) {
    this.#config = config;
    this.#clock = clock;
    this.#log = log;
    this.#stores = openStores(config, log);
    const delivery = (): Delivery => this.#delivery as Delivery;
    this.#plant = new Plant({ stores: this.#stores, delivery, clock, log });
  }

  /** It waits for no source and no broker. */
  static async start(config: Config, clock: Clock, log: Logger): Promise<Gateway> {
    const gateway = new Gateway(config, clock, log);
    try {
      gateway.#plant.prepareAssets(config);
      await gateway.#startDelivery(config);
      await gateway.#apply(config);
      return gateway;
    } catch (error) {
      await gateway.stop();
      throw error;
    }
  }

  /** False when the scan loop has stalled. An outage of a source or the broker does not count. */
  get isScanning(): boolean {
    return this.#plant.isScanning;
  }

  status(): GatewayStatus {
    return {
      gateway: this.#config.gateway,
      ...this.#ownStatus(),
      ...(this.#delivery as Delivery).status(),
    };
  }

  /** For the operator's page, which only reads them. */
  inside(): { config: Config; nowMs: number; clockIsSet: boolean; stores: Stores; plant: Plant } {
    const nowMs = this.#clock.nowMs();
    const clockIsSet = nowMs >= EARLIEST_REAL_TIME_MS;
    return { config: this.#config, nowMs, clockIsSet, stores: this.#stores, plant: this.#plant };
  }

  /** As if it had come over MQTT. Returns why it is refused, if it is. */
  takeCommand(topic: string, payload: Buffer): string | undefined {
    if (!this.#isReloading) return this.#plant.takeCommand(topic, payload);
    return 'Command refused: the configuration is being reloaded; send it again';
  }

  /** Sources and assets that have not changed run on. If it throws, the old settings stay. */
  async reload(config: Config): Promise<void> {
    const before = this.#config;
    if (config.gateway !== before.gateway || config.dataFolder !== before.dataFolder) {
      throw new UserError(`${config.path}: a change to \`gateway\` or \`data\` needs a restart.`);
    }
    this.#isReloading = true;
    try {
      await this.#change(config);
    } catch (error) {
      await this.#change(before);
      throw error;
    } finally {
      this.#isReloading = false;
    }
  }

  /** Saves what was learned, says `online: false`, and leaves no socket, timer or process. */
  async stop(): Promise<void> {
    await this.#plant.stop();
    await this.#delivery?.close();
    this.#stores.close();
  }

  async #change(config: Config): Promise<void> {
    if (!isDeepStrictEqual(deliverySettings(config), deliverySettings(this.#config))) {
      await this.#plant.pause();
      await this.#delivery?.close();
      this.#delivery = undefined;
      this.#config = config;
      await this.#startDelivery(config);
    }
    await this.#apply(config);
  }

  async #startDelivery(config: Config): Promise<void> {
    const describeGateway = (): OwnStatus => this.#ownStatus();
    this.#delivery = await startDelivery({
      ...config,
      clock: this.#clock,
      log: this.#log,
      describeGateway,
    });
    this.#delivery.onCommand((topic, payload) => this.#plant.takeCommand(topic, payload));
  }

  async #apply(config: Config): Promise<void> {
    await this.#plant.configure(config);
    this.#config = config;
    this.#log.level = config.logLevel;
    this.#stores.limitHistory(config.history);
    this.#delivery?.keepRetained(this.#plant.retainedTopics);
    this.#delivery?.keepSources([...config.sources.keys()]);
    this.#delivery?.announce();
  }

  #ownStatus(): OwnStatus {
    return {
      ...this.#plant.status(),
      history: this.#stores.history.status(),
      clockIsSet: this.#clock.nowMs() >= EARLIEST_REAL_TIME_MS,
    };
  }
}
