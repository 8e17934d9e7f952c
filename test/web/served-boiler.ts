import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import pino from 'pino';
import { onTestFinished } from 'vitest';
import { webSchema } from '../../src/config/web-schema.js';
import { StatusServers } from '../../src/gateway/status-servers.js';
import { boilerAsset } from '../daemon/small-boiler.js';
import { liveBoiler, topicOf } from '../gateway/live-boiler.js';

export const LAB_TAGS = { ...boilerAsset().tags, ash: { lab: true, unit: '%', range: [0, 40] } };

/** A live boiler with its page on a free port. */
export async function servedBoiler({ web = {}, ...options } = {}) {
  const live = await liveBoiler(options);
  const logged = [];
  const servers = new StatusServers(live.gateway, pino({}, { write: (line) => logged.push(line) }));
  onTestFinished(() => servers.close());
  async function serve(settings) {
    const parsed = webSchema.parse({ listen: '127.0.0.1:0', ...settings });
    await servers.configure({ ...live.config, web: parsed });
  }
  await serve(web);

  /** Unlike `fetch`, it lets a test set Host and Origin as a browser would. */
  function ask(path, { body = undefined, headers = {}, ...more } = {}) {
    const url = new URL(path, servers.pageUrl);
    const request = url.protocol === 'https:' ? httpsRequest : httpRequest;
    const method = body === undefined ? 'GET' : 'POST';
    const all = { ...(body !== undefined && { origin: url.origin }), ...headers };
    const sent = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
    return new Promise((resolve, reject) => {
      request(url, { method, headers: sent, agent: false, ...more }, async (response) =>
        resolve({
          status: response.statusCode,
          headers: response.headers,
          text: await text(response),
        }),
      )
        .on('error', reject)
        .end(body);
    });
  }
  const get = async (path) => JSON.parse((await ask(path)).text);
  const command = (payload, to = 'assets/boiler') =>
    ask(`/api/command?to=${to}`, { body: JSON.stringify(payload) });
  const events = () => live.broker.json(topicOf('events'), topicOf('events/backfill'));
  async function raiseAlert() {
    await live.shownAfter(30, 'state');
    live.plant.extraCoal = 6;
    return (await live.shownAfter(40, 'alerts')).active[0];
  }
  return { ...live, ask, command, events, get, logged, raiseAlert, serve, servers };
}
