/** A fault that a person can mend. Its message names the cause and the next move, and is shown with no stack trace. */
export class UserError extends Error {}

/** For a `catch` that handles only a `UserError`: any other error is thrown on. */
export function asUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The result, or undefined if there is a fault: a file may go, or be closed to this user, while it is looked at. */
export function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export const DISK_FULL = "The disk is full. Make room, then go on with `loa resume`, or give the command again.";

/** Whether a fault comes of a full disk or quota, as the system, SQLite or a message around theirs says it. */
export const isDiskFull = (error: unknown): boolean =>
  /ENOSPC: |EDQUOT: |disk is full|SQLITE_IOERR_SHMSIZE/.test(
    `${(error as { code?: string })?.code} ${messageOf(error)}`,
  );
