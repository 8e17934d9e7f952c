export const STYLE = `
body { max-width: 1180px; margin: 0 auto; padding: 24px; background: #eef0f2; color: #20262c;
  font: 15px/1.5 system-ui, sans-serif; }
h1, h2, h3, p, li, figcaption { overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 28px; }
h2 { display: inline; font-size: 22px; }
h3 { margin: 0 0 8px; font-size: 18px; }
h4 { margin: 24px 0 4px; font-size: 15px; }
p { max-width: 92ch; margin: 8px 0; }
header p, .source { color: #59626b; font-size: 13px; }
a { color: #1769aa; }
details { margin-top: 16px; padding: 12px 24px; background: white; border: 1px solid #d7dbdf; }
summary { cursor: pointer; }
section { margin-top: 24px; padding: 20px 0 8px; border-top: 1px solid #d7dbdf; }
.headlines { margin: 12px 0; padding: 12px 16px 12px 32px; background: #eaf2f9; font-size: 16px;
  scroll-margin-top: 64px; }
.key-figures { display: flex; flex-wrap: wrap; gap: 12px; margin: 12px 0; }
.key-figures div { flex: 1 1 180px; padding: 10px 16px; border: 1px solid #d7dbdf; color: #59626b;
  font-size: 13px; }
.key-figures b { display: block; color: #1769aa; font-size: 24px; }
.notice { padding: 6px 12px; border-left: 4px solid #cc4a00; background: #fbf3ed; }
.caveat { padding: 6px 12px; border-left: 4px solid #59626b; background: #f3f4f6; }
.panels { display: grid; gap: 0 24px; grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)); }
@media (min-width: 800px) {
  .panels:has(> :nth-child(4):last-child) { grid-template-columns: 1fr 1fr; }
}
figure { min-width: 0; margin: 16px 0 4px; break-inside: avoid; }
figcaption { font-size: 13px; font-weight: 600; }
.chart { min-height: 295px; overflow: hidden; }
.uplot { font-family: inherit; }
.u-legend { font-size: 12px; }
.u-legend th { font-weight: 400; }
.u-legend .u-marker { width: 10px; height: 10px; }
.u-legend .unlisted { display: none; }
.scrolls { width: fit-content; max-width: 100%; margin: 12px 0; overflow: auto; }
.scrolls.long { max-height: 640px; border: 1px solid #d7dbdf; }
main > .scrolls { width: 100%; background: white; }
main > .scrolls table { width: 100%; }
.scrolls table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
.scrolls :is(th, td) { padding: 4px 12px; border-bottom: 1px solid #e8eaed; text-align: right;
  vertical-align: top; }
.scrolls th { position: sticky; top: 0; background: #f3f4f6; }
.scrolls ul { margin: 0; padding: 0; list-style: none; }
.words-1 tr > :first-child, .words-2 tr > :nth-child(-n + 2), .words-3 tr > :nth-child(-n + 3) {
  text-align: left; }
@media print {
  body { padding: 0; background: none; }
  details { padding: 0; border: 0; }
  .scrolls.long { max-height: none; }
  .uplot, .u-wrap, .uplot canvas { max-width: 100%; }
}
`;
