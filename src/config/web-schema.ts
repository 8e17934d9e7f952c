import { isIP } from 'node:net';
import { z } from 'zod';
import type { ListenAddress } from './scalars.js';

const LISTEN_HELP =
  'must be an IP address and a port, such as 127.0.0.1:8080, or 0.0.0.0:8080 for other machines';
const SHORTEST_PASSWORD = 10;

const listenAddress = z
  .union([z.string(), z.int()], LISTEN_HELP)
  .transform((written, context): ListenAddress => {
    const [, inBrackets, plain, port] =
      /^(?:(?:\[(.+)\]|([^:]+)):)?(\d{1,5})$/.exec(String(written)) ?? [];
    const host = inBrackets ?? plain ?? '127.0.0.1';
    if (Number(port) <= 65_535 && (host === 'localhost' || isIP(host)))
      return { host, port: Number(port) };
    context.addIssue(LISTEN_HELP);
    return z.NEVER;
  });

export const isLoopback = ({ host }: ListenAddress): boolean =>
  /^(127\.|localhost$|::1$)/.test(host);

const pemFile = z.string().min(1, 'must be the path of a PEM file');

const serverSchema = z
  .strictObject({
    listen: listenAddress
      .prefault('127.0.0.1:8080')
      .describe('Address and port. Any but loopback needs a `password`.'),
    password: z
      .string('must be text: put it in quotes')
      .min(SHORTEST_PASSWORD, `must have at least ${SHORTEST_PASSWORD} characters`)
      .max(1000, 'must have at most 1000 characters')
      .optional()
      .describe(
        `Asked for by the page, /metrics and /status. At least ${SHORTEST_PASSWORD} characters.`,
      ),
    hosts: z
      .array(
        z
          .string()
          .regex(/^[\w.-]+$/, 'must be a host name alone, such as gateway-7.plant.example')
          .toLowerCase(),
      )
      .default([])
      .describe(
        'Names that browsers or a proxy use for the gateway, besides its addresses and its host name. Needs a `password`.',
      ),
    tls: z
      .strictObject({
        cert: pemFile.describe("PEM file of the page's certificate, and any chain."),
        key: pemFile.describe("PEM file of that certificate's private key."),
      })
      .optional()
      .describe('Serves HTTPS in place of HTTP.'),
  })
  .refine(({ listen, hosts, password }) => password || (isLoopback(listen) && hosts.length === 0), {
    path: ['password'],
    message:
      'is required when other machines can reach the page, through `listen` or `hosts`. ' +
      // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the configuration's own syntax
      'Write `password: ${WEB_PASSWORD}`, and set that in the environment',
  });

export const webSchema = z
  .union([z.literal(false), serverSchema])
  .prefault({})
  .describe("Serves the operator's page, /healthz, /metrics and /status; `false` turns it off.");

export type WebSettings = z.output<typeof serverSchema>;
