import type { Frame, FrameLayout } from '../../asset/frame.js';
import type { GroupPipeline } from '../../asset/group-pipeline.js';
import type { AssetModels } from '../../asset/model-parts.js';
import type { AssetPipeline } from '../../asset/pipeline.js';
import type { Heading, SourceView, Upkeep } from './views.js';

export interface ViewedAsset {
  readonly pipeline: AssetPipeline;
  readonly models: AssetModels;
}

export interface ViewedSource {
  readonly health: SourceView;
  readonly tagNames: readonly string[];
  readonly latest?: {
    readonly values: readonly (number | bigint | boolean | string | null)[];
    readonly quality: ReadonlyMap<number, string>;
  };
}

/** The running gateway at one instant, as the page needs it. */
export interface PlantView
  extends Pick<Heading, 'gateway' | 'nowMs' | 'timeZone' | 'hasPassword' | 'clockIsSet'> {
  readonly assets: readonly ViewedAsset[];
  readonly groups: readonly GroupPipeline[];
  readonly sources: readonly ViewedSource[];
  upkeep(): Upkeep;
  /** The payload of a retained topic, less its times. */
  shownOn(topic: string): object | undefined;
  frames(
    layout: FrameLayout,
    range: { fromMs: number; toMs: number; gapMs: number },
  ): Iterable<Frame>;
  /** Returns the reason if it is refused. */
  takeCommand(root: string, payload: Buffer): string | undefined;
}
