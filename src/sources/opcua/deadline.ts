export const LATE = Symbol('late');

/** The result of `work`, or LATE. Work that is late goes on, and its outcome is ignored. */
export async function within<T>(limitMs: number, work: Promise<T>): Promise<T | typeof LATE> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<typeof LATE>((resolve) => {
    // After a stall of our own, timers run before sockets are read: let a waiting reply in first.
    timer = setTimeout(() => setImmediate(resolve, LATE), limitMs);
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}
