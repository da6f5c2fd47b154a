/** The Agent Client Protocol's methods, by which an editor drives Loa. */
import { agent, PROTOCOL_VERSION, RequestError, type Stream } from "@agentclientprotocol/sdk";
import { version } from "../../package.json";
import { messageOf } from "../base/user-error.ts";
import { type AcpOptions, SESSION_MODES, Session, SLASH_COMMANDS } from "./session.ts";

const INTERNAL_ERROR = -32603;

/** Serves until the editor leaves or `ended` settles. A task in hand is then stopped, and can be resumed. */
export async function serveAcp(stream: Stream, options: AcpOptions, ended: Promise<unknown>): Promise<void> {
  const sessions = new Map<string, Session>();
  const sessionOf = ({ sessionId }: { sessionId: string }) => {
    const session = sessions.get(sessionId);
    if (!session) throw RequestError.sessionNotFound(sessionId);
    return session;
  };

  const connection = agent({ name: "loa" })
    .onRequest("initialize", () => ({
      protocolVersion: PROTOCOL_VERSION,
      agentInfo: { name: "loa", title: "Loa", version },
      agentCapabilities: {
        promptCapabilities: { embeddedContext: true, image: true },
        mcpCapabilities: { http: true },
      },
      authMethods: [],
    }))
    .onRequest("session/new", ({ params }) =>
      explained(() => {
        const session = new Session(connection.client, options, params);
        sessions.set(session.id, session);
        // An editor drops an update for a session that it has not yet been told of.
        setTimeout(() =>
          session.send({ sessionUpdate: "available_commands_update", availableCommands: SLASH_COMMANDS }),
        );
        return { sessionId: session.id, modes: { currentModeId: session.mode, availableModes: [...SESSION_MODES] } };
      }),
    )
    .onRequest("session/set_mode", ({ params }) => {
      const mode = SESSION_MODES.find(({ id }) => id === params.modeId);
      if (!mode) throw RequestError.invalidParams(undefined, `there is no mode ${params.modeId}`);
      sessionOf(params).mode = mode.id;
      return {};
    })
    .onRequest("session/prompt", ({ params }) =>
      explained(async () => ({ stopReason: await sessionOf(params).prompt(params.prompt) })),
    )
    .onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(stream);

  await Promise.race([connection.closed, ended]);
  await Promise.all(sessions.values().map((session) => session.cancel()));
}

/** Editors show an error's message, where the SDK would put only "Internal error". */
async function explained<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof RequestError ? error : new RequestError(INTERNAL_ERROR, messageOf(error));
  }
}
