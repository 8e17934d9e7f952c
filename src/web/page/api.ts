import { parseDurationMs } from '../../asset/time-text.js';
import { type Handler, json, type Reply, type Request, refusal } from '../server.js';
import { clustersOf } from './clusters.js';
import { Pacer } from './history-walk.js';
import { assetViewOf, headingOf, overviewOf, systemViewOf } from './live-views.js';
import type { PlantView } from './plant-view.js';
import { trendOf } from './trend.js';

const LONGEST_TREND_MS = 31 * 86_400_000;
const MOST_READS_WAITING = 32;
/** All but `reset`, which throws away what was learned and is no operator's business. */
const OPERATORS_ACTIONS: readonly unknown[] = [
  'acknowledge',
  'shelve',
  'unshelve',
  'accept',
  'lab',
];

/** History is read for one request at a time, so that many screens take no more memory than one. */
class ReadingQueue {
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  async run({ socket }: Request, read: (pacer: Pacer) => Promise<object>): Promise<Reply> {
    if (this.#waiting >= MOST_READS_WAITING) return refusal(503, 'Too many trends are being read.');
    this.#waiting++;
    const pacer = new Pacer(() => socket.destroyed);
    const result = this.#last.then(() => pacer.pause()).then(() => read(pacer));
    this.#last = result.catch(() => {}).then(() => this.#waiting--);
    return json(await result);
  }
}

function actionOf(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString()).action;
  } catch {
    return undefined;
  }
}

function command(plant: PlantView, { query, body }: Request): Reply {
  if (!OPERATORS_ACTIONS.includes(actionOf(body)))
    return refusal(400, `Send JSON with an action of ${OPERATORS_ACTIONS.join(', ')}.`);
  const refused = plant.takeCommand(query.get('to') ?? '', body);
  return refused === undefined ? json({}) : refusal(422, refused);
}

/** The paths under /api/. They are the page's own, and change with it. */
export function pageApi(look: () => PlantView): Handler {
  const queue = new ReadingQueue();
  return (request) => {
    const { route, query } = request;
    const plant = look();
    const live = (view: object): Reply => json({ heading: headingOf(plant), view });
    if (route === 'POST /api/command') return command(plant, request);
    if (route === 'GET /api/overview') return live(overviewOf(plant));
    if (route === 'GET /api/system') return live(systemViewOf(plant, query.get('search') ?? ''));
    const viewed = plant.assets.find(({ pipeline }) => pipeline.asset.name === query.get('asset'));
    if (!viewed) return refusal(404, 'There is no such asset.');
    const { pipeline, models } = viewed;
    const toMs = plant.nowMs;
    if (route === 'GET /api/asset') return live(assetViewOf(plant, viewed));
    if (route === 'GET /api/trend') {
      const spanMs = parseDurationMs(query.get('span') ?? '');
      if (!spanMs || spanMs > LONGEST_TREND_MS) return refusal(400, 'Give a span of at most 31d.');
      return queue.run(request, (pacer) =>
        trendOf(viewed, { plant, models, pacer, fromMs: toMs - spanMs, toMs }),
      );
    }
    const monitor = pipeline.asset.monitors.findIndex(({ name }) => name === query.get('monitor'));
    if (route !== 'GET /api/clusters' || monitor < 0) return refusal(404, 'There is no such view.');
    return queue.run(request, (pacer) =>
      clustersOf(pipeline, monitor, { plant, models, pacer, toMs }),
    );
  };
}
