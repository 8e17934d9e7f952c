import { isIP } from 'node:net';
import { hostname } from 'node:os';
import type { WebSettings } from '../config/web-schema.js';
import { type Reply, type Request, refusal } from './server.js';

const LOOPBACK_NAME = /^(localhost|127(\.\d{1,3}){3}|::1)$/;

/** A site elsewhere can point a name of its own at the gateway, but cannot do so with an address. */
function isOwnName(name: string, { password, hosts }: WebSettings): boolean {
  if (LOOPBACK_NAME.test(name)) return true;
  if (password === undefined) return false;
  return isIP(name) !== 0 || name === hostname().toLowerCase() || hosts.includes(name);
}

/** Refuses what another site may have made a browser send. */
export function foreignRefusal({ route, headers }: Request, web: WebSettings): Reply | undefined {
  const host = headers.host?.toLowerCase() ?? '';
  if (!isOwnName(host.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1'), web))
    return refusal(403, 'Ask for the gateway by its address, or list this name under web.hosts.');
  const { origin } = headers;
  // Either scheme will do, because a proxy in front may be the one that speaks TLS.
  const isOwnOrigin = origin === `http://${host}` || origin === `https://${host}`;
  const isAsked = origin !== undefined || !route.startsWith('GET ');
  const isFromElsewhere =
    route.includes(' /api/') && /-site$/.test(headers['sec-fetch-site'] ?? '');
  if ((isAsked && !isOwnOrigin) || isFromElsewhere)
    return refusal(403, "This is served only to the gateway's own page.");
  return undefined;
}
