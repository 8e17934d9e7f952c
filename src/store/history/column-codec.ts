// Plant values mostly have few digits or were float32 on the wire, so a column is stored in the
// narrowest form that gives every value back exactly. That is many times faster than deflate.

const FORMS = [Float64Array, Float32Array, Uint32Array, Uint16Array, Uint8Array] as const;
const [FLOAT64, FLOAT32, UINT32, UINT16, UINT8, CONSTANT] = [0, 1, 2, 3, 4, 5];
const MAX_SCALE = 1e9;
/** Three doubles: the form, the scale and the base. A stored integer n means (base + n) / scale. */
const HEADER_BYTES = 24;

export function encodeColumns(columns: readonly Float64Array[]): Buffer {
  const forms = columns.map(narrowestForm);
  const sizes = forms.map(({ form }, column) =>
    paddedBytes(form === CONSTANT ? 0 : columns[column].length * FORMS[form].BYTES_PER_ELEMENT),
  );
  const bytes = new ArrayBuffer(sizes.reduce((sum, size) => sum + HEADER_BYTES + size, 0));
  let at = 0;
  forms.forEach(({ form, scale = 1, base = 0 }, column) => {
    new Float64Array(bytes, at, 3).set([form, scale, base]);
    at += HEADER_BYTES;
    if (form === CONSTANT) return;
    const values = columns[column];
    const stored = form < UINT32 ? values : scaled(values, noValueCode(form), scale, base);
    new FORMS[form](bytes, at, values.length).set(stored);
    at += sizes[column];
  });
  return Buffer.from(bytes);
}

/** Columns of `length` values each; those that are not `wanted` are left undefined. */
export function decodeColumns(
  data: Uint8Array,
  length: number,
  wanted: (column: number) => boolean,
): (Float64Array | undefined)[] {
  const { buffer, byteOffset } = data.byteOffset % 8 === 0 ? data : new Uint8Array(data);
  const bytes = buffer as ArrayBuffer;
  const columns: (Float64Array | undefined)[] = [];
  for (let at = byteOffset; at < byteOffset + data.length; ) {
    const [form, scale, base] = new Float64Array(bytes, at, 3);
    at += HEADER_BYTES;
    const stored = form === CONSTANT ? undefined : new FORMS[form](bytes, at, length);
    at += paddedBytes(stored?.byteLength ?? 0);
    if (!wanted(columns.length)) {
      columns.push(undefined);
      continue;
    }
    const values = stored ? new Float64Array(stored) : new Float64Array(length).fill(base);
    if (stored && form >= UINT32) unscale(values, noValueCode(form), scale, base);
    columns.push(values);
  }
  return columns;
}

const paddedBytes = (bytes: number): number => Math.ceil(bytes / 8) * 8;
const noValueCode = (form: number): number => 256 ** FORMS[form].BYTES_PER_ELEMENT - 1;

function unscale(values: Float64Array, noValue: number, scale: number, base: number): void {
  for (let i = 0; i < values.length; i++) {
    values[i] = values[i] === noValue ? Number.NaN : (base + values[i]) / scale;
  }
}

function scaled(values: Float64Array, noValue: number, scale: number, base: number): Uint32Array {
  const codes = new Uint32Array(values.length);
  for (let i = 0; i < values.length; i++) {
    codes[i] = Number.isNaN(values[i]) ? noValue : Math.round(values[i] * scale) - base;
  }
  return codes;
}

function narrowestForm(values: Float64Array): { form: number; scale?: number; base?: number } {
  if (values.every((value) => Object.is(value, values[0]))) {
    return { form: CONSTANT, base: values[0] };
  }
  for (let scale = 1; scale <= MAX_SCALE; scale *= 10) {
    const span = integerSpan(values, scale);
    if (!span) continue;
    const form = [UINT8, UINT16, UINT32].find((each) => span.high - span.low < noValueCode(each));
    if (form !== undefined) return { form, scale, base: span.low };
    break;
  }
  return { form: fitsFloat32(values) ? FLOAT32 : FLOAT64 };
}

export function fitsFloat32(values: Float64Array): boolean {
  return values.every((value) => Object.is(Math.fround(value), value));
}

/** The least and greatest of the values times `scale`, if those are whole and lose nothing. */
function integerSpan(
  values: Float64Array,
  scale: number,
): { low: number; high: number } | undefined {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (Number.isNaN(value)) continue;
    const whole = Math.round(value * scale);
    if (whole / scale !== value || (value === 0 && 1 / value < 0)) return undefined;
    if (whole < low) low = whole;
    if (whole > high) high = whole;
  }
  return Number.isSafeInteger(low) && Number.isSafeInteger(high) ? { low, high } : undefined;
}
