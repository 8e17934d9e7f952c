/** A kill loses at most this much online learning. More often would wear flash. */
const CHECKPOINT_FRAMES = 300;
const LONGEST_CHECKPOINT_PAUSE_MS = 600_000;

/** Something whose state is saved now and then, and at once when it has news. */
export abstract class Checkpointed {
  /** Its topics' root, under which its checkpoint is stored too. */
  readonly root: string;
  readonly #framesBetweenSaves: number;
  #unsavedFrames = 0;
  #hasNews = false;

  constructor(root: string, sampleMs: number) {
    this.root = root;
    this.#framesBetweenSaves = Math.min(CHECKPOINT_FRAMES, LONGEST_CHECKPOINT_PAUSE_MS / sampleMs);
  }

  abstract checkpoint(): object;

  /** 0 while there is no need to save, 1 when it is due, and 2 when a kill would lose news. */
  get urgency(): number {
    return this.#hasNews ? 2 : Number(this.#unsavedFrames >= this.#framesBetweenSaves);
  }

  countFrame(): void {
    this.#unsavedFrames++;
  }

  noteNews(): void {
    this.#hasNews = true;
  }

  markSaved(): void {
    this.#unsavedFrames = 0;
    this.#hasNews = false;
  }
}
