import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  CertificatePurpose,
  createSelfSignedCertificate,
  generatePrivateKey,
  privateKeyToPEM,
} from 'node-opcua-crypto';

const privateKey = await generatePrivateKey(2048);

/** Writes a self-signed certificate and its key, and returns their paths. */
export async function writeCertificate(folder, name, options = {}) {
  const { cert } = await createSelfSignedCertificate({
    privateKey,
    subject: `CN=${name}`,
    applicationUri: 'urn:trimtab:simulator',
    notBefore: new Date('2020-01-01'),
    notAfter: new Date('2049-01-01'),
    purpose: CertificatePurpose.ForApplication,
    ...options,
  });
  const paths = {
    certificateFile: join(folder, `${name}.pem`),
    privateKeyFile: join(folder, `${name}.key`),
  };
  writeFileSync(paths.certificateFile, cert);
  writeFileSync(paths.privateKeyFile, (await privateKeyToPEM(privateKey)).privPem);
  return paths;
}
