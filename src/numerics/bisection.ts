/** The last index whose key is at most `limit`, or −1. Keys rise with the index. */
export function lastAtMost(
  length: number,
  keyAt: (index: number) => number,
  limit: number,
): number {
  let low = -1;
  let high = length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (keyAt(middle) <= limit) low = middle;
    else high = middle;
  }
  return low;
}
