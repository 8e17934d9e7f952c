import { z } from 'zod';
import { loopbackAddress } from './scalars.js';

const LISTEN_HELP =
  'must be a loopback address and port such as 127.0.0.1:8080, since the server has no log-in. ' +
  'To serve other machines, put a proxy in front of it';

export const webSchema = z
  .union([
    z.literal(false),
    z.strictObject({
      listen: loopbackAddress(LISTEN_HELP).prefault('127.0.0.1:8080').describe('Address and port.'),
    }),
  ])
  .prefault({})
  .describe('Serves /healthz, /metrics and /status; `false` turns it off.');

export type WebConfig = z.output<typeof webSchema>;
