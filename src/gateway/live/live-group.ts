import type { AssetDefinition } from '../../asset/definition.js';
import { type GroupCheckpoint, GroupPipeline, groupRoot } from '../../asset/group-pipeline.js';
import { Checkpointed } from './checkpointed.js';

/** A group of assets in the daemon. */
export class LiveGroup extends Checkpointed {
  readonly pipeline: GroupPipeline;

  constructor(name: string, members: readonly AssetDefinition[], saved?: GroupCheckpoint) {
    super(groupRoot(name), members[0].sampleMs);
    this.pipeline = new GroupPipeline(name, members, saved);
  }

  override checkpoint(): GroupCheckpoint {
    return this.pipeline.save();
  }
}
