import { createContext } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { PlantTime } from './plant-time.js';
import type { Words } from './words/english.js';

/** What every part of the page may need. */
export interface Screen {
  readonly words: Words;
  readonly time: PlantTime;
  /** By the gateway's clock, when it last answered. */
  readonly nowMs: number;
  readonly isLost: boolean;
  /** Asks the gateway now, and not at the next second. */
  refresh(): void;
}

export const ScreenContext = createContext<Screen | undefined>(undefined);

export const useScreen = (): Screen => useContext(ScreenContext) as Screen;

export const remembered = (key: string): string | undefined =>
  localStorage.getItem(`trimtab.${key}`) ?? undefined;

export const remember = (key: string, value: string): void =>
  localStorage.setItem(`trimtab.${key}`, value);

/** State that this browser keeps. */
export function useRemembered(key: string, initial: string): [string, (value: string) => void] {
  const [value, setValue] = useState(() => remembered(key) ?? initial);
  const set = (next: string): void => {
    setValue(next);
    remember(key, next);
  };
  return [value, set];
}

export const assetLink = (asset: string): string => `#${new URLSearchParams({ asset })}`;
