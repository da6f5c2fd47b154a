/** A fault that a person can mend. Its message names the cause and the next move, and is shown with no stack trace. */
export class UserError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
