import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { AssetDefinition } from '../../asset/definition.js';
import { type GroupCheckpoint, groupRoot, groupsOf } from '../../asset/group-pipeline.js';
import { assetSpeaker, type Messages } from '../../asset/messages.js';
import type { Checkpoint } from '../../asset/pipeline.js';
import { UserError } from '../../user-error.js';
import type { Stores } from '../stores.js';
import type { Checkpointed } from './checkpointed.js';
import type { Obey } from './command-desk.js';
import { type AssetServices, LiveAsset } from './live-asset.js';
import { LiveGroup } from './live-group.js';
import type { LiveOutput } from './live-output.js';

/** An asset that has only moved within the file is the same asset. */
const withoutPlaces = (asset: AssetDefinition): object => ({
  ...asset,
  inputs: asset.inputs.map((input) => ({ ...input, writtenAt: '' })),
});

/** The daemon's assets and groups, by the root of their topics. */
export class LiveAssets {
  readonly #output: LiveOutput;
  readonly #services: AssetServices;
  #assets = new Map<string, LiveAsset>();
  #groups = new Map<string, LiveGroup>();

  constructor({ history, models }: Stores, output: LiveOutput, log: Logger) {
    this.#output = output;
    this.#services = {
      history,
      models,
      log,
      send: (messages) => this.send(messages),
      groupOf: ({ group }) =>
        group === undefined ? undefined : this.#groups.get(groupRoot(group))?.pipeline,
    };
  }

  get assets(): LiveAsset[] {
    return [...this.#assets.values()];
  }

  get groups(): LiveGroup[] {
    return [...this.#groups.values()];
  }

  get checkpointed(): Checkpointed[] {
    return [...this.#assets.values(), ...this.#groups.values()];
  }

  get retainedTopics(): string[] {
    return [...this.#assets.values(), ...this.#groups.values()].flatMap(({ root, pipeline }) =>
      pipeline.subtopics.map((subtopic) => `${root}/${subtopic}`),
    );
  }

  /** Unchanged assets run on. Returns what has gone, so that it can be saved. */
  configure(definitions: readonly AssetDefinition[]): Checkpointed[] {
    this.#endRounds();
    const before = this.checkpointed;
    const assets = definitions.map((definition) => this.#assetFor(definition));
    const groups = [...groupsOf(definitions)].map(
      ([name, members]) =>
        new LiveGroup(
          name,
          members,
          this.#savedFor(groupRoot(name)) as GroupCheckpoint | undefined,
        ),
    );
    this.#assets = new Map(assets.map((asset) => [asset.root, asset]));
    this.#groups = new Map(groups.map((group) => [group.root, group]));
    this.#output.startAfresh();
    return before.filter(({ root }) => !this.#find(root));
  }

  restartWindows(): void {
    this.#endRounds();
    for (const asset of this.#assets.values()) asset.restartWindows();
    this.#output.startAfresh();
  }

  send(messages: Messages): void {
    const { root } = messages.speaker;
    this.#groups.get(root)?.countFrame();
    // An event that a restart forgot would be told twice.
    if (messages.events.length > 0) this.#find(root)?.noteNews();
    this.#output.send(messages);
  }

  obeyerOf(root: string): Obey | undefined {
    const [asset, group] = [this.#assets.get(root), this.#groups.get(root)];
    if (asset) return (command, nowMs) => asset.obey(command, nowMs);
    if (!group) return undefined;
    return (command, nowMs) => {
      if (command.action === 'reset') throw new UserError('a group is reset one member at a time');
      if (command.action === 'lab') throw new UserError('a lab result is sent to its asset');
      if (command.action === 'accept')
        for (const member of this.#assets.values()) member.noteNews();
      return group.pipeline.obey(command, nowMs);
    };
  }

  #find(root: string): Checkpointed | undefined {
    return this.#assets.get(root) ?? this.#groups.get(root);
  }

  #endRounds(): void {
    for (const { pipeline } of this.#groups.values())
      for (const messages of pipeline.endRound()) this.send(messages);
  }

  #savedFor(root: string): unknown {
    return this.#find(root)?.checkpoint() ?? this.#services.models.checkpoint(root);
  }

  #assetFor(definition: AssetDefinition): LiveAsset {
    const { root } = assetSpeaker(definition);
    const running = this.#assets.get(root);
    if (running && isDeepStrictEqual(withoutPlaces(running.definition), withoutPlaces(definition)))
      return running;
    return new LiveAsset(
      definition,
      this.#services,
      this.#savedFor(root) as Checkpoint | undefined,
    );
  }
}
