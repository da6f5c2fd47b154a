/** The ways in which Loa is asked to end. */
export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const whenSignalled = (): Promise<unknown> =>
  new Promise((resolve) => {
    for (const signal of SIGNALS) process.once(signal, resolve);
  });
