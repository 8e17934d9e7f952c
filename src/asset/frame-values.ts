const SLAB_VALUES = 1024;

let slab = new ArrayBuffer(0);
let usedValues = Infinity;

/** Zeros for one frame. Small ones are cut from a shared buffer, since each buffer costs a malloc. */
export function newFrameValues(count: number): Float64Array {
  if (count > SLAB_VALUES / 4) return new Float64Array(count);
  if (usedValues + count > SLAB_VALUES) {
    slab = new ArrayBuffer(SLAB_VALUES * Float64Array.BYTES_PER_ELEMENT);
    usedValues = 0;
  }
  const values = new Float64Array(slab, usedValues * Float64Array.BYTES_PER_ELEMENT, count);
  usedValues += count;
  return values;
}
