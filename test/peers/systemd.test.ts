import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { testWorkspace } from '../config/written-config.js';
import { until } from '../gateway/delivery/rig.js';

// Like systemd, and unlike socat, it lets go of the descriptor on which systemd-notify waits.
const LISTENER = `import socket, sys
listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
listener.bind(sys.argv[1])
while True: print(listener.recv(4096).decode())`;

const analyze = (...words) =>
  spawnSync('systemd-analyze', [...words, 'systemd/trimtab.service'], { encoding: 'utf8' });

describe('the systemd unit', () => {
  it('is valid', () => {
    expect(analyze('verify')).toMatchObject({ status: 0, stderr: '' });
  });

  it('has an exposure of 2.5 or lower', () => {
    const [, score] = /exposure level .*: ([\d.]+)/.exec(
      analyze('security', '--offline=true').stdout,
    );
    expect(Number(score)).toBeLessThanOrEqual(2.5);
  });

  it('hears of readiness, reloads and the stop, and is pinged, with no broker up', async () => {
    const workspace = testWorkspace({
      gateway: 'g',
      web: false,
      mqtt: { url: 'mqtt://127.0.0.1:1' },
    });
    const socket = join(workspace.folder, 'notify');
    const listener = spawn(process.env.TRIMTAB_PYTHON ?? 'python3', ['-uc', LISTENER, socket]);
    onTestFinished(() => void listener.kill());
    let heard = '';
    listener.stdout.on('data', (bytes) => {
      heard += bytes;
    });
    await until(() => existsSync(socket));
    vi.stubEnv('NOTIFY_SOCKET', socket).stubEnv('WATCHDOG_USEC', '600000');
    const { child, ended } = workspace.start(['run']);
    vi.unstubAllEnvs();
    const states = () => heard.match(/READY|RELOADING|STOPPING/g) ?? [];

    await until(() => heard.includes('WATCHDOG=1'));
    child.kill('SIGHUP');
    await until(() => states().length === 3);
    child.kill('SIGTERM');
    expect((await ended).code).toBe(0);
    expect(states()).toEqual(['READY', 'RELOADING', 'READY', 'STOPPING']);
  });
});
