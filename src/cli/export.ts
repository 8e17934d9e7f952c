import { tagContext, tagsBySlot } from '../asset/definition.js';
import { FrameDeriver } from '../asset/frame-deriver.js';
import { isoTime } from '../asset/time-text.js';
import { chooseAssets } from '../config/choose-assets.js';
import { loadConfig } from '../config/load-config.js';
import { csvLine } from '../files/csv-writer.js';
import { History } from '../store/history.js';
import { UserError } from '../user-error.js';
import { LineWriter } from './line-writer.js';
import { showProgress } from './progress.js';
import { storedOtherwiseLines } from './stored-otherwise.js';

export async function exportCommand(
  name: string,
  options: { config: string; raw?: boolean },
): Promise<void> {
  const config = await loadConfig(options.config);
  const [asset] = chooseAssets(config, name);
  const history = History.read(config.dataFolder);
  const summary = history.summary(asset);
  const unused = storedOtherwiseLines(asset, summary).join('\n');
  if (unused && summary.frameCount === 0) throw new UserError(unused);
  if (unused) console.error(unused);

  const deriver = options.raw ? undefined : new FrameDeriver(asset);
  // History holds no estimates. `replay` gives them.
  const estimated = [...asset.estimates, ...asset.formulas.filter((each) => each.readsEstimate)];
  const tags = asset.tagOrder.filter((tag) => !estimated.some(({ name }) => name === tag));
  const headers = deriver ? tags : asset.inputs.map(({ from }) => from);
  const slots = deriver ? tags.map(tagContext(asset).slotOf) : [...asset.inputs.keys()];
  const isLab = tagsBySlot(asset).map(({ lab }) => lab);
  const output = new LineWriter();
  const progress = showProgress('Exporting');
  let written = 0;
  output.add(csvLine(['time', ...headers]));
  for (const raw of history.frames(asset)) {
    const derived = deriver?.derive(raw);
    const { values, texts } = derived ?? raw;
    // A lab result stands once, at its own time, so that the file can be imported again.
    const cells = slots.map((slot) =>
      derived && isLab[slot] && !derived.fresh[slot] ? null : (texts?.get(slot) ?? values[slot]),
    );
    written++;
    if (output.add(csvLine([isoTime(raw.timeMs), ...cells]))) {
      await output.flush();
      progress.update(written / summary.frameCount);
    }
  }
  await output.flush();
  progress.done();
  history.close();
}
