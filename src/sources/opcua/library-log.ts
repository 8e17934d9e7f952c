import { setDebugLogger, setErrorLogger, setWarningLogger } from 'node-opcua-client';

/**
 * The library prints to stdout, at every failed attempt, and may dump a whole request with its
 * log-in. Whatever matters also reaches us as an error, so its own text is dropped.
 */
export function silenceLibrary(): void {
  for (const setLogger of [setDebugLogger, setWarningLogger, setErrorLogger]) setLogger(() => {});
  // One warning bypasses those: for each value, in each scan, whose status is a vendor's own.
  const { warn } = console;
  console.warn = (...parts) => {
    if (!String(parts[0]).startsWith('expecting a known StatusCode')) warn(...parts);
  };
}
