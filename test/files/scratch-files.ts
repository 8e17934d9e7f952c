import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { onTestFinished } from 'vitest';

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'trimtab-files-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function scratchFile(content: string | Uint8Array, name = 'data.csv'): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

type WorkbookCell = string | number | Date | null;

/** The smallest xlsx that holds these sheets. */
export function workbook(sheets: Record<string, WorkbookCell[][]>): Uint8Array {
  const cellXml = (cell: WorkbookCell, place: string): string => {
    if (cell === null) return '';
    if (cell instanceof Date) return `<c r="${place}" s="1"><v>${+cell / 864e5 + 25569}</v></c>`;
    if (typeof cell === 'number') return `<c r="${place}"><v>${cell}</v></c>`;
    return `<c r="${place}" t="inlineStr"><is><t>${cell}</t></is></c>`;
  };
  const rowXml = (row: WorkbookCell[], index: number): string =>
    `<row r="${index + 1}">${row.map((cell, column) => cellXml(cell, String.fromCharCode(65 + column) + (index + 1))).join('')}</row>`;
  const names = Object.keys(sheets);
  const relations = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="${relations}"><sheets>${names.map((name, id) => `<sheet name="${name}" sheetId="${id + 1}" r:id="r${id}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="s" Type="${relations}/styles" Target="styles.xml"/>${names.map((_, id) => `<Relationship Id="r${id}" Type="${relations}/worksheet" Target="worksheets/sheet${id}.xml"/>`).join('')}</Relationships>`,
    'xl/styles.xml':
      '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    ...Object.fromEntries(
      names.map((name, id) => [
        `xl/worksheets/sheet${id}.xml`,
        `<worksheet><sheetData>${sheets[name].map(rowXml).join('')}</sheetData></worksheet>`,
      ]),
    ),
  };
  return zipSync(
    Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])),
  );
}
