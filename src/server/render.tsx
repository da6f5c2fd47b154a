/** From an address to a page. The first response and the live stream both come from here. */
import { App, type Screen } from "../../views/frame.tsx";
import { Fault } from "../../views/refusals.tsx";
import { UserError } from "../base/user-error.ts";
import { railOf } from "./data/rail.ts";
import type { Query } from "./query.ts";
import { Recent } from "./recent.ts";
import { type Region, regionsOf } from "./regions.ts";
import { plainScreen } from "./screens/plain.tsx";
import { SCREENS } from "./screens/screens.tsx";
import type { ServerState } from "./server-state.ts";

interface Page {
  screen: Screen;
  found: boolean;
  html: string;
  version: string;
  regions: Region;
}

/** What browsers may be showing, by version. One whose version has dropped out gets the whole page again. */
export const versions = new Recent<Region>(48);

export function render(serverState: ServerState, name: string, query: Query): Page {
  const { screen, found } = screenOf(serverState, name, query);
  const html = String(<App screen={screen} rail={railOf(serverState, screen.place, query.most)} />);
  const version = Bun.hash(html).toString(36);
  return { screen, found, html, version, regions: versions.get(version) ?? versions.set(version, regionsOf(html)) };
}

function screenOf(serverState: ServerState, name: string, query: Query): { screen: Screen; found: boolean } {
  try {
    const show = SCREENS.get(name);
    if (!show) throw new UserError("There is no such page. Choose a task, or start a new one.");
    return { screen: show(serverState, query), found: true };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { screen: plainScreen("Nothing to show", <Fault message={error.message} />), found: false };
  }
}
