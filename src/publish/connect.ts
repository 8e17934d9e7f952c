import { type IClientOptions, type IPublishPacket, MqttClient } from 'mqtt';
import type { Broker } from './broker.js';
import { codedError, codeOf } from './connection-faults.js';

const CONNECT_TIMEOUT_MS = 10_000;
/** An MQTT 5 broker discards anything larger instead of sending it to us. */
const MAX_INCOMING_BYTES = 262_144;
const VERSION_REFUSED = /^(1|132)$/;
/** How a broker that lacks MQTT 5 may answer it, and also one that is just starting. */
const HUNG_UP = /^(ECONNRESET|EPIPE|128|129|130)$/;

const SESSION_EXPIRY_SECONDS = 7 * 86_400;

/** A lasting session's messages follow the CONNACK at once. The first waits here, and the rest behind it. */
const firstMessages = new WeakMap<MqttClient, Parameters<MqttClient['handleMessage']>>();

export interface Login {
  readonly clientId: string;
  /** Asks the broker to keep what is sent to our subscriptions while we are away. */
  readonly isLasting?: boolean;
  /** Called once for each CONNECT that carries a will. */
  readonly will?: () => NonNullable<IClientOptions['will']>;
}

/**
 * Makes a client that lives for one connection: the library's own reconnection would replay its
 * unbounded queue out of our order.
 */
export async function connectClient(
  broker: Broker,
  login: Login,
  signal: AbortSignal,
): Promise<MqttClient> {
  const speak = (version: 4 | 5, as = login): Promise<MqttClient> =>
    connectOnce(broker, as, version, signal);
  if (broker.version !== 'auto') return speak(broker.version === '3.1.1' ? 4 : 5);
  try {
    return await speak(5);
  } catch (error) {
    if (VERSION_REFUSED.test(codeOf(error))) return speak(4);
    if (!HUNG_UP.test(codeOf(error))) throw error;
  }
  // 3.1.1 hides refusals, so it is used only if the broker is shown to be up and still fails 5.
  const probe = await speak(4, { ...login, will: undefined });
  await disconnect(probe);
  return speak(5).catch((error: unknown) =>
    HUNG_UP.test(codeOf(error)) ? speak(4) : Promise.reject(error),
  );
}

/** No message is acknowledged before `take` has had it. */
export function takeMessages(client: MqttClient, take: (packet: IPublishPacket) => void): void {
  client.handleMessage = (packet, done) => {
    take(packet);
    done();
  };
  const first = firstMessages.get(client);
  if (firstMessages.delete(client) && first) client.handleMessage(...first);
}

/** Says goodbye, within a second. The library's own `end` waits for acknowledgements for ever. */
export async function disconnect(client: MqttClient, reasonCode = 0): Promise<void> {
  const { stream } = client;
  if (stream.destroyed) return;
  const timer = setTimeout(() => stream.destroy(), 1000);
  const closed = new Promise((resolve) => stream.once('close', resolve));
  client.outgoing = {};
  client.end(false, { reasonCode });
  await closed;
  clearTimeout(timer);
}

function connectOnce(
  broker: Broker,
  login: Login,
  version: 4 | 5,
  signal: AbortSignal,
): Promise<MqttClient> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const properties = {
      maximumPacketSize: MAX_INCOMING_BYTES,
      ...(login.isLasting && { sessionExpiryInterval: SESSION_EXPIRY_SECONDS }),
    };
    const socket = broker.dial(() => {
      socket.setNoDelay(true);
      const client = new MqttClient(() => socket, {
        protocolVersion: version,
        clientId: login.clientId,
        clean: !login.isLasting,
        username: broker.username ?? (broker.password === undefined ? undefined : ''),
        password: broker.password,
        will: login.will?.(),
        keepalive: Math.round(broker.keepaliveMs / 1000),
        properties: version === 5 ? properties : undefined,
        reconnectPeriod: 0,
        writeCache: false,
        timerVariant: 'native',
      });
      client.handleMessage = (...message) => void firstMessages.set(client, message);
      client.on('error', fail);
      client.once('connect', () => {
        stopWaiting();
        resolve(client);
      });
    });
    const timeoutMs = Math.min(CONNECT_TIMEOUT_MS, 2 * broker.keepaliveMs);
    const timer = setTimeout(() => fail(codedError('No answer', 'ETIMEDOUT')), timeoutMs);
    const abort = (): void => fail(signal.reason);
    let isWaiting = true;
    function stopWaiting(): void {
      isWaiting = false;
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
    function fail(error: unknown): void {
      if (!isWaiting) return;
      stopWaiting();
      socket.destroy();
      reject(error);
    }
    signal.addEventListener('abort', abort);
    socket.on('error', fail);
    // A refusal that came just before the close may still be on its way through the parser.
    socket.on('close', () => setImmediate(fail, codedError('The broker hung up', 'ECONNRESET')));
  });
}
