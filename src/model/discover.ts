import { isLoading } from "./errors.ts";
import { chatModels, listModels } from "./listing.ts";
import { SERVERS, UNKNOWN_SERVER } from "./servers.ts";

export interface LocalServer {
  url: string;
  server: string;
  models: string[];
}

const USUAL_PORTS = SERVERS.flatMap(({ ports = [] }) => ports);
const TIMEOUT_MS = 1000;

/** Looks for model servers on this machine. It only asks for their model lists, and sends no key. */
export async function findLocalServers(ports: number[] = USUAL_PORTS): Promise<LocalServer[]> {
  const found = ports.map(async (port): Promise<LocalServer[]> => {
    const url = `http://127.0.0.1:${port}/v1`;
    try {
      const listing = await listModels(url, {}, TIMEOUT_MS);
      return [{ url, server: listing.server, models: chatModels(listing) }];
    } catch (error) {
      return isLoading(error) ? [{ url, server: UNKNOWN_SERVER, models: [] }] : [];
    }
  });
  return (await Promise.all(found)).flat();
}
