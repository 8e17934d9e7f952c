const CREDENTIALS = 'Check mqtt.username and mqtt.password, and the rights that they have';

/** By the error code of Node, of OpenSSL or of MQTT. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/^ECONNREFUSED$/, 'Check that the broker is running, and the port in mqtt.url'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'Check the host name in mqtt.url'],
  [/^(ETIMEDOUT|EHOSTUNREACH|ENETUNREACH)$/, 'Check the address in mqtt.url, and any firewall'],
  [/^(4|5|134|135)$/, CREDENTIALS],
  [/^(2|133)$/, 'Set mqtt.clientId to one that the broker allows'],
  [/^(1|132)$/, 'Set mqtt.version to auto'],
  [/^142$/, 'Another client has the same id: give each gateway its own name'],
  [/^(154|155)$/, 'Trimtab needs a broker with retained messages and QoS 1'],
  [/ALTNAME_INVALID/, 'Set mqtt.tls.serverName to a name in the certificate'],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, "Check the gateway's clock, or renew the certificate"],
  [/SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/, "Set mqtt.tls.ca to the CA of the broker's certificate"],
  [/ALERT/, 'Set mqtt.tls.cert and mqtt.tls.key to a certificate that the broker trusts'],
  [/WRONG_VERSION_NUMBER/, 'That port does not speak TLS: check mqtt.url'],
  [
    /^(ECONNRESET|EPIPE)$/,
    'If this persists, check whether the port needs mqtt:// or mqtts://, or a client certificate',
  ],
];

export function codeOf(error: unknown): string {
  return String((error as { code?: unknown }).code);
}

export function codedError(message: string, code: string | number): Error {
  return Object.assign(new Error(message), { code });
}

/** The cause, and the remedy where one is known. */
export function faultText(error: unknown): string {
  // OpenSSL's `message` is a line of its own source; with several addresses, Node's is empty.
  const { message, reason, library } = error as Error & { reason?: string; library?: string };
  const cause = ((library && reason) || message || codeOf(error)).replace(/[.\s]+$/, '');
  const remedy = REMEDIES.find(([codes]) => codes.test(codeOf(error)))?.[1];
  return remedy ? `${cause}. ${remedy}.` : `${cause}.`;
}
