import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../../scripts/support/chromium.js';
import {
  laterCsvWithFault,
  MARKUP_ASSET,
  MARKUP_TAG,
  trainedBoiler,
} from '../web/reported-plant.js';

async function openReport(otherAssets) {
  const workspace = await trainedBoiler(otherAssets);
  onTestFinished(() => workspace.remove());
  await workspace.run('import', workspace.write('b.csv', laterCsvWithFault()));
  await workspace.run('report');
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const [faults, requests] = [[], []];
  page.on('pageerror', (error) => faults.push(error.message));
  // A breach of the page's policy is reported here.
  page.on('console', (message) => faults.push(message.text()));
  page.on('request', (request) => requests.push(request.url()));
  const url = pathToFileURL(join(workspace.folder, 'report.html')).href;
  await page.goto(url);
  return { page, faults, requests, url };
}

/** Axes and grids are grey, so a pixel with colour in it is data. */
function colouredPixels(canvas) {
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] > 100 && Math.abs(data[at] - data[at + 2]) > 60) count++;
  }
  return count;
}

test('every chart is drawn, with no script error and no request, and names stay text', async () => {
  const { page, faults, requests, url } = await openReport();
  const figures = await page.locator('figure').all();
  expect(figures.length).toBeGreaterThanOrEqual(15);
  for (const figure of figures) {
    await figure.scrollIntoViewIfNeeded();
    const message = await figure.locator('figcaption').textContent();
    await expect
      .poll(() => figure.locator('canvas').evaluate(colouredPixels), { message, timeout: 20_000 })
      .toBeGreaterThan(30);
  }
  expect(await page.locator('h2').textContent()).toBe(MARKUP_ASSET);
  expect(await page.locator('th').allInnerTexts()).toContain(MARKUP_TAG);
  expect(await page.locator('img').count()).toBe(0);
  expect([faults, requests]).toEqual([[], [url]]);
});

test('among many assets, a chapter is drawn only once its link opens it', async () => {
  const others = Object.fromEntries(
    [1, 2, 3].map((at) => [`spare-${at}`, { tags: { [`t${at}`]: {} } }]),
  );
  const { page, faults } = await openReport(others);
  expect(await page.locator('canvas').count()).toBe(0);
  await page.getByRole('link', { name: MARKUP_ASSET }).click();
  await page.locator('canvas').first().waitFor();
  expect(faults).toEqual([]);
});
