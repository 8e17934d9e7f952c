import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { inWorkspace, Workspace } from '../../scripts/support/trimtab.js';
import { loadConfig } from '../../src/config/load-config.js';

/** A scratch folder that goes, with its processes, when the test ends. */
export function testWorkspace(config?) {
  const workspace = new Workspace(config);
  onTestFinished(() => workspace.remove());
  return workspace;
}

export function loadWritten(config, environment = {}, files = {}) {
  return inWorkspace(config, (workspace) => {
    for (const [name, content] of Object.entries(files)) workspace.write(name, content);
    return loadConfig(join(workspace.folder, 'trimtab.yaml'), environment);
  });
}

export async function assetFrom(keys) {
  return (await loadWritten({ gateway: 'g', assets: { unit: keys } })).assets[0];
}
