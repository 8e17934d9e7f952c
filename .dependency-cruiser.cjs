// The import rule of docs/architecture.md.
const ADAPTERS = 'sources|files|store|publish|web';
const within = (folders) => `^src/(${folders})/`;
const mayImportOnly = (folder, allowed) => ({
  name: `${folder}-is-pure`,
  severity: 'error',
  from: { path: within(folder) },
  to: { pathNot: [within(allowed), '^src/user-error\\.ts$', '^node_modules/(jsep|ml-matrix)/'] },
});

module.exports = {
  forbidden: [
    mayImportOnly('numerics', 'numerics'),
    mayImportOnly('analytics', 'numerics|analytics'),
    mayImportOnly('asset', 'numerics|analytics|asset'),
    {
      name: 'adapters-stand-alone',
      severity: 'error',
      from: { path: within(ADAPTERS) },
      to: { path: within(`${ADAPTERS}|gateway`), pathNot: '^src/$1/' },
    },
    {
      name: 'adapters-take-only-types-from-config',
      severity: 'error',
      from: { path: within(ADAPTERS) },
      to: { path: within('config'), dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'config-is-below-the-gateway',
      severity: 'error',
      from: { path: within('config') },
      to: { path: within('gateway') },
    },
    {
      name: 'nothing-imports-cli',
      severity: 'error',
      from: { pathNot: within('cli') },
      to: { path: within('cli') },
    },
    {
      name: 'only-cli-imports-simulator',
      severity: 'error',
      from: { pathNot: within('cli|simulator') },
      to: { path: within('simulator') },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'types', 'default'],
    },
  },
};
