const UNITS_BYTES = { TB: 1e12, GB: 1e9, MB: 1e6, KB: 1e3 } as const;

export function sizeText(bytes: number): string {
  const [unit, unitBytes] = Object.entries(UNITS_BYTES).find(([, each]) => bytes >= each) ?? [
    'B',
    1,
  ];
  return `${Number((bytes / unitBytes).toPrecision(3))} ${unit}`;
}
