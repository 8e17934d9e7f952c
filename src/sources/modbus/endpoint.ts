export interface TcpEndpoint {
  readonly framing: 'tcp' | 'rtu' | 'ascii';
  readonly host: string;
  readonly port: number;
}

export interface SerialEndpoint {
  readonly framing: 'rtu' | 'ascii';
  readonly path: string;
  readonly baudRate: number;
  readonly parity: 'none' | 'even' | 'odd';
  readonly dataBits: 7 | 8;
  readonly stopBits: 1 | 2;
}

export type Endpoint = TcpEndpoint | SerialEndpoint;

/** Names the wire, for messages and for finding the sources that share it. */
export function endpointName(endpoint: Endpoint): string {
  if ('path' in endpoint) return endpoint.path;
  return `${endpoint.host.includes(':') ? `[${endpoint.host}]` : endpoint.host}:${endpoint.port}`;
}
