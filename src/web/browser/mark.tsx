import type { JSX } from 'preact';
import type { Standing } from '../page/views.js';
import { useScreen } from './screen.js';

const RING = 'M8 2a6 6 0 100 12A6 6 0 008 2zm0 1.8a4.2 4.2 0 110 8.4 4.2 4.2 0 010-8.4z';
const CROSSED =
  'M1 1h14v14H1zm4.4 3L4 5.4 6.6 8 4 10.6 5.4 12 8 9.4l2.6 2.6 1.4-1.4L9.4 8 12 5.4 10.6 4 8 6.6z';
const TICK = 'M6.3 13 1.5 8.2l1.6-1.6 3.2 3.2 6.6-6.6 1.6 1.6z';

/** Each standing has a shape and a word, so that colour is never the only sign. */
const SHAPES = {
  alert: 'M8 .5 16 15H0zM7 5.5v5h2v-5zm0 6v2h2v-2z',
  acknowledged: 'M8 .5 16 15H0zm0 4.2L3.4 13h9.2z',
  stale: CROSSED,
  'no data': CROSSED,
  anomalous: 'M8 0l8 8-8 8-8-8zm0 3L3 8l5 5 5-5z',
  advice: 'M1 6h7V2l7 6-7 6v-4H1z',
  shelved: 'M3 2h3.5v12H3zm6.5 0H13v12H9.5z',
  novel: 'M8 0l2 6 6 2-6 2-2 6-2-6-6-2 6-2z',
  waiting: RING,
  learning: RING,
  'on target': TICK,
  normal: TICK,
  running: 'M8 4a4 4 0 100 8 4 4 0 000-8z',
  stopped: 'M3 3h10v10H3z',
  up: 'M8 1l7 8h-4.5v6h-5V9H1z',
  down: 'M8 15l7-8h-4.5V1h-5v6H1z',
} satisfies Record<Standing | 'up' | 'down', string>;

export function Mark({ shape }: { shape: keyof typeof SHAPES }): JSX.Element {
  return (
    <svg class="mark" viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[shape]} fill-rule="evenodd" />
    </svg>
  );
}

export function Badge({ standing, text }: { standing: Standing; text?: string }): JSX.Element {
  const { words } = useScreen();
  return (
    <span class="badge" data-standing={standing}>
      <Mark shape={standing} />
      {text ?? words.standing[standing]}
    </span>
  );
}
