import { once } from 'node:events';
import { createServer } from 'node:net';
import { type MqttConfig, mqttSchema } from '../../config/mqtt-schema.js';
import { UserError } from '../../user-error.js';

/** The broker that was asked for; else an embedded one, on the usual port if that is free. */
export async function demoBroker(url?: string): Promise<MqttConfig> {
  const { data: mqtt, error } = mqttSchema.safeParse({ url });
  if (!mqtt) throw new UserError(`--mqtt: ${error.issues[0].message}`);
  if (url !== undefined) return mqtt;
  const trial = createServer();
  try {
    await once(trial.listen(mqtt.listen), 'listening');
    await once(trial.close(), 'close');
    return mqtt;
  } catch {
    return { ...mqtt, listen: { ...mqtt.listen, port: 0 } };
  }
}
