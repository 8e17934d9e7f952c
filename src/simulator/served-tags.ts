/** A simulated plant's present value for a tag; null is served as a failed reading. */
export type ReadPlantTag = (tag: string) => number | boolean | string | null;

export interface PlantServer {
  /** The loopback port that it listens on. */
  readonly port: number;
  close(): Promise<void>;
}
