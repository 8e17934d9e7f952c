import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Endpoint, SerialEndpoint, TcpEndpoint } from './endpoint.js';

export interface WireListener {
  onOpen(stream: Duplex): void;
  /** The chunk is valid only during the call. */
  onBytes(chunk: Buffer): void;
  /** The wire could not be opened, or has ended. May be called more than once. */
  onFault(fault: string): void;
}

/** Settles once the socket or the serial device is released. */
export type CloseWire = () => Promise<void>;

const READ_BUFFER_BYTES = 2048;
const KEEP_ALIVE_MS = 10_000;

const TCP_FAULTS: Record<string, string> = {
  ECONNREFUSED: 'connection refused. Check the port, and that Modbus is enabled on the device',
  ECONNRESET: 'the device reset the connection. It may allow only a few clients',
  EHOSTUNREACH: 'no route to the device. Check its address, power and cable',
  ENETUNREACH: "no route to the device's network. Check the gateway's network settings",
  ENOTFOUND: 'the host name is unknown. Check its spelling, or use the IP address',
};

const SERIAL_REMEDIES: [cause: RegExp, remedy: string][] = [
  [/no such file/i, 'Check that the adapter is plugged in; /dev/serial/by-id has lasting names'],
  [/permission denied/i, 'Add the user to the group that owns the device, usually dialout'],
  [/cannot lock|busy/i, 'Another program, perhaps a running Trimtab, has the port open'],
];

export function openWire(endpoint: Endpoint, listener: WireListener): CloseWire {
  return 'path' in endpoint ? openSerialLine(endpoint, listener) : openSocket(endpoint, listener);
}

function openSocket({ host, port }: TcpEndpoint, listener: WireListener): CloseWire {
  // Reading into one buffer spares an allocation and the stream machinery for every reply.
  const buffer = Buffer.allocUnsafeSlow(READ_BUFFER_BYTES);
  const callback = (length: number): boolean => {
    listener.onBytes(buffer.subarray(0, length));
    return true;
  };
  const socket = connect({
    host,
    port,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_MS,
    onread: { buffer, callback },
  });
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));
  socket.on('connect', () => listener.onOpen(socket));
  socket.on('end', () => {
    listener.onFault('the device closed the connection. It may allow only a few clients');
  });
  socket.on('error', (error: NodeJS.ErrnoException) => {
    listener.onFault(TCP_FAULTS[error.code ?? ''] ?? (error.message || `${error.code}`));
  });
  return () => {
    socket.destroy();
    return closed;
  };
}

function openSerialLine(endpoint: SerialEndpoint, listener: WireListener): CloseWire {
  const { path, baudRate, parity, dataBits, stopBits } = endpoint;
  const report = (error: Error): undefined => {
    const cause = error.message.replace(/^Error:? /, '').split('\n')[0];
    const remedy = SERIAL_REMEDIES.find(([pattern]) => pattern.test(cause))?.[1];
    listener.onFault(remedy ? `${cause}. ${remedy}` : cause);
  };
  const opened = import('serialport')
    .then(async ({ SerialPort }) => {
      const port = new SerialPort({ path, baudRate, parity, dataBits, stopBits, autoOpen: false });
      port.on('error', report);
      port.on('close', () => listener.onFault('the serial port closed. Check the adapter'));
      await new Promise<void>((resolve, reject) => {
        port.open((error) => (error ? reject(error) : resolve()));
      });
      port.on('data', (chunk: Buffer) => listener.onBytes(chunk));
      listener.onOpen(port);
      return port;
    })
    .catch(report);
  return async () => {
    const port = await opened;
    if (port?.isOpen) await new Promise((resolve) => port.close(resolve));
  };
}
