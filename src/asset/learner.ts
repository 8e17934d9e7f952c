import type { TrainedModel } from './model-parts.js';

/** What an analytic has learned online, and the model that it started from. */
export interface SavedLearning {
  readonly fitKey: string;
  readonly modelVersion: number;
  readonly state: unknown;
}

/** Builds an analytic from its model, what it had learned since, and the one that it replaces. */
export type BuildAnalytic<Analytic> = (
  model?: TrainedModel,
  state?: unknown,
  replaced?: object,
) => Analytic;

export type MakeLearner = <Analytic extends object>(
  part: string,
  build: BuildAnalytic<Analytic>,
) => Learner<Analytic>;

/** Keeps one analytic in step with its newest model, and carries its learning over a restart. */
export class Learner<Analytic extends object> {
  readonly part: string;
  readonly #fitKey: string;
  readonly #build: BuildAnalytic<Analytic>;
  #model?: TrainedModel;
  analytic: Analytic;

  constructor(
    { part, fitKey }: { part: string; fitKey: string },
    build: BuildAnalytic<Analytic>,
    model?: TrainedModel,
    saved?: SavedLearning,
  ) {
    this.part = part;
    this.#fitKey = fitKey;
    this.#build = build;
    this.#model = model;
    const stillFits = saved?.fitKey === fitKey && saved.modelVersion === (model?.version ?? 0);
    this.analytic = build(model, stillFits ? saved.state : undefined);
  }

  /** Returns whether the model is a different one. */
  use(model?: TrainedModel): boolean {
    const isSameVersion = model?.version === this.#model?.version;
    if (isSameVersion && model?.released === this.#model?.released) return false;
    this.#model = model;
    this.analytic = this.#build(
      model,
      isSameVersion ? this.save().state : undefined,
      this.analytic,
    );
    return true;
  }

  save(): SavedLearning {
    const state = (this.analytic as { save?(): unknown }).save?.();
    return { fitKey: this.#fitKey, modelVersion: this.#model?.version ?? 0, state };
  }
}
