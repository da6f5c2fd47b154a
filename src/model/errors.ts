import { UserError } from "../base/user-error.ts";

export type EndpointFault = "url" | "certificate" | "key" | "model" | "down" | "timeout" | "request";

/** The endpoint cannot be used until a person mends something. */
export class EndpointError extends UserError {
  constructor(
    readonly kind: EndpointFault,
    message: string,
  ) {
    super(message);
  }
}

/** The request does not fit the window. Sending it again is pointless: the caller must make it smaller. */
export class Overflow extends Error {
  constructor(
    message: string,
    readonly window?: number,
    readonly promptTokens?: number,
  ) {
    super(message);
  }
}

/** The server refuses `tools` for this model, so they must be described in text. */
export class ToolsUnsupported extends Error {}

/** The server refuses an optional field by name. The endpoint leaves it out of the params from now on. */
export class FieldRefused extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

/** The server could not parse the call that the model wrote. It does not leave this folder. */
export class UnparsedCall extends Error {}

/**
 * A failure that may pass. It does not leave this folder. The server turned the request away ("busy"),
 * took no connection ("absent"), closed it without a word ("dropped"), or failed while working on it ("broken").
 */
export class Transient extends Error {
  constructor(
    readonly kind: "busy" | "absent" | "dropped" | "broken",
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}
