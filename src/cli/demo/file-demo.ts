import type { AssetDefinition } from '../../asset/definition.js';
import type { Frame } from '../../asset/frame.js';
import { durationText } from '../../asset/time-text.js';
import type { SourceConfig } from '../../config/config-schema.js';
import { loadConfig } from '../../config/load-config.js';
import { modbusSourceSchema } from '../../config/modbus-schema.js';
import { opcuaSourceSchema } from '../../config/opcua-schema.js';
import type { AssetFrame } from '../../gateway/files/file-frames.js';
import { loadFittingModels } from '../../gateway/stored-models.js';
import { FileScenario } from '../../simulator/file-scenario.js';
import { ModelStore } from '../../store/models.js';
import { UserError } from '../../user-error.js';
import { type ReplayInputOptions, readReplayInput } from '../replay-input.js';
import type { Demo } from './demo-plan.js';

const FLOAT64_REGISTERS = 4;

export interface FileDemoOptions extends ReplayInputOptions {
  readonly config: string;
  readonly file: readonly string[];
}

/** Reads the files, and copies their asset's models into `dataFolder`. */
export async function prepareFileDemo(options: FileDemoOptions, dataFolder: string): Promise<Demo> {
  const config = await loadConfig(options.config);
  const { assets, batches, textSlots } = await readReplayInput(options.file, config, options);
  const [asset, other] = assets.filter((each) => each !== undefined);
  if (other)
    throw new UserError(`The files feed ${asset.name} and ${other.name}. Choose one with --asset.`);
  const columns = new Set(asset.inputs.map(({ from }) => from));
  if (
    columns.size < asset.inputs.length ||
    asset.inputs.some(({ aggregate }) => aggregate === 'std')
  ) {
    throw new UserError(
      `${config.path}: ${asset.name} uses std, or reads a column twice, and the demo serves only one ` +
        'reading of each column in a frame. Use `trimtab replay`.',
    );
  }
  const [real, scratch] = [ModelStore.read(config.dataFolder), ModelStore.open(dataFolder)];
  const { versions, refusals } = loadFittingModels(real, asset, { use: 'newest' });
  for (const refusal of refusals) console.error(refusal);
  scratch.add([...versions.values()].map((version) => ({ ...version, body: real.body(version) })));
  real.close();
  scratch.close();
  // A file's results are served at their sampling times.
  const inputs = asset.inputs.map((input) => ({ ...input, delayMs: 0 }));
  const index = assets.indexOf(asset);
  return {
    config: {
      ...config,
      assets: [{ ...asset, inputs }],
      sources: sourcesFor(asset, textSlots[index]),
    },
    scenario: new FileScenario(asset, framesOf(batches, index)),
  };
}

function* framesOf(batches: Iterable<readonly AssetFrame[]>, index: number): Generator<Frame> {
  for (const batch of batches)
    for (const { asset, frame } of batch) if (asset === index) yield frame;
}

/** Numbers alternate between the two protocols. Text goes over OPC UA, where it has no fixed length. */
function sourcesFor(
  asset: AssetDefinition,
  textSlots: readonly number[],
): Map<string, SourceConfig> {
  const registers: [string, object][] = [];
  const nodes: [string, object][] = [];
  for (const [slot, { from }] of asset.inputs.entries()) {
    if (slot % 2 === 0 && !textSlots.includes(slot)) {
      registers.push([
        from,
        { address: 400_001 + FLOAT64_REGISTERS * registers.length, type: 'float64' },
      ]);
    } else {
      nodes.push([from, { address: `nsu=urn:trimtab:demo;s=tag${slot}` }]);
    }
  }
  const timing = { every: durationText(asset.sampleMs), timeout: '5s' };
  const sources = new Map<string, SourceConfig>();
  if (registers.length > 0) {
    const tags = Object.fromEntries(registers);
    sources.set(
      'plc',
      modbusSourceSchema.parse({ url: 'modbus-tcp://127.0.0.1', ...timing, tags }),
    );
  }
  if (nodes.length > 0) {
    const tags = Object.fromEntries(nodes);
    sources.set(
      'dcs',
      opcuaSourceSchema.parse({ url: 'opc.tcp://127.0.0.1', security: 'none', ...timing, tags }),
    );
  }
  return sources;
}
