import { statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { AttemptLimit } from '../../src/web/attempt-limit.js';
import { serve } from '../../src/web/server.js';
import { testWorkspace } from '../config/written-config.js';
import { servedBoiler } from './served-boiler.js';

const PASSWORD = 'correct: 马 battery';
const basic = (password) => ({
  authorization: `Basic ${Buffer.from(`any:${password}`).toString('base64')}`,
});
const sessionOf = ({ headers }) => ({ cookie: headers['set-cookie'][0].split(';')[0] });
const statuses = (replies) => Promise.all(replies.map(async (reply) => (await reply).status));

describe('the configuration', () => {
  it.each([
    [{ listen: '0.0.0.0:8080' }, /web\.password: is required when other machines/],
    [{ listen: '[::]:8080' }, /web\.password: is required/],
    [{ hosts: ['gateway.example'] }, /web\.password: is required/],
    [{ password: 'hunter2' }, /web\.password: must have at least 10/],
    [{ listen: '127.example:80' }, /web\.listen: must be an IP address/],
    [{ tls: { cert: 'no.pem', key: 'no.key' } }, /web\.tls: needs a certificate.*no\.pem/],
  ])('refuses %j', async (web, problem) => {
    const { code, stderr } = await testWorkspace({ gateway: 'g', web }).attempt('check');
    expect([code, stderr]).toEqual([1, expect.stringMatching(problem)]);
    expect(stderr).not.toContain('hunter2');
  });
});

describe('on loopback', () => {
  it('the page is served under a policy that lets nothing else load', async () => {
    const { ask } = await servedBoiler();
    const { text, headers } = await ask('/');
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
    const files = [...text.matchAll(/(?:src|href)="(.+?)"/g)].map(([, path]) => ask(path));
    expect(await statuses(files)).toEqual([200, 200, 200]);
    expect((await ask('/package.json')).status).toBe(404);
  });

  it("what another site's page could send is refused", async () => {
    const { ask, command, events, servers } = await servedBoiler();
    const post = (origin) =>
      ask('/api/command?to=assets/boiler', { body: '{"action":"lab"}', headers: { origin } });
    const refused = [
      ask('/status', { headers: { host: 'other.example' } }),
      ask('/', { headers: { host: '127.0.0.1.other.example' } }),
      ask('/api/overview', { headers: { origin: 'http://other.example' } }),
      ask('/api/overview', { headers: { 'sec-fetch-site': 'cross-site' } }),
      ...['http://other.example', 'http://127.0.0.1:1', 'null', undefined].map(post),
    ];
    expect(await statuses(refused)).toEqual(refused.map(() => 403));
    expect(events()).toEqual([]);
    expect((await post(new URL(servers.pageUrl).origin)).status).toBe(422);
    expect((await command({ action: 'reset' })).status).toBe(400);
  });

  it('a request past the limit is refused unread', async () => {
    const { ask } = await servedBoiler();
    const replies = [
      ask('/api/command', { body: 'x'.repeat(8193) }),
      ask('/api/command', { body: '{}', headers: { 'transfer-encoding': 'chunked' } }),
      ask('/api/command', { body: 'x'.repeat(8192) }),
    ];
    expect(await statuses(replies)).toEqual([413, 411, 400]);
  });

  it('a client that asks without reading is dropped after one reply', async () => {
    let replies = 0;
    const server = await serve({ host: '127.0.0.1', port: 0 }, () => {
      replies++;
      return { type: 'text/plain', body: Buffer.alloc(1e6) };
    });
    onTestFinished(() => server.close());
    const socket = connect(server.address.port, '127.0.0.1').on('error', () => {});
    socket.write('GET / HTTP/1.1\r\nHost: localhost\r\n\r\n'.repeat(500));
    await new Promise((resolve) => socket.resume().on('close', resolve));
    expect(replies).toBeLessThanOrEqual(1);
  });
});

describe('with a password', () => {
  const guarded = (web = {}) => servedBoiler({ web: { password: PASSWORD, ...web } });

  it('nothing of the plant is told without it, and it reaches no log or reply', async () => {
    const { ask, command, logged } = await guarded();
    const paths = [
      '/api/overview',
      '/api/system',
      '/api/trend?asset=boiler&span=1h',
      '/status',
      '/metrics',
    ];
    const closed = [
      ...paths.map((path) => ask(path)),
      command({ action: 'acknowledge', alert: 'a' }),
    ];
    expect(await statuses(closed)).toEqual(closed.map(() => 401));
    expect(JSON.parse((await ask('/healthz')).text)).toEqual({ scanning: true });

    expect((await ask('/api/log-in', { body: `${PASSWORD}!` })).status).toBe(401);
    const admitted = await ask('/api/log-in', { body: PASSWORD });
    expect(admitted.headers['set-cookie'][0]).toMatch(/; HttpOnly; SameSite=Strict$/);
    const open = await Promise.all([
      ...paths.map((path) =>
        ask(path, { headers: path.includes('api') ? sessionOf(admitted) : basic(PASSWORD) }),
      ),
      ask('/healthz', { headers: basic(PASSWORD) }),
    ]);
    expect(await statuses(open)).toEqual(open.map(() => 200));
    expect(open.at(-1).text).toContain('Source plc: connecting');
    expect(logged.join()).toContain('A log-in failed');
    expect(JSON.stringify([logged, admitted, open])).not.toContain('battery');
  });

  it('a session outlasts a restart, but not a new password, a forgery or a month unused', async () => {
    const { ask, config, serve, servers } = await guarded();
    const listen = new URL(servers.pageUrl).host;
    const headers = sessionOf(await ask('/api/log-in', { body: PASSWORD }));
    const statusWith = async (sent) => (await ask('/api/overview', { headers: sent })).status;
    await serve({ listen, password: 'another password' });
    expect(await statusWith(headers)).toBe(401);
    await serve({ listen, password: PASSWORD });
    expect(await statusWith(headers)).toBe(200);
    expect(statSync(join(config.dataFolder, 'web.secret')).mode & 0o077).toBe(0);
    expect(
      await statusWith({ cookie: headers.cookie.replace(/=(\d+)/, (_, s) => `=${s - 1}`) }),
    ).toBe(401);

    onTestFinished(() => vi.useRealTimers());
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 20 * 86_400_000 });
    const renewed = sessionOf(await ask('/api/overview', { headers }));
    vi.setSystemTime(Date.now() + 20 * 86_400_000);
    expect([await statusWith(headers), await statusWith(renewed)]).toEqual([401, 200]);
  });

  it('five wrong ones, by either door, stop even the right one, but no open session', async () => {
    const { ask } = await guarded();
    const headers = sessionOf(await ask('/api/log-in', { body: PASSWORD }));
    const wrong = [1, 2, 3].map(() => ask('/api/log-in', { body: 'wrong' }));
    wrong.push(...[1, 2].map(() => ask('/metrics', { headers: basic('wrong') })));
    expect(await statuses(wrong)).toEqual([401, 401, 401, 401, 401]);
    const after = [
      ask('/api/log-in', { body: PASSWORD }),
      ask('/status', { headers: basic(PASSWORD) }),
      ask('/api/overview', { headers }),
    ];
    expect(await statuses(after)).toEqual([429, 429, 200]);
  });

  it('attempts come back with time, and many addresses share one limit', () => {
    const limit = new AttemptLimit();
    for (let attempt = 0; attempt < 5; attempt++) limit.noteFailure('a', 1000);
    expect([limit.waitMs('a', 1000), limit.waitMs('b', 1000), limit.waitMs('a', 31_000)]).toEqual([
      30_000, 0, 0,
    ]);
    for (let address = 0; address < 45; address++) limit.noteFailure(`${address}`, 1000);
    expect(limit.waitMs('b', 1000)).toBe(5000);
  });

  it('it answers to addresses and to listed names alone', async () => {
    const { ask } = await guarded({ hosts: ['Gateway.example'] });
    const hosts = ['192.0.2.7:8080', '[2001:db8::7]', 'gateway.EXAMPLE:443', 'other.example'];
    expect(await statuses(hosts.map((host) => ask('/', { headers: { host } })))).toEqual([
      200, 200, 200, 403,
    ]);
  });

  it('a certificate that cannot be read never falls back to plain HTTP', async () => {
    const { logged, serve, servers } = await guarded();
    await serve({ password: PASSWORD, tls: { cert: 'no.pem', key: 'no.key' } });
    expect([servers.pageUrl, logged.at(-1)]).toEqual([
      undefined,
      expect.stringContaining('web.tls'),
    ]);
  });
});
