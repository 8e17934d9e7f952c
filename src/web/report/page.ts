import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Chapter } from './chapter.js';
import { Html, html, paragraph, table } from './html.js';
import { STYLE } from './style.js';
import { type ReportSetting, timeWriter } from './view.js';

const MOST_ASSETS_OPEN = 3;

/** A closed chapter's charts wait until they come into view, so that hundreds of assets open at once. */
const MOUNT_CHARTS = `
const plots = new Map();
const resizer = new ResizeObserver((entries) => {
  for (const { target } of entries) fit(target);
});
function fit(element) {
  const [width, height] = [element.clientWidth, 270];
  if (width === 0 || plots.get(element)?.width === width) return;
  if (plots.has(element)) return plots.get(element).setSize({ width, height });
  const chart = JSON.parse(element.nextElementSibling.textContent);
  plots.set(element, drawChart(element, chart, width, height));
}
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) resizer.observe(target);
}, { rootMargin: '1000px' });
for (const element of document.querySelectorAll('.chart')) watcher.observe(element);
const fitOpen = () => document.querySelectorAll('[open] .chart').forEach(fit);
addEventListener('beforeprint', fitOpen);
fitOpen();
`;

export interface Report extends ReportSetting {
  readonly gateway: string;
  readonly nowMs: number;
  readonly chapters: readonly Chapter[];
}

/** One file, which loads nothing: its policy lets only its own two scripts run. */
export function reportPage({ gateway, nowMs, timeZone, chapters }: Report): string {
  const { resolve } = createRequire(import.meta.url);
  const textOf = (path: string): string => readFileSync(resolve(path), 'utf8');
  const library = textOf('uplot/dist/uPlot.iife.min.js');
  const own = textOf('../charts/draw-chart.js') + MOUNT_CHARTS;
  const hashes = [library, own].map(
    (script) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`,
  );
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src ${hashes.join(' ')}`;
  const isOpen = chapters.length <= MOST_ASSETS_OPEN;
  const listOf = ({ headlines }: Chapter): Html[] => headlines.map((line) => html`<li>${line}`);
  const overview = chapters.map((chapter, at) => [
    html`<a href="#asset-${at}">${chapter.name}</a>`,
    html`<ul>${listOf(chapter)}</ul>`,
  ]);
  // A link to something inside a closed chapter opens it.
  const bodies = chapters.map(
    (chapter, at) => html`<details ${isOpen && 'open'}><summary><h2>${chapter.name}</h2></summary>
      <ul class="headlines" id="asset-${at}">${listOf(chapter)}</ul>${chapter.body}</details>`,
  );
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${gateway}: Trimtab report</title>
    <style>${new Html(textOf('uplot/dist/uPlot.min.css') + STYLE)}</style></head>
    <body><header><h1>${gateway}</h1>${paragraph(
      `Trimtab report, made ${timeWriter(timeZone)(nowMs)}. Times are in ${timeZone}. Charts show a `,
      'sample of the frames, less a few outliers. Drag across one to zoom in, and double-click to ',
      'zoom out. ',
      chapters.length > 1 && html`For one asset in full detail, add <code>--asset NAME</code>.`,
    )}</header>
    <main>${chapters.length > 1 && table(['Asset', 'Findings'], overview, 2)}${bodies}</main>
    <script>${new Html(library)}</script><script type="module">${new Html(own)}</script>
    </body></html>`.markup;
}
