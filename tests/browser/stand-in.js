// Adds what the server lacks to its real answers: markets, filters, related tokens and further rows.

export async function standIn(page, vitrine) {
  await page.route(/\/v1\/(home|related|collection|events)/, async (route) => {
    const { pathname, searchParams } = new URL(route.request().url());
    const { market: _market, filter: _filter, pageToken, ...fields } = route.request().postDataJSON() ?? Object.fromEntries(searchParams);
    const shown = pageToken?.split(",") ?? [];
    if (fields.events) fields.events = fields.events.map(({ market: _market, ...event }) => event);
    if (pathname === "/v1/home") fields.exclude = [...fields.exclude, ...shown];
    const json = await (pathname === "/v1/collection"
      ? vitrine.storefront.get(`${pathname}?${new URLSearchParams(fields)}`)
      : vitrine.storefront.post(pathname, fields)
    ).catch(() => ({}));
    if (json.carousels) json.nextPageToken = pageToken ? "" : json.carousels.flatMap(({ cards }) => cards.map(({ id }) => id)).join();
    if (json.similar) json.similarToken = (await vitrine.admin.post("/v1/listing/token", { search: "similar" })).attributionToken;
    await route.fulfill({ json, headers: { "access-control-allow-origin": "*" } });
  });
}
