import { setDebugLogger, setErrorLogger, setWarningLogger } from 'node-opcua-client';

/**
 * The library prints to stdout, at every failed attempt, and may dump a whole request with its
 * log-in. Whatever matters also reaches us as an error, so its own text is dropped.
 */
export function silenceLibrary(): void {
  for (const setLogger of [setDebugLogger, setWarningLogger, setErrorLogger]) setLogger(() => {});
}
