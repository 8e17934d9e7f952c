import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../../scripts/support/chromium.js';
import { testWorkspace } from '../config/written-config.js';
import { boilerAsset } from '../daemon/small-boiler.js';
import { until } from '../gateway/delivery/rig.js';
import { LAB_TAGS, servedBoiler } from '../web/served-boiler.js';

const PATIENT = { timeout: 30_000 };
let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

async function open(url, options = {}) {
  const page = await browser.newPage({ locale: 'en-GB', timezoneId: 'UTC', ...options });
  onTestFinished(() => page.close());
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  // A breach of the page's policy is reported here, as is each refusal that a test brings about.
  page.on(
    'console',
    (message) => /^Failed to load/.test(message.text()) || faults.push(message.text()),
  );
  page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));
  onTestFinished(() => expect(faults).toEqual([]));
  await page.goto(url);
  const textOf = async (selector) =>
    (await page.locator(selector).allInnerTexts()).join('\n').replace(/\s+/g, ' ');
  const shows = (selector, pattern) =>
    expect.poll(() => textOf(selector), PATIENT).toMatch(pattern);
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  return { page, shows, textOf, button };
}

function bluePixels(canvas) {
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4)
    if (data[at + 3] > 100 && data[at + 2] - data[at] > 80) count++;
  return count;
}

test("the demo's advice is shown in both languages, and withheld when the gateway hangs", async () => {
  const { child, printed } = testWorkspace({}).start(['demo', '--port', '0', '--speed', '0.1']);
  await expect.poll(() => printed.stdout, { timeout: 100_000 }).toContain('advice at');
  const url = /page is at (\S+)/.exec(printed.stderr)[1];
  const { page, shows, textOf, button } = await open(url, {
    viewport: { width: 820, height: 1180 },
  });
  // The gateway words the same advice by itself.
  const numbers = (text) =>
    text
      .match(/(?<= )[\d.]+/g)
      .slice(0, 2)
      .map(Number);
  const gatewayText = async () =>
    (await (await fetch(`${url}api/asset?asset=unit-1`)).json()).view.guidance.text;
  await shows('.headline', /^(Lower|Raise) \w+ from .*Saves about [\d.]+ g\/kWh \d+ CNY an hour/);
  await expect
    .poll(
      async () => `${numbers(await textOf('.move'))}` === `${numbers(await gatewayText())}`,
      PATIENT,
    )
    .toBe(true);
  expect(await page.locator('.lever').count()).toBe(3);
  await expect
    .poll(() => page.locator('.trends canvas').first().evaluate(bluePixels), PATIENT)
    .toBeGreaterThan(100);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(820);

  await button('中文').click();
  await shows('.headline', /^将 \w+ 从 .*(降低|提高)到 .*预计节省/);
  const tags = (await page.locator('.values dt').allInnerTexts()).concat('process', 'unit-1');
  const latin = (await textOf('main'))
    .match(/[a-z][\w-]{3,}/gi)
    .filter((word) => !tags.includes(word));
  expect(latin).toEqual([]);

  child.kill('SIGSTOP');
  await shows('.banner', /连接已中断/);
  expect([await textOf('.headline'), await textOf('.lever')]).toEqual([
    '连接中断期间不显示建议',
    '',
  ]);
  child.kill('SIGCONT');
  await shows('.headline', /预计节省/);
  expect(await page.locator('.banner').count()).toBe(0);
  child.kill('SIGTERM');
  await shows('.banner', /连接已中断/);
}, 240_000);

test('an alert is acknowledged by keyboard, shelved, unshelved and accepted', async () => {
  const { events, raiseAlert, servers, shownAfter } = await servedBoiler({ trained: true });
  const { page, shows, button } = await open(servers.pageUrl);
  await shows('main', /Waiting for the first values/);
  await raiseAlert();
  await shows('.alert', /(coal|o2|load) was [\d.]+.*, expected/);
  await shows('header', /1 alert, 1 new/);
  for (let tabs = 0; tabs < 10 && (await page.locator('.alert :focus').count()) === 0; tabs++)
    await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await shows('.alert :focus', /Acknowledged/);

  const dialog = page.getByRole('dialog');
  await button('Shelve').click();
  await dialog.getByLabel('Shelve for').selectOption('8h');
  await dialog.getByLabel('Your name').fill('desk 2');
  await page.keyboard.press('Enter');
  await shows('.alert', /shelved until 18:30/);
  await button('Unshelve').click();
  await shows('.alerts', /^$/);
  await shownAfter(1, 'alerts');
  await button('Accept as normal').click();
  await button('Accept as normal', dialog).click();
  await until(() => events().at(-1).kind === 'accepted');
  expect(
    events()
      .map(({ kind, by }) => `${kind} ${by}`)
      .slice(-5),
  ).toEqual([
    'acknowledged page',
    'shelved desk 2',
    'unshelved page',
    'raised undefined',
    'accepted desk 2',
  ]);
  await shownAfter(10, 'alerts');
  await shows('.monitor .badge', /Normal/);
}, 120_000);

