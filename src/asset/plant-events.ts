import type { AssetEvent } from './messages.js';

/** Turns changes in whether the asset runs, and in which sensors are frozen, into events. */
export class PlantEvents {
  #running?: boolean;
  #frozen: readonly string[] = [];

  step(running: boolean | null, frozen: readonly string[], events: AssetEvent[]): void {
    if (running !== null) {
      if (this.#running === true && !running) events.push({ kind: 'stopped', text: 'Stopped' });
      if (this.#running === false && running) events.push({ kind: 'started', text: 'Started' });
      this.#running = running;
    }
    if (frozen.length === 0 && this.#frozen.length === 0) return;
    for (const tag of frozen.filter((each) => !this.#frozen.includes(each))) {
      events.push({ kind: 'frozen', text: `${tag} has stopped moving, and is not believed`, tag });
    }
    for (const tag of this.#frozen.filter((each) => !frozen.includes(each))) {
      events.push({ kind: 'thawed', text: `${tag} is moving again`, tag });
    }
    this.#frozen = [...frozen];
  }
}
