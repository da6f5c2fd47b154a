/** Waits for work, and keeps the process alive meanwhile. Gives undefined if `ms` pass first; the work goes on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const { promise: late, resolve } = Promise.withResolvers<undefined>();
  const timer = setTimeout(resolve, Math.min(ms, 2 ** 31 - 1));
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
