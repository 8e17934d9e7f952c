// The peer: Node-RED without its editor, running the fastest flow that we know for the job.
// It keeps no buffer on disk.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Device } from './noisy-device.js';
import type { StartGateway } from './throughput.js';

/** Later versions of the Modbus node do not install from npm alone. */
const PACKAGES = [
  'node-red@4.1.18',
  'node-red-contrib-modbus@5.23.3',
  'node-red-contrib-opcua@0.2.354',
];
const HOME = join(
  process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'),
  'trimtab-bench/node-red',
);
/** One of its connections makes only about 500 requests a second. */
const CONNECTIONS = 8;
const FLOATS_PER_READ = 62;

type FlowNode = Record<string, unknown>;

export function installNodeRed(): void {
  const stamp = join(HOME, PACKAGES.join('+'));
  if (existsSync(stamp)) return;
  console.error(`Installing Node-RED in ${HOME}`);
  mkdirSync(HOME, { recursive: true });
  const options = ['--prefix', HOME, '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...options, ...PACKAGES], { stdio: ['ignore', 2, 2] });
  writeFileSync(stamp, '');
}

export const startNodeRed: StartGateway = ({ workspace, device, broker, everyMs, topic }) => {
  const packageOf = (protocol: string): string => `node-red-contrib-${protocol}`;
  const settings = {
    flowFile: 'flows.json',
    credentialSecret: false,
    httpAdminRoot: false,
    httpNodeRoot: false,
    uiHost: '127.0.0.1',
    uiPort: 0,
    telemetry: { enabled: false, updateNotification: false },
    externalModules: { autoInstall: false, palette: { allowInstall: false } },
    nodesDir: join(HOME, 'node_modules', packageOf(device.protocol)),
    nodesExcludes: [packageOf(device.protocol === 'modbus' ? 'opcua' : 'modbus')],
  };
  const flow = [
    { id: 'flow', type: 'tab' },
    {
      id: 'mosquitto',
      type: 'mqtt-broker',
      broker: '127.0.0.1',
      port: broker.port,
      protocolVersion: 4,
      autoConnect: true,
      cleansession: true,
      keepalive: 60,
    },
    placed('timer', 'inject', [['poll']], { repeat: `${everyMs / 1000}`, props: [] }),
    placed('publish', 'mqtt out', [], { broker: 'mosquitto', topic, qos: '1', retain: 'false' }),
    ...(device.protocol === 'modbus' ? modbusFlow(device) : opcuaFlow(device)),
  ];
  workspace.write('flows.json', JSON.stringify(flow));
  const settingsPath = workspace.write('settings.js', `module.exports=${JSON.stringify(settings)}`);
  const main = join(HOME, 'node_modules/node-red/red.js');
  return spawn(
    process.execPath,
    [main, '--userDir', workspace.folder, '--settings', settingsPath],
    {
      // Its OPC UA client keeps certificates under the home folder.
      env: { ...process.env, HOME: workspace.folder },
      stdio: ['ignore', 'ignore', 'inherit'],
    },
  );
};

function placed(id: string, type: string, wires: string[][], settings: FlowNode): FlowNode {
  return { id, type, z: 'flow', x: 0, y: 0, wires, ...settings };
}

function functionNode(id: string, wires: string[][], device: Device, body: string): FlowNode {
  // Each use of a global crosses the sandbox's boundary, so the bodies keep them out of loops.
  return placed(id, 'function', wires, {
    outputs: wires.length,
    initialize: `context.set('state', { names: ${JSON.stringify(device.tagNames)}, ticks: 0 });`,
    func: `const state = context.get('state'), { names } = state;\n${body}`,
  });
}

/** Reads are merged by hand. Each connection asks for its next block as a reply comes in. */
function modbusFlow(device: Device): FlowNode[] {
  const lanes = Array.from({ length: CONNECTIONS }, (_, lane) => lane);
  const poll = `
    const sends = [], blocks = ${Math.ceil(device.tagNames.length / FLOATS_PER_READ)};
    function request(block) {
      const first = block * ${FLOATS_PER_READ}, left = names.length - first;
      if (left <= 0) return;
      const quantity = 2 * (left < ${FLOATS_PER_READ} ? left : ${FLOATS_PER_READ});
      sends[1 + (block % ${CONNECTIONS})] =
        { topic: '' + block, payload: { unitid: 1, fc: 3, address: 2 * first, quantity } };
    }
    if (!msg.responseBuffer) {
      // A scan that was begun before the connections were up never ends.
      if (state.awaited > 0 && Date.now() < state.startedMs + 3000) return null;
      Object.assign(state, { awaited: blocks, startedMs: Date.now(), values: {} });
      for (let block = 0; block < ${CONNECTIONS}; block++) request(block);
      return sends;
    }
    const block = +msg.topic, { buffer } = msg.responseBuffer, { values } = state;
    for (let at = 0, end = buffer.length, tag = block * ${FLOATS_PER_READ}; at < end; at += 4) {
      values[names[tag++]] = buffer.readFloatBE(at);
    }
    request(block + ${CONNECTIONS});
    if (--state.awaited === 0) sends[0] = { payload: JSON.stringify({ time: Date.now(), values }) };
    return sends;`;
  return [
    functionNode('poll', [['publish'], ...lanes.map((lane) => [`read${lane}`])], device, poll),
    ...lanes.flatMap((lane) => [
      placed(`read${lane}`, 'modbus-flex-getter', [['poll'], []], { server: `link${lane}` }),
      {
        id: `link${lane}`,
        type: 'modbus-client',
        clienttype: 'tcp',
        tcpType: 'DEFAULT',
        tcpHost: '127.0.0.1',
        tcpPort: device.port,
        unit_id: 1,
        bufferCommands: false,
        parallelUnitIdsAllowed: true,
        commandDelay: 1,
        clientTimeout: 1000,
        reconnectOnTimeout: true,
      },
    ]),
  ];
}

/** The nodes are named to the client once, when it has had time to connect, and read in one call. */
function opcuaFlow(device: Device): FlowNode[] {
  const poll = `
    if (++state.ticks > 10) return { topic: 'readmultiple', payload: 'ALL' };
    return state.ticks === 10 ? [names.map((name) => ({ topic: 'ns=1;s=' + name }))] : null;`;
  const collect = `
    const values = {};
    msg.payload.forEach((result, tag) => { values[names[tag]] = result.value.value; });
    return { payload: JSON.stringify({ time: Date.now(), values }) };`;
  return [
    {
      id: 'dcs',
      type: 'OpcUa-Endpoint',
      endpoint: device.url,
      secmode: 'None',
      secpol: 'None',
      none: true,
    },
    functionNode('poll', [['read']], device, poll),
    placed('read', 'OpcUa-Client', [['collect'], [], []], {
      name: 'read',
      endpoint: 'dcs',
      action: 'readmultiple',
      certificate: 'n',
      time: 1,
      timeUnit: 's',
    }),
    functionNode('collect', [['publish']], device, collect),
  ];
}
