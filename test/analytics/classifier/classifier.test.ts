import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Classifier } from '../../../src/analytics/classifier/classifier.js';
import { describeClassifier } from '../../../src/analytics/classifier/describe.js';
import { assignFolds } from '../../../src/analytics/classifier/learning/folds.js';
import { trainClassifier } from '../../../src/analytics/classifier/train.js';
import { classifierSchema } from '../../../src/config/classifier-schema.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';
import { mean } from '../../../src/numerics/summary-statistics.js';

/** Each row is its inputs, and then its class. */
function train(rows, seed = 1) {
  const inputs = rows[0].slice(1).map((_, at) => `x${at}`);
  const settings = { target: 'grade', inputs };
  const columns = new Map(
    inputs.map((tag, at) => [tag, Float64Array.from(rows, (row) => row[at])]),
  );
  const history = {
    table: { timesMs: Float64Array.from(rows.keys()), columns },
    usable: new Uint8Array(rows.length).fill(1),
    sampleMs: 1,
    results: rows.map((row, at) => ({ sampledAtMs: at, value: row.at(-1) })),
  };
  const model = JSON.parse(JSON.stringify(trainClassifier(settings, history, seed, () => {})));
  if (model.waitingFor) return model;
  const classifier = new Classifier(settings, model, {
    sampleMs: 1,
    slotOf: (tag) => inputs.indexOf(tag),
  });
  const classify = (row) => classifier.step(0, Float64Array.from(row.slice(0, inputs.length)));
  const accuracyOn = (tested) =>
    mean(tested.map((row) => Number(classify(row).class === row.at(-1))));
  return { model, classify, accuracyOn, findings: describeClassifier(settings, model).join('\n') };
}

function drawn(count, draw, seed = 1) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, (_, at) => draw(() => gaussian(random), at));
}

const apart = (noise, at) => [6 * (at % 2) + noise(), noise(), noise(), at % 2 ? 'high' : 'low'];
const overlapping = (noise, at) => [1.5 * (at % 3) + noise(), noise(), at % 3];

describe('classes', () => {
  it('come out as they went in, whatever their case and space', () => {
    const names = ['Severe', 2.5, 'Severe', 2.5, ' SEVERE ', 2.5];
    const { model, classify } = train(
      drawn(30, (noise, at) => [9 * (at % 2) + noise(), names[at % 6]]),
    );
    expect(model.classes).toEqual([2.5, 'Severe']);
    expect([classify([0]).class, classify([9]).class]).toEqual(['Severe', 2.5]);
  });

  it('may have very few cases, which is said', () => {
    const rare = [
      [3, 9, 0, 'rare'],
      [3.2, 9.4, 0, 'rare'],
      [2.9, 9.2, 0, 'rare'],
      [3, -9, 0, 'once'],
    ];
    const { classify, findings } = train([...drawn(40, apart), ...rare]);
    expect(classify([3.1, 9.1, 0]).class).toBe('rare');
    expect(findings).toContain('Too few cases to learn or test well: once, rare');
  });

  it.each([
    [drawn(9, apart), /10 results of grade: history has 9/],
    [drawn(30, (noise) => [noise(), 'ok']), /second class of grade: all 30 cases are ok/],
    [drawn(30, (noise, at) => [noise(), at ? 'ok' : 'bad']), /more than one case each/],
    [drawn(30, (noise) => [noise(), noise()]), /looks continuous. Use a soft sensor/],
    [drawn(500, (noise) => [noise(), Math.round(40 * noise())]), /looks continuous/],
    [drawn(500, (noise) => [noise(), Math.round(4 * noise()) / 10]), /looks continuous/],
    [drawn(100, (noise, at) => [noise(), `id${at}`]), /at most 40 classes/],
    [drawn(30, (_, at) => [5, at % 2]), /an input that varies/],
    [drawn(30, (_, at) => [Number.NaN, at % 2]), /values of x0 are missing/],
  ])('are refused with a reason (%#)', (rows, reason) => {
    expect(train(rows).waitingFor).toMatch(reason);
  });
});

describe('inputs', () => {
  it('give no class when one has no value, and less confidence far outside training', () => {
    const { classify } = train(drawn(60, apart));
    expect(classify([6, Number.NaN, 0])).toEqual({
      class: null,
      confidence: null,
      reason: 'no value for x1',
    });
    expect(classify([6, 0, 0])).toEqual({ class: 'high', confidence: expect.closeTo(0.96, 1) });
    expect(classify([60, 0, 0])).toEqual({
      class: 'high',
      confidence: expect.closeTo(0.53, 1),
      extrapolating: ['x0'],
    });
  });

  it('may be constant, huge, tiny or stray', () => {
    const odd = (noise, at) => [1e12 + 6 * (at % 2) + noise(), 7, 1e-20 * noise(), at % 2];
    const rows = drawn(60, odd);
    rows[5][0] = -9999;
    const { accuracyOn, findings } = train(rows);
    expect(accuracyOn(drawn(200, odd, 2))).toBeGreaterThan(0.97);
    expect(findings).toContain('Constant in history, so they tell nothing: x1');
  });

  it('are ranked when they are skewed', () => {
    const skewed = (noise, at) => [Math.exp(3 * (at % 3) + noise()), noise(), at % 3];
    const { model, accuracyOn } = train(drawn(300, skewed));
    expect(model.space.scale).toBe('ranked');
    expect(accuracyOn(drawn(600, skewed, 2))).toBeGreaterThan(0.87);
  });

  it('that tell only together are found among many that tell nothing', () => {
    const crossed = (noise) => {
      const inputs = Array.from({ length: 12 }, noise);
      return [...inputs, Number(inputs[0] * inputs[1] > 0)];
    };
    expect(train(drawn(400, crossed)).accuracyOn(drawn(400, crossed, 2))).toBeGreaterThan(0.85);
  });

  it('are filled in where a few are missing, and left out where most are', () => {
    const rows = drawn(60, (noise, at) => [at < 5 ? 1 : Number.NaN, ...apart(noise, at)]);
    for (let at = 0; at < 60; at += 5) rows[at][1 + (at % 3)] = Number.NaN;
    const { classify, findings } = train(rows);
    expect(findings).toMatch(
      /from 60 cases.*too few numbers in history: x0.*of words needs a formula.*similar ones: 12/s,
    );
    expect(classify([Number.NaN, 6, 0, 0]).class).toBe('high');
  });
});

