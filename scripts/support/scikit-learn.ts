import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const SCRIPT = fileURLToPath(new URL('scikit-learn.py', import.meta.url));

/** Calls one of the functions of scikit-learn.py for each case, on one thread. */
export function askScikitLearn<Answer>(job: string, cases: readonly object[]): Answer[] {
  const python = process.env.TRIMTAB_PYTHON;
  if (!python) throw new Error('Set TRIMTAB_PYTHON to a Python that has scikit-learn');
  const input = JSON.stringify(cases, (_, value) =>
    ArrayBuffer.isView(value) ? [...(value as Float64Array)] : value,
  );
  const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };
  return JSON.parse(execFileSync(python, [SCRIPT, job], { input, env, encoding: 'utf8' }));
}
