import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AssetView } from '../page/views.js';
import { fieldsOf, type Notice, Problem, Signature, useCommander } from './forms.js';
import { Mark } from './mark.js';
import { useScreen } from './screen.js';
import { unitIn, withUnit } from './words/sentences.js';

const MODES = ['add', 'correct', 'withdraw'] as const;

export function LabForm({
  asset,
  onSaved,
}: {
  asset: AssetView;
  onSaved: () => void;
}): JSX.Element {
  const { words, time, nowMs } = useScreen();
  const said = words.lab;
  const commander = useCommander(asset.root);
  const [chosen, setChosen] = useState(asset.entered[0].tag);
  const [mode, setMode] = useState<string>('add');
  // It starts empty: a time that was filled in would be left as it is, and misdate the sample.
  const [sampled, setSampled] = useState('');
  const [written, setWritten] = useState('');
  const [{ done }, setDone] = useState<{ done?: Notice }>({});
  const { tag, classes } = asset.entered.find((each) => each.tag === chosen) ?? asset.entered[0];
  const unit = unitIn(asset.units, tag);
  const instants = time.instantsOf(sampled);

  const submit = async (event: Event): Promise<void> => {
    const fields = fieldsOf(event);
    setDone({});
    // Chinese keyboards type full-width digits.
    const value =
      mode === 'withdraw'
        ? null
        : written.replace(/[－．０-９]/g, (sign) => sign.normalize('NFKC')).trim();
    const sampledMs = instants[Number(fields.pass ?? 0)];
    if (sampledMs === undefined) return commander.setProblem(({ lab }) => lab.noSuchTime);
    const command = {
      action: 'lab',
      tag,
      value,
      sampled: new Date(sampledMs).toISOString(),
      correct: mode !== 'add' || undefined,
    };
    if (!(await commander.send(command, fields))) return;
    const when = time.brief(sampledMs, nowMs);
    setDone({
      done: ({ lab }) =>
        value === null ? lab.withdrawn(tag, when) : lab.saved(tag, withUnit(value, unit), when),
    });
    setWritten('');
    setMode('add');
    onSaved();
  };

  return (
    <form class="panel lab" aria-label={said.title} onSubmit={submit}>
      <h2>{said.title}</h2>
      <label>
        {said.tag}
        <select value={tag} onChange={({ currentTarget }) => setChosen(currentTarget.value)}>
          {asset.entered.map(({ tag: each }) => (
            <option key={each} value={each}>
              {each}
            </option>
          ))}
        </select>
      </label>
      <label>
        {unit ? `${said.value} (${unit})` : said.value}
        <input
          required
          autocomplete="off"
          maxLength={100}
          list={classes.length > 0 ? 'classes' : undefined}
          disabled={mode === 'withdraw'}
          value={written}
          onInput={({ currentTarget }) => setWritten(currentTarget.value)}
        />
      </label>
      <label>
        {said.sampled}
        <input
          type="datetime-local"
          required
          onInput={({ currentTarget }) => setSampled(currentTarget.value)}
        />
      </label>
      {instants.length > 1 && (
        <label>
          {said.twice}
          <select name="pass">
            {said.passes.map((pass, index) => (
              <option key={pass} value={index}>
                {pass}
              </option>
            ))}
          </select>
        </label>
      )}
      <label>
        {said.mode}
        <select value={mode} onChange={({ currentTarget }) => setMode(currentTarget.value)}>
          {MODES.map((each) => (
            <option key={each} value={each}>
              {said.modes[each]}
            </option>
          ))}
        </select>
      </label>
      <Signature />
      <datalist id="classes">
        {classes.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <div class="actions">
        <p role="status">
          {done && <Mark shape="normal" />}
          {done?.(words)}
        </p>
        <button type="submit" class="primary" aria-disabled={!commander.canSend}>
          {said.submit}
        </button>
      </div>
      <Problem notice={commander.problem} />
    </form>
  );
}
