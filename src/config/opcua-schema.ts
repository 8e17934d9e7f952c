import { z } from 'zod';
import { durationMs, tagName } from './scalars.js';

const URL_HELP = 'must be an OPC UA address such as opc.tcp://10.0.0.5:4840';
const ADDRESS_HELP =
  'must be a node id such as "nsu=urn:dcs;s=Boiler.O2" or "ns=2;i=1001"; trimtab browse lists them';
const NUMBER_HELP = 'must be a number';
const INDEX_HELP = 'must be a whole number, from 0 up';
const DEFAULT_PORT = '4840';
export const MAX_OPCUA_TAGS = 100_000;
const SECURITY_CHOICES = [
  'none',
  'Basic256Sha256',
  'Aes128_Sha256_RsaOaep',
  'Aes256_Sha256_RsaPss',
] as const;

/** A node id whose namespace may still have to be looked up on the server. */
export interface NodeAddress {
  /** A URI, or an index. */
  readonly namespace: string | number;
  /** With its kind in front: `i=`, `s=`, `g=` or `b=`. */
  readonly identifier: string;
}

const NODE_ID =
  /^(?:ns=(\d{1,5});|nsu=([^;]+);)?(i=\d{1,10}|s=.+|g=[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}|b=[A-Za-z\d+/]+={0,2})$/s;

export function parseNodeAddress(address: string): NodeAddress | undefined {
  const match = NODE_ID.exec(address);
  if (!match) return undefined;
  const [, index = '0', uri, identifier] = match;
  if (Number(index) > 0xffff) return undefined;
  if (identifier.startsWith('i=') && Number(identifier.slice(2)) > 0xffff_ffff) return undefined;
  // The text form of a node id escapes the two characters that would make it ambiguous.
  return { namespace: uri?.replace(/%3B|%25/gi, decodeURIComponent) ?? Number(index), identifier };
}

/** YAML reads a password such as 1234 as a number and loses its spelling, so that is refused. */
const exactText = z.string('must be text: put it in quotes').min(1, 'must not be empty');
const note = z.union([z.string(), z.number().transform(String)], 'must be text');
/** Cells of a tag list are text. */
const numberOrCell = z
  .union([z.number(), z.string().trim()], NUMBER_HELP)
  .meta({ title: 'number' })
  .transform((written) => (written === '' ? undefined : Number(written)))
  .pipe(z.number(NUMBER_HELP).optional());

export const opcuaTagSchema = z.strictObject({
  address: z
    .string(ADDRESS_HELP)
    .max(4096, 'must be at most 4096 characters')
    .refine((address) => parseNodeAddress(address) !== undefined, ADDRESS_HELP)
    .describe(
      'The node id. `nsu=URI;s=Name` survives a change of namespace indexes; `ns=2;s=Name` does not.',
    ),
  index: numberOrCell
    .pipe(z.int(INDEX_HELP).min(0, INDEX_HELP).max(0xffff_ffff, INDEX_HELP).optional())
    .optional()
    .describe('Which element of an array to read, counted from 0.'),
  scale: numberOrCell
    .refine((scale) => scale !== 0, 'must not be zero')
    .optional()
    .describe('Multiplies a number that is read.'),
  offset: numberOrCell.optional().describe('Added after `scale`.'),
  unit: note.optional().describe('A note of the engineering unit.'),
  description: note.optional().describe('What the tag measures, for people.'),
  type: note
    .optional()
    .describe('A note of the data type, as `browse` writes it. The server decides the type.'),
});

export const opcuaUrlSchema = z.string(URL_HELP).transform((written, context): string => {
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (url?.protocol !== 'opc.tcp:' || url.hostname === '' || url.port === '0') {
    context.addIssue(URL_HELP);
    return z.NEVER;
  }
  if (url.username || url.password) {
    context.addIssue('must not hold a log-in: use the keys username and password');
    return z.NEVER;
  }
  url.port ||= DEFAULT_PORT;
  return url.href;
});

const writtenSource = z.strictObject({
  url: opcuaUrlSchema.describe(
    'The server, as `opc.tcp://host:port/path`. No other address is ever dialled.',
  ),
  security: z
    .enum(SECURITY_CHOICES, `must be one of ${SECURITY_CHOICES.join(', ')}, or left out`)
    .optional()
    .describe(
      'A security policy, or `none`. All but `none` need a server accepted with `trimtab trust`. Left out: the strongest on offer.',
    ),
  ignoreCertificateFaults: z
    .array(z.enum(['dates', 'uri'], 'must be dates or uri'), 'must be a list such as [dates]')
    .optional()
    .describe(
      'Faults to overlook in a trusted server certificate that cannot be renewed: `dates`, `uri`.',
    ),
  username: exactText.optional().describe('The user to log in as. Left out: anonymous.'),
  password: exactText.optional().describe("The user's password, best read from the environment."),
  userCertificate: exactText
    .optional()
    .describe('A PEM or DER certificate file to log in with, instead of a user name.'),
  userKey: exactText.optional().describe('The PEM private key file of `userCertificate`.'),
  mode: z
    .enum(['poll', 'subscribe'], 'must be poll or subscribe')
    .default('poll')
    .describe('`poll` reads every tag at each scan. `subscribe` has the server send changes.'),
  every: durationMs.prefault('1s').describe('The time between scans.'),
  timeout: durationMs
    .refine((ms) => ms <= 3_600_000, 'must be at most 1h')
    .prefault('5s')
    .describe('The longest that a scan waits for the server.'),
  maxNodesPerRequest: z
    .int('must be a whole number')
    .min(1, 'must be at least 1')
    .optional()
    .describe(
      'For a server that fails on large requests without saying why. Left out: found from the server.',
    ),
  tags: z
    .record(
      tagName,
      opcuaTagSchema,
      'must be a mapping from names to tags, or the path of a tag list',
    )
    .refine(
      (tags) => Object.keys(tags).length <= MAX_OPCUA_TAGS,
      `must hold at most ${MAX_OPCUA_TAGS} tags`,
    )
    .optional()
    .describe(
      'The tags by name, or the path of a tag list. May be left out until `browse` has written one.',
    ),
});

function checkLogIn(source: z.output<typeof writtenSource>, context: z.RefinementCtx): void {
  const pairs = [
    ['username', 'password'],
    ['password', 'username'],
    ['userCertificate', 'userKey'],
    ['userKey', 'userCertificate'],
  ] as const;
  for (const [key, partner] of pairs) {
    if (source[key] !== undefined && source[partner] === undefined) {
      context.addIssue({ code: 'custom', path: [key], message: `needs ${partner} beside it` });
    }
  }
  if (source.username !== undefined && source.userCertificate !== undefined) {
    const message = 'cannot be used with username: choose one way to log in';
    context.addIssue({ code: 'custom', path: ['userCertificate'], message });
  }
}

export const opcuaSourceSchema = writtenSource
  .superRefine(checkLogIn)
  .transform(({ every, timeout, tags, ...rest }) => ({
    protocol: 'opcua' as const,
    ...rest,
    everyMs: every,
    timeoutMs: timeout,
    tags: Array.from(
      Object.entries(tags ?? {}),
      ([name, tag]): OpcuaTag => ({
        name,
        ...tag,
        node: parseNodeAddress(tag.address) as NodeAddress,
      }),
    ) as readonly OpcuaTag[],
  }));

export interface OpcuaTag extends Readonly<z.output<typeof opcuaTagSchema>> {
  readonly name: string;
  readonly node: NodeAddress;
}

export type OpcuaSourceConfig = z.output<typeof opcuaSourceSchema>;
