import { randomBytes } from 'node:crypto';
import { resolveBroker } from '../../publish/broker.js';
import { connectClient, disconnect } from '../../publish/connect.js';
import { faultText } from '../../publish/connection-faults.js';
import { UserError } from '../../user-error.js';
import type { Delivery, DeliveryOptions, DeliveryStatus } from './contract.js';
import { JsonOutput } from './json-output.js';
import type { Output, OutputOptions } from './output.js';
import type { SparkplugOutput } from './sparkplug-output.js';

export type * from './contract.js';

const STATUS_HEARTBEAT_MS = 60_000;

/** Opens the outbox and starts to connect. It does not wait for the broker. */
export async function startDelivery(options: DeliveryOptions): Promise<Delivery> {
  const { mqtt, configFolder } = options;
  const embedded =
    mqtt.url === undefined
      ? await (await import('../../publish/embedded-broker.js')).startEmbeddedBroker(mqtt.listen)
      : undefined;
  try {
    const settings = embedded ? ({ ...mqtt, version: '3.1.1' } as const) : mqtt;
    const broker = await resolveBroker(embedded?.url ?? String(mqtt.url), settings, configFolder);
    const isEmbedded = embedded !== undefined;
    const outputOptions = { ...options, broker, isEmbedded, clientId: clientIdOf(options) };
    return await startOutputs(outputOptions, async () => embedded?.close());
  } catch (error) {
    await embedded?.close();
    throw error;
  }
}

/** Why the broker cannot be reached, if so. It uses another client id, and publishes nothing. */
export async function checkBroker(
  options: Pick<DeliveryOptions, 'gateway' | 'configFolder' | 'mqtt'>,
): Promise<string | undefined> {
  const { mqtt, configFolder } = options;
  if (mqtt.url === undefined) return undefined;
  try {
    const broker = await resolveBroker(mqtt.url, mqtt, configFolder);
    const clientId = `${clientIdOf(options)}-check-${randomBytes(3).toString('hex')}`;
    return await connectClient(broker, { clientId }, new AbortController().signal).then(
      (client) => disconnect(client).then(() => undefined),
      (error: unknown) => `${broker.url}: ${faultText(error)}`,
    );
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

function clientIdOf({ gateway, mqtt }: Pick<DeliveryOptions, 'gateway' | 'mqtt'>): string {
  return mqtt.clientId ?? `trimtab-${gateway}`;
}

async function startOutputs(
  options: OutputOptions,
  afterClose: () => Promise<void>,
): Promise<Delivery> {
  const { clock } = options;
  const json = new JsonOutput(options, () => ({ ...describeSafely(options), ...status() }));
  const sparkplug = await openSparkplug(options).catch(async (error: unknown) => {
    await json.close();
    throw error;
  });
  const status = (): DeliveryStatus => ({
    ...json.status(),
    ...(sparkplug && { sparkplug: sparkplug.status() }),
  });
  let outputs: Output[] = sparkplug ? [json, sparkplug] : [json];
  for (const output of outputs) output.start();

  let cancelHeartbeat = clock.after(STATUS_HEARTBEAT_MS, function beat() {
    cancelHeartbeat = clock.after(STATUS_HEARTBEAT_MS, beat);
    json.announce();
  });

  let closing: Promise<void> | undefined;
  async function close(): Promise<void> {
    cancelHeartbeat();
    const closed = outputs.map((output) => output.close());
    outputs = [];
    await Promise.all(closed);
    await afterClose();
  }

  const toEach = (call: (output: Output) => void): void => outputs.forEach(call);
  return {
    url: options.broker.url,
    telemetry: (...scan) => toEach((output) => output.telemetry(...scan)),
    event: (topic, payload) => toEach((output) => output.event(topic, payload)),
    retain: (...message) => toEach((output) => output.retain(...message)),
    keepRetained: (topics) => toEach((output) => output.keepRetained(topics)),
    keepSources: (sources) => toEach((output) => output.keepSources(sources)),
    announce: () => json.announce(),
    onCommand: (handler) => json.onCommand(handler),
    status,
    close: () => (closing ??= close()),
  };
}

async function openSparkplug(options: OutputOptions): Promise<SparkplugOutput | undefined> {
  if (!options.sparkplug) return undefined;
  return new (await import('./sparkplug-output.js')).SparkplugOutput(options, options.sparkplug);
}

/** It is called from network events, where an exception would end the daemon. */
function describeSafely({ describeGateway, log }: DeliveryOptions): object {
  try {
    return describeGateway();
  } catch (error) {
    log.error({ err: error }, "Cannot describe the gateway's health");
    return {};
  }
}
