import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** Calls one of the functions of a script in this folder for each case, on one thread. */
export function askScikitLearn<Answer>(
  job: string,
  cases: readonly object[],
  script = 'scikit-learn.py',
): Answer[] {
  const python = process.env.TRIMTAB_PYTHON;
  if (!python) throw new Error('Set TRIMTAB_PYTHON to a Python that has scikit-learn');
  const input = JSON.stringify(cases, (_, value) =>
    ArrayBuffer.isView(value) ? [...(value as Float64Array)] : value,
  );
  const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };
  const path = fileURLToPath(new URL(script, import.meta.url));
  return JSON.parse(
    execFileSync(python, [path, job], { input, env, encoding: 'utf8', maxBuffer: 1e8 }),
  );
}
