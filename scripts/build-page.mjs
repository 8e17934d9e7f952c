// Bundles the operator's page with its libraries, so that a browser loads nothing from elsewhere.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const licences = ['preact', 'uplot'].map(
  (name) => `${name}\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`,
);

await build({
  absWorkingDir: `${process.cwd()}/src/web/browser`,
  entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg'],
  outdir: '../../../dist/web/browser',
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  charset: 'utf8',
  target: ['chrome110', 'firefox115', 'safari16.4'],
  footer: { js: `/*\n${licences.join('\n')}*/` },
  logLevel: 'warning',
});