test("a lab result is entered in the plant's time, refused with a reason, and corrected", async () => {
  const { events, reload, servers, shownAfter } = await servedBoiler({ keys: { tags: LAB_TAGS } });
  await reload({ timezone: 'Asia/Shanghai' });
  await shownAfter(30, 'state');
  const { page, shows, button } = await open(servers.pageUrl, { timezoneId: 'America/Chicago' });
  const enter = async (value) => {
    await page.getByLabel('Result (%)').fill(value);
    await button('Save').click();
  };
  await page.getByLabel('Sample taken at').fill('2026-01-02T17:30');
  await enter('１２.５');
  await shows('.lab', /Saved: ash 12.5 %, sampled 17:30/);
  await enter('13');
  await shows('.problem', /Refused: ash sampled at 2026-01-02 17:30 is already 12.5/);
  await button('中文').click();
  await shows('.problem', /未执行：ash 在 2026-01-02 17:30 已有结果 12.5/);
  await button('English').click();
  await page.getByLabel('This is').selectOption('correct');
  await enter('13');
  await shows('.lab', /Saved: ash 13 %/);
  await shownAfter(1, 'state');
  await shows('.values', /ash \(lab, 17:30\) 13 %/);
  await until(() => events().some(({ was }) => was !== undefined));
  const sampled = '2026-01-02T09:30:00.000Z';
  expect(events().filter(({ kind }) => kind === 'lab')).toMatchObject([
    { value: 12.5, sampled },
    { value: 13, was: 12.5, sampled },
  ]);
}, 120_000);

test('a dead source and a stalled gateway are unmistakable, and names stay text', async () => {
  const { clock, gateway, plc, reload, servers } = await servedBoiler();
  const [name, unit] = ['<img src=x>&"炉"', '<b>MW</b>'];
  await reload({
    assets: { [name]: boilerAsset({ tags: { ...boilerAsset().tags, load: { unit } } }) },
  });
  await clock.advanceBy(120_000);
  const { page, shows, textOf } = await open(servers.pageUrl);
  await shows('.values', unit);
  expect([await textOf('h1'), await page.locator('main img, .values b').count()]).toEqual([
    name,
    0,
  ]);
  await plc.close();
  await clock.advanceBy(180_000);
  await shows('.banner', /No data from plc/);
  await shows('.values', /load No value/);
  await gateway.inside().plant.pause();
  await clock.advanceBy(240_000);
  await shows('main .banner', /Stale No new data since 09:25/);
  expect(await page.locator('.values, .guidance').count()).toBe(0);
  await page.getByRole('link', { name: 'System' }).click();
  await shows('.faults', /Source plc/);
}, 120_000);

test('over TLS, the page asks for its password, and forgets it on logging out', async () => {
  const { ask, serve, servers, workspace } = await servedBoiler();
  const words =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=page -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `${words} -keyout page.key -out page.pem`.split(' '), {
    cwd: workspace.folder,
    stdio: 'ignore',
  });
  await serve({ password: 'a long password', tls: { cert: 'page.pem', key: 'page.key' } });
  expect(
    (await ask('/healthz', { ca: readFileSync(join(workspace.folder, 'page.pem')) })).status,
  ).toBe(200);
  const { page, shows, button } = await open(servers.pageUrl, { ignoreHTTPSErrors: true });
  await page.getByLabel('Password').fill('a wrong one');
  await page.keyboard.press('Enter');
  await shows('.problem', /not the password/);
  await page.getByLabel('Password').fill('a long password');
  await page.keyboard.press('Enter');
  await shows('h1', /boiler/);
  expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
  await button('Log out').click();
  await shows('main', /^Password Log in$/);
}, 120_000);

test('a long name does not break the number beside it', async () => {
  const { clock, reload, servers } = await servedBoiler();
  const tags = { ...boilerAsset().tags, ['LONG_NAME_'.repeat(8)]: { formula: 'load + 0.5' } };
  await reload({ assets: { boiler: boilerAsset({ tags }) } });
  await clock.advanceBy(120_000);
  const { page, shows } = await open(servers.pageUrl, { viewport: { width: 820, height: 1180 } });
  await shows('.values', /LONG_NAME_ \d/);
  const lines = await page
    .locator('.values dd > span')
    .evaluateAll((all) => all.map((each) => each.getClientRects().length));
  expect(new Set(lines)).toEqual(new Set([1]));
}, 120_000);
