// Sets a visitor's trait, and prints their home page and their profile.

import createClient from "openapi-fetch";
import type { paths } from "./vitrine.js";

const [address, visitorId] = process.argv.slice(2);
const key = process.env.VITRINE_KEY;
const vitrine = createClient<paths>({
  baseUrl: `http://${address}`,
  headers: key ? { authorization: `Bearer ${key}` } : {},
});

/** Returns a call's answer, or throws its error. */
function answer<T>({ data, error }: { data?: T; error?: { error: { message: string } } }): T {
  if (data === undefined) throw new Error(error?.error.message);
  return data;
}

answer(await vitrine.PATCH("/v1/profile/traits", { body: { visitorId, traits: { tier: "gold" } } }));

const page = answer(await vitrine.POST("/v1/home", { body: { visitorId, carousels: 4, slots: 6 } }));
for (const carousel of page.carousels) {
  console.log(`row: ${carousel.title}`);
  for (const card of carousel.cards) console.log(`  card: ${card.title}`);
}

const { profile } = answer(await vitrine.GET("/v1/profile", { params: { query: { visitorId } } }));
console.log(`tier: ${profile?.traits?.tier}`);
console.log(`orders: ${profile?.orders}`);
