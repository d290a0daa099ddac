// Stands between a browser and Vitrine, to show what is sent and to make outages. It works for any browser.

import { once } from "node:events";
import { createServer, request as forward } from "node:http";

/**
 * Relays to `target` until the test `t` ends. `relay.api` says what becomes of calls to the API: they are "up",
 * or they "hang", are "cut" or get a status.
 */
export async function startRelay(t, target) {
  const relay = { api: "up", homes: [], events: [] };
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => []));
    const api = request.url.startsWith("/v1/") ? relay.api : "up";
    if (body.length && request.url === "/v1/home") relay.homes.push(JSON.parse(body));
    if (body.length && request.url === "/v1/events") relay.events.push(...JSON.parse(body).events);
    if (api === "hang") return;
    if (api === "cut") return response.destroy();
    if (api !== "up") return response.writeHead(api, { "access-control-allow-origin": "*" }).end("{}");
    const { method, headers } = request;
    forward(target + request.url, { method, headers }, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)))
      .on("error", () => response.destroy())
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  relay.url = `http://127.0.0.1:${server.address().port}`;
  relay.sent = (type) => relay.events.filter((event) => event.type === `EVENT_TYPE_${type}`);
  return relay;
}
