import type { History } from '../store/history.js';
import type { DeliveryStatus } from './delivery/contract.js';
import type { AssetStatus } from './live/live-asset.js';
import type { SourceHealth } from './poller.js';

export interface PlantStatus {
  readonly sources: Record<string, SourceHealth>;
  readonly assets: Record<string, AssetStatus>;
  /** Commands that came too fast. */
  readonly ignoredCommands: number;
}

/** What the gateway adds to the `status` topic. */
export interface OwnStatus extends PlantStatus {
  readonly history: ReturnType<History['status']>;
  readonly clockIsSet: boolean;
}

export interface GatewayStatus extends OwnStatus, DeliveryStatus {
  readonly gateway: string;
}

/** All that needs an installer's attention, a line each. */
export function faultsIn({
  sources,
  broker,
  buffer,
  history,
  clockIsSet,
}: GatewayStatus): string[] {
  return [
    ...Object.entries(sources).flatMap(([name, { fault }]) =>
      fault ? `Source ${name}: ${fault}` : [],
    ),
    ...(broker.connected ? [] : [`Broker: ${broker.fault ?? 'connecting'}`]),
    ...broker.refused.map(({ topic, reason }) => `Broker refuses ${topic}: ${reason}`),
    ...(buffer.fault ? [`Buffer: ${buffer.fault}`] : []),
    ...(history.fault ? [`History: ${history.fault}`] : []),
    ...(clockIsSet ? [] : ["The gateway's clock has not been set, so its times are wrong"]),
  ];
}
