import { readFile } from 'node:fs/promises';
import type { WebSettings } from '../config/web-schema.js';
import { foreignRefusal } from './origin-check.js';
import type { PasswordGate } from './password-gate.js';
import { type Handler, type Reply, type Request, refusal } from './server.js';

/** Written so that it is found from src/ as well as from dist/. */
const BUILT_PAGE = new URL('../../dist/web/browser/', import.meta.url);

/** The page's own code, which holds nothing of the plant and so needs no log-in. */
const FILES = new Map([
  ['GET /', { name: 'index.html', type: 'text/html; charset=utf-8' }],
  ['GET /main.js', { name: 'main.js', type: 'text/javascript; charset=utf-8' }],
  ['GET /main.css', { name: 'main.css', type: 'text/css; charset=utf-8' }],
  ['GET /icon.svg', { name: 'icon.svg', type: 'image/svg+xml' }],
]);

export interface Site {
  readonly settings: WebSettings;
  /** Present when there is a password. */
  readonly gate?: PasswordGate;
  /** By route. They only read. */
  readonly monitoring: ReadonlyMap<string, Handler>;
  /** What /healthz tells one who gives no password. */
  readonly bareHealth: Handler;
  /** Answers all under /api/. */
  readonly api: Handler;
}

/** Decides who may ask for what. */
export async function answerFor(site: Site, request: Request): Promise<Reply> {
  const { settings, gate, monitoring, bareHealth, api } = site;
  const { route, headers } = request;
  const foreign = foreignRefusal(request, settings);
  if (foreign) return foreign;
  const file = FILES.get(route);
  if (file) return { type: file.type, body: await readFile(new URL(file.name, BUILT_PAGE)) };
  if (gate && route === 'GET /healthz' && !headers.authorization) return bareHealth(request);
  const monitor = monitoring.get(route);
  if (monitor) return gate?.basicRefusal(request) ?? monitor(request);
  if (!route.includes(' /api/'))
    return refusal(404, 'The paths are /, /healthz, /metrics and /status, and they take GET.');
  if (!gate) return api(request);
  if (route === 'POST /api/log-in') return gate.logIn(request);
  if (route === 'POST /api/log-out') return gate.logOut(request);
  return gate.withSession(request, () => api(request));
}
