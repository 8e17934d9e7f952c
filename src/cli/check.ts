import { setTimeout as sleep } from 'node:timers/promises';
import type { AssetDefinition } from '../asset/definition.js';
import { durationText } from '../asset/time-text.js';
import type { SourceConfig } from '../config/config-schema.js';
import { checkLiveInputs, unknownTagText } from '../config/live-inputs.js';
import { type Config, loadConfig } from '../config/load-config.js';
import { readWebCertificate } from '../gateway/web-secrets.js';
import { UserError } from '../user-error.js';
import { diskForecast } from './disk-forecast.js';

const BAD_TAGS_SHOWN = 20;
const CONNECT_PATIENCE_MS = 3000;
const RETRY_PAUSE_MS = 500;

export async function checkCommand(options: { config: string; connect?: boolean }): Promise<void> {
  const config = await loadConfig(options.config);
  const fileOnly = checkLiveInputs(config);
  await readWebCertificate(config);
  // With sources that feed no asset at all, a slip in the names is likelier than a plan.
  const unfed = fileOnly.length === config.assets.length && config.sources.size > 0 ? fileOnly : [];
  for (const asset of unfed) {
    const input = asset.inputs.find(({ lab }) => !lab);
    if (input) throw new UserError(unknownTagText(asset, input));
  }
  for (const [name, { protocol, tags, everyMs }] of config.sources) {
    console.log(`Source ${name}: ${tags.length} ${protocol} tags every ${durationText(everyMs)}`);
  }
  for (const asset of config.assets) console.log(assetLine(asset, fileOnly.includes(asset)));
  const live = config.assets.filter((asset) => !fileOnly.includes(asset));
  console.log([...diskForecast(config, live), `${config.path} is valid.`].join('\n'));
  if (options.connect) await tryConnections(config);
}

function assetLine(asset: AssetDefinition, isFileOnly: boolean): string {
  const analytics = [
    ...(asset.steady && asset.steady.tags.length > 0 ? ['steady state'] : []),
    ...(asset.benchmark ? [`benchmark for ${asset.benchmark.objective}`] : []),
    ...asset.monitors.map(({ name }) => `monitor ${name}`),
    ...asset.estimators.map(({ name, settings }) => `estimate ${name} of ${settings.target}`),
  ];
  const origin = asset.inputs.every(({ lab }) => lab) ? 'files and entered results' : 'files';
  const columns = asset.inputs.map(({ from }) => from).join(', ');
  return [
    `Asset ${asset.name}: ${asset.tagOrder.length} tags every ${durationText(asset.sampleMs)}`,
    ...analytics,
    ...(isFileOnly ? [`from ${origin} only, with the columns ${columns}`] : []),
  ].join('; ');
}

async function tryConnections(config: Config): Promise<void> {
  const { checkBroker } = await import('../gateway/delivery/delivery.js');
  const faults: string[] = [];
  for (const [name, source] of config.sources)
    faults.push(...(await trySource(name, source, config)));
  const brokerFault = await checkBroker(config);
  if (brokerFault) faults.push(`Broker: ${brokerFault}`);
  else console.log(config.mqtt.url ? 'Broker: connected' : 'Broker: embedded');
  if (faults.length > 0) throw new UserError(faults.join('\n'));
}

async function trySource(name: string, settings: SourceConfig, config: Config): Promise<string[]> {
  const { openSource } = await import('../gateway/open-source.js');
  const { createLog } = await import('../gateway/log.js');
  const source = await openSource(name, settings, config, createLog('warn'));
  let scan = await source.scan();
  // A short time-out can end the first scan while a secure session is still being opened.
  for (
    const untilMs = performance.now() + CONNECT_PATIENCE_MS;
    scan.fault && performance.now() < untilMs;
  ) {
    await sleep(RETRY_PAUSE_MS);
    scan = await source.scan();
  }
  const { fault, quality, values } = scan;
  await source.close();
  if (fault) return [`Source ${name}: ${fault}`];
  console.log(
    `Source ${name}: connected; ${values.length - quality.size} of ${values.length} tags are good`,
  );
  const bad = [...quality].map(
    ([index, why]) => `Source ${name}: ${source.tagNames[index]} is bad: ${why}`,
  );
  return bad.slice(0, BAD_TAGS_SHOWN);
}
