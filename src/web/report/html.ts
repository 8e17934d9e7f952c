import type { Chart } from '../charts/chart.js';
import { chartJson } from '../charts/thinning.js';

const LONG_TABLE_ROWS = 30;

/** Markup. Anything else that is put in a template is text, and is escaped. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join('');
  if (content === false || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...contents: Content[]): Html {
  const pieces = parts.map((part, at) => part.replace(/\n\s*/g, ' ') + markupOf(contents[at]));
  return new Html(pieces.join(''));
}

export function section(title: string, ...contents: Content[]): Html {
  return html`<section><h3>${title}</h3>${contents}</section>`;
}

export const paragraph = (...contents: Content[]): Html => html`<p>${contents}</p>`;

export const notice = (...contents: Content[]): Html => html`<p class="notice">${contents}</p>`;

/** The first `textColumns` columns hold words, and the others numbers. */
export function table(
  headings: readonly string[],
  rows: readonly (readonly Content[])[],
  textColumns = 1,
): Html {
  const cells = (row: readonly Content[]): Html[] => row.map((cell) => html`<td>${cell}`);
  const isLong = rows.length > LONG_TABLE_ROWS;
  return html`${isLong && html`<p class="source">The table scrolls: it has ${rows.length} rows.</p>`}
    <div class="scrolls${isLong && ' long'}" tabindex="0"><table class="words-${textColumns}">
    <thead><tr>${headings.map((heading) => html`<th>${heading}`)}
    <tbody>${rows.map((row) => html`<tr>${cells(row)}`)}</table></div>`;
}

/** Nothing, for a chart with no point in it. */
export function figure(title: string, chart: Chart): Content {
  if (!chart.layers.some(({ y }) => y.some(Number.isFinite))) return undefined;
  // With no "<" in it, no name can end the script element.
  const json = new Html(chartJson(chart).replaceAll('<', '\\u003c'));
  return html`<figure><figcaption>${title}</figcaption><div class="chart"></div>
    <script type="application/json">${json}</script></figure>`;
}

/** The few numbers that a reader should leave with, each over what it is. */
export function keyFigures(
  ...figures: readonly (readonly [value: string, meaning: string] | false | undefined)[]
): Html {
  const cards = figures.map((each) => each && html`<div><b>${each[0]}</b> ${each[1]}</div>`);
  return html`<div class="key-figures">${cards}</div>`;
}

/** Figures side by side, as many as fit. */
export const panels = (...figures: Content[]): Html => html`<div class="panels">${figures}</div>`;
