import { destination, type Logger, pino, stdTimeFunctions } from 'pino';

/** JSON lines on stderr, since stdout is for results. */
export function createLog(level: string): Logger {
  const options = {
    level,
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  return pino(options, destination(2));
}
