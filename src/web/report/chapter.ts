import { adviceHeadline, adviceSection } from './advice-section.js';
import { classifierHeadlines, classifierSections } from './classifier-section.js';
import { clustersSection } from './clusters-section.js';
import { conditionsSection } from './conditions-section.js';
import { historySection, steadySection } from './history-section.js';
import { type Content, type Html, html, notice } from './html.js';
import { ledgerHeadlines, ledgerSection } from './ledger-section.js';
import { monitorHeadlines, monitorSections } from './monitor-section.js';
import { softSensorHeadlines, softSensorSections } from './soft-sensor-section.js';
import type { AssetStudy } from './study.js';
import { testSection } from './test-section.js';
import { type ReportSetting, View } from './view.js';

/** In the order of the page. One that does not apply to an asset gives nothing. */
const SECTIONS: readonly ((view: View) => Content)[] = [
  adviceSection,
  testSection,
  ledgerSection,
  historySection,
  steadySection,
  conditionsSection,
  clustersSection,
  monitorSections,
  classifierSections,
  softSensorSections,
];
const HEADLINES: readonly ((view: View) => string[])[] = [
  adviceHeadline,
  ledgerHeadlines,
  monitorHeadlines,
  classifierHeadlines,
  softSensorHeadlines,
];

export interface Chapter {
  readonly name: string;
  /** Its main findings, each in a few words. */
  readonly headlines: readonly string[];
  readonly body: Html;
}

export function assetChapter(study: AssetStudy, setting: ReportSetting): Chapter {
  const view = new View(study, setting);
  const { name } = study.asset;
  const notices = study.notices.map((text) => notice(text));
  if (view.timesMs.length === 0) {
    const remedy = html`There is no history. Add some with <code>trimtab import FILE</code>, or let
      <code>trimtab run</code> collect it.`;
    return { name, headlines: ['No history'], body: html`${notices}${notice(remedy)}` };
  }
  const headlines = HEADLINES.flatMap((of) => of(view));
  return {
    name,
    headlines: headlines.length > 0 ? headlines : ['No analytic is configured'],
    body: html`${notices}${SECTIONS.map((of) => of(view))}`,
  };
}
