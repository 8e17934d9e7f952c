import { type EndpointDescription, MessageSecurityMode, UserTokenType } from 'node-opcua-client';
import type { OpcuaSourceConfig } from '../../config/opcua-schema.js';
import { OpcuaFault, printable } from './fault.js';

/** Strongest first. Basic128Rsa15 and Basic256 are deprecated, and never used. */
const POLICIES = ['Aes256_Sha256_RsaPss', 'Aes128_Sha256_RsaOaep', 'Basic256Sha256'];
const MODES = [MessageSecurityMode.SignAndEncrypt, MessageSecurityMode.Sign];
const LOG_INS = new Map([
  [UserTokenType.Anonymous, 'anonymous'],
  [UserTokenType.UserName, 'username and password'],
  [UserTokenType.Certificate, 'userCertificate and userKey'],
]);

function policyName(uri: string | null): string {
  return printable(uri?.split('#').at(-1));
}

export function securityText({ securityMode, securityPolicyUri }: EndpointDescription): string {
  if (securityMode === MessageSecurityMode.None) return 'none';
  const signedOnly = securityMode === MessageSecurityMode.Sign ? ' (signed, not encrypted)' : '';
  return `${policyName(securityPolicyUri)}${signedOnly}`;
}

/** The strongest endpoint that `security` allows. Any encryption beats signing alone. */
export function chooseEndpoint(
  endpoints: readonly EndpointDescription[],
  { url, security }: OpcuaSourceConfig,
): EndpointDescription {
  const modes = security === 'none' ? [MessageSecurityMode.None] : MODES;
  const policies = security === 'none' ? ['None'] : security ? [security] : POLICIES;
  for (const mode of modes) {
    for (const policy of policies) {
      const chosen = endpoints.find(
        ({ securityMode, securityPolicyUri }) =>
          securityMode === mode && policyName(securityPolicyUri) === policy,
      );
      if (chosen) return chosen;
    }
  }
  const offered = [...new Set(endpoints.map(securityText))].join(', ') || 'nothing';
  throw new OpcuaFault(
    security
      ? `${url} does not offer security ${security}; it offers ${offered}. Change security, or leave it out`
      : `${url} offers no current security policy, only ${offered}. Enable Basic256Sha256 or ` +
          'better on the server, or set security: none to read it unprotected',
  );
}

/** Refuses a log-in that the endpoint does not take, or that would expose the password. */
export function checkLogIn(endpoint: EndpointDescription, type: UserTokenType, url: string): void {
  const tokens = endpoint.userIdentityTokens ?? [];
  const policies = tokens
    .filter((token) => token.tokenType === type)
    .map((token) => policyName(token.securityPolicyUri));
  if (policies.length === 0) {
    const taken = new Set(tokens.flatMap((token) => LOG_INS.get(token.tokenType) ?? []));
    throw new OpcuaFault(
      `${url} does not take this log-in (${LOG_INS.get(type)}); it takes: ${[...taken].join(', or ') || 'none that Trimtab has'}`,
    );
  }
  const inClear = policies.includes('None') && !policies.some((name) => POLICIES.includes(name));
  if (
    type === UserTokenType.UserName &&
    endpoint.securityMode === MessageSecurityMode.Sign &&
    inClear
  ) {
    throw new OpcuaFault(
      `${url} asks for the password unencrypted, so it was not sent. Enable SignAndEncrypt on the server`,
    );
  }
}
