// The whole daemon, buffer on, moving changing OPC UA nodes to mosquitto, beside Node-RED.
// The nodes are doubles with all their digits, and neither side uses security.
import type { Figure } from '../figure.js';
import { installNodeRed, startNodeRed } from '../support/node-red.js';
import {
  type Load,
  loadName,
  measureUse,
  peerFigures,
  startTrimtab,
  useFigures,
} from '../support/throughput.js';

const LOAD: Load = {
  protocol: 'opcua',
  tags: 5000,
  everyMs: 1000,
  warmUpSeconds: 60,
  measuredSeconds: 30,
};

export default async function measure(): Promise<Figure[]> {
  installNodeRed();
  const [ours, peer] = await Promise.all([
    measureUse(startTrimtab, LOAD),
    measureUse(startNodeRed, LOAD),
  ]);
  return [
    ...useFigures(loadName(LOAD), ours, 150),
    ...peerFigures(loadName(LOAD), ours, peer, 3.5),
  ];
}