describe('validation', () => {
  it('gives a confidence that comes true', () => {
    const { classify, accuracyOn, model } = train(drawn(600, overlapping));
    const tested = drawn(3000, overlapping, 2);
    expect(Math.abs(model.validation.accuracy - accuracyOn(tested))).toBeLessThan(0.05);
    for (const isSure of [true, false]) {
      const own = tested.filter((row) => classify(row).confidence > 0.7 === isSure);
      expect(own.length).toBeGreaterThan(300);
      expect(
        Math.abs(mean(own.map((row) => classify(row).confidence)) - accuracyOn(own)),
      ).toBeLessThan(0.06);
    }
  });

  it('is not flattered by runs of frames that resemble each other', () => {
    const runs = drawn(40, (noise, at) => [noise(), noise(), noise(), noise(), at % 2]);
    const rows = drawn(400, (noise, at) =>
      runs[Math.floor(at / 10)].map((value, d) => (d < 4 ? value + 0.02 * noise() : value)),
    );
    expect(train(rows).model.validation.accuracy).toBeLessThan(0.75);
  });

  it('says when it has no skill', () => {
    expect(train(drawn(60, (noise) => [noise(), noise(), Number(noise() > 0)])).findings).toContain(
      'not clearly better than guessing',
    );
  });

  it('says when a class is one episode, but not of a table sorted by class', () => {
    const half = (at) => Number(at >= 30);
    expect(
      train(drawn(60, (noise, at) => [at + noise(), half(at)])).model.validation.seenOnce,
    ).toEqual([0, 1]);
    const sorted = drawn(60, (noise, at) => [5 * half(at) + noise(), noise(), half(at)]);
    expect(train(sorted).model.validation.seenOnce).toEqual([]);
  });

  it('keeps clusters that do as well as one SVM, also where one holds a single class', () => {
    const clumps = (noise, at) => [[0, 1, 8][at % 3] + 0.1 * noise(), 'abc'[at % 3]];
    const { model, accuracyOn, findings } = train(drawn(90, clumps));
    expect(model.form).toBe('clustered');
    expect(findings).toContain('30 cases: one class');
    expect(accuracyOn(drawn(90, clumps, 2))).toBe(1);
  });

  it('never learns and tests on one short run, and always leaves something to learn', () => {
    const runsOf = fc.array(fc.tuple(fc.nat(2), fc.integer({ min: 1, max: 30 })), { minLength: 1 });
    const property = fc.property(runsOf, fc.constantFrom(0, 0.5), (listed, shift) => {
      const runs = Int32Array.from(
        listed.flatMap(([, length], run) => new Array(length).fill(run)),
      );
      const labels = runs.map((run) => listed[run][0]);
      const folds = assignFolds({ labels, runs }, shift);
      listed.forEach(([label, length], run) => {
        const ofClass = folds.filter((_, at) => labels[at] === label);
        if (ofClass.length > 1) expect(new Set(ofClass).size).toBeGreaterThan(1);
        if (2 * length <= ofClass.length)
          expect(new Set(folds.filter((_, at) => runs[at] === run)).size).toBe(1);
      });
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('a model', () => {
  it('is the same for the same seed', () => {
    expect(train(drawn(40, overlapping), 5).model).toEqual(train(drawn(40, overlapping), 5).model);
  });

  it('stays small on many thousands of cases, and keeps a rare class', () => {
    const many = (noise, at) =>
      at % 1000 === 500 ? [3 + 0.2 * noise(), 7, 0, 'rare'] : apart(noise, at);
    const { model, accuracyOn, classify } = train(drawn(12_000, many));
    expect(JSON.stringify(model).length).toBeLessThan(100_000);
    expect(accuracyOn(drawn(1000, many, 2))).toBeGreaterThan(0.99);
    expect(classify([3, 7, 0]).class).toBe('rare');
  });

  it('gives a known class and a chance, or a reason, for any small table', () => {
    const value = fc.constantFrom(0, 0, 1, -3.5, 1e9, 1e-9, Number.NaN);
    const table = fc.array(fc.tuple(value, value, value, fc.constantFrom('a', 'b', 'b', 3)), {
      minLength: 10,
      maxLength: 24,
    });
    const property = fc.property(table, (rows) => {
      const { waitingFor, model, classify } = train(rows);
      if (waitingFor) return;
      const answer = classify([0, 1, 0]);
      expect(model.classes).toContain(answer.class);
      expect(answer.confidence).toBeGreaterThan(0.3);
      expect(answer.confidence).toBeLessThan(1);
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });
});

it.each([
  [['a', 'grade'], 'is the target, grade'],
  [['a', 'b', 'a'], 'repeats a'],
  [Array.from({ length: 101 }, (_, at) => `t${at}`), 'at most 100'],
])('refuses wrong inputs in a configuration (%#)', (inputs, message) => {
  expect(classifierSchema.safeParse({ target: 'grade', inputs }).error.message).toContain(message);
});
