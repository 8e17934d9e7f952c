// These parts are imported by path, since the package's entry point loads serialport for everyone.

declare module 'modbus-serial/ports/tcpport.js' {
  import { EventEmitter } from 'node:events';
  import type { Duplex } from 'node:stream';

  /** Carries RTU frames, CRC included, over Modbus TCP, and emits each reply as `data`. */
  export default class TcpPort extends EventEmitter {
    constructor(options: { socket: Duplex });
    /** The id that the next `write` will use. */
    _transactionIdWrite: number;
    /** The id of the reply that is being emitted. */
    readonly _transactionIdRead: number;
    write(frame: Buffer): void;
  }
}

declare module 'modbus-serial/utils/crc16.js' {
  export default function crc16(bytes: Buffer): number;
}

declare module 'modbus-serial/utils/lrc.js' {
  export default function lrc(bytes: Buffer): number;
}
