export const LONGEST_SHELVING_MS = 7 * 86_400_000;

/** Recorded with the event that a command causes. */
export interface Signature {
  readonly by?: string;
  readonly note?: string;
}

/** `alert` is an id, so a command that comes late cannot act on a later episode. */
export type AlertCommand = Signature &
  (
    | { readonly action: 'acknowledge' | 'accept' | 'unshelve'; readonly alert: string }
    | { readonly action: 'shelve'; readonly alert: string; readonly forMs: number }
  );

export type Command = AlertCommand | (Signature & { readonly action: 'reset' });
