// A chart as plain data, which the server makes and the browser draws.

/** NaN, which JSON turns into null, is no value and breaks a line. */
export type Values = readonly number[];

/** A part that a layer plays, or the number of a cluster. */
export type Tone = 'faint' | 'grey' | 'plain' | 'main' | 'other' | 'good' | 'bad' | number;

interface Marks {
  /** Left out, the layer is not in the legend. */
  readonly label?: string;
  readonly tone: Tone;
  readonly x: Values;
  readonly y: Values;
}

export type Layer =
  | (Marks & { readonly kind: 'line' | 'bars' })
  | (Marks & { readonly kind: 'dots'; readonly sizePx?: number })
  /** From `low` up to `y`. */
  | (Marks & { readonly kind: 'band'; readonly low: Values });

export interface Axis {
  readonly label?: string;
  readonly range?: readonly [number, number];
}

export interface Chart {
  /** With `timeZone`, x is in Unix seconds. `isRecent` times need no year, and hours no date. */
  readonly x: Axis & {
    readonly timeZone?: string;
    readonly isRecent?: boolean;
    readonly isWhole?: boolean;
  };
  /** With `names`, y is a place among them. */
  readonly y: Axis & { readonly isLog?: boolean; readonly names?: readonly string[] };
  /** The first is drawn at the back. */
  readonly layers: readonly Layer[];
  /** Dashed lines across the chart. */
  readonly levels?: readonly { readonly y: number; readonly label: string }[];
  /** Shaded stretches of x. */
  readonly spans?: readonly { readonly from: number; readonly to: number; readonly tone: Tone }[];
  /** A point drawn over all else, with its label beside it. */
  readonly marker?: {
    readonly x: number;
    readonly y: number;
    readonly label: string;
    readonly tone: Tone;
  };
  /** Nodes, numbered from 1, and the pairs of them that are joined. Drawn over the layers. */
  readonly graph?: {
    readonly x: Values;
    readonly y: Values;
    readonly edges: readonly (readonly [number, number])[];
    /** Left out, each node has its cluster's colour. */
    readonly tone?: Tone;
  };
}
