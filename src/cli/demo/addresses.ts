import { once } from 'node:events';
import { createServer } from 'node:net';
import { type MqttConfig, mqttSchema } from '../../config/mqtt-schema.js';
import type { ListenAddress } from '../../config/scalars.js';
import { type WebSettings, webSchema } from '../../config/web-schema.js';
import { UserError } from '../../user-error.js';

async function usualOrFree(usual: ListenAddress): Promise<ListenAddress> {
  const trial = createServer();
  try {
    await once(trial.listen(usual), 'listening');
    await once(trial.close(), 'close');
    return usual;
  } catch {
    return { ...usual, port: 0 };
  }
}

/** The broker that was asked for; else an embedded one, on the usual port if that is free. */
export async function demoBroker(url?: string): Promise<MqttConfig> {
  const { data: mqtt, error } = mqttSchema.safeParse({ url });
  if (!mqtt) throw new UserError(`--mqtt: ${error.issues[0].message}`);
  return url === undefined ? { ...mqtt, listen: await usualOrFree(mqtt.listen) } : mqtt;
}

/** Always on loopback, so that no operator takes a simulated plant for the real one. */
export async function demoWeb(port?: string): Promise<WebSettings> {
  const { data: web } = webSchema.safeParse({
    listen: port === undefined ? undefined : `127.0.0.1:${port}`,
  });
  if (!web) throw new UserError('--port: must be a number from 0 to 65535.');
  return port === undefined ? { ...web, listen: await usualOrFree(web.listen) } : web;
}
