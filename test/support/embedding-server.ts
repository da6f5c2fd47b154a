/** A server for embeddings that keeps every text which it is sent. `env` points Loa at it. */
export function serveEmbeddings() {
  const inputs: string[] = [];
  const server = Bun.serve({
    port: 0,
    hostname: "127.0.0.1",
    async fetch(request) {
      const { input } = (await request.json()) as { input: string[] };
      inputs.push(...input);
      return Response.json({ data: input.map((_, index) => ({ index, embedding: [1, 2] })) });
    },
  });
  const env = { LOA_EMBEDDING_MODEL: "m", LOA_EMBEDDING_BASE_URL: server.url.href };
  return { inputs, env, [Symbol.dispose]: () => void server.stop(true) };
}
