/**
 * Renders `count` items as the fewest even parts that it finds to be within `maxBytes` each. If
 * one item alone is larger, so is its part.
 */
export function splitToFit(
  count: number,
  maxBytes: number,
  render: (from: number, to: number, part: number, parts: number) => Buffer,
): Buffer[] {
  for (let parts = 1; ; ) {
    const edge = (part: number): number => Math.floor((part * count) / parts);
    const payloads = Array.from({ length: parts }, (_, part) =>
      render(edge(part), edge(part + 1), part + 1, parts),
    );
    const largestBytes = payloads.reduce((bytes, { length }) => Math.max(bytes, length), 0);
    if (largestBytes <= maxBytes || parts >= count) return payloads;
    parts = Math.min(count, Math.ceil(parts * 1.1 * (largestBytes / Math.max(1, maxBytes))));
  }
}
