"""Writes the catalogue, what Shopify says of it, and the feeds' runs."""

import os
import time

from server import request, wait_for, webhook

FEEDS = """
[feeds.default]
products = { kind = "catalog", source = "feed", quiet = "0s" }
missing = { kind = "events", source = "no-such-folder" }
"""


def products(server):
    rows = [
        {"id": f"p{n}", "title": f"Product {n}", "category": ["Shop", f"Aisle {n % 4}"], "brand": f"Brand {n % 3}",
         "price": f"{10 + n}.00", "cost": "4.00", "currency": "EUR", "tags": ["gift"] * (n % 5 == 0)}
        for n in range(60)
    ]
    tee = {
        "groupId": "tee", "title": "Tee", "handle": "plain-tee", "category": ["Shop", "Tees"], "brand": "Alder",
        "seller": "Mill", "url": "/tee", "imageUrl": "/tee.jpg", "tags": ["cotton", "summer"], "currency": "EUR",
        "publishTime": "2019-05-01T00:00:00Z", "cost": "8.00", "price": "22.00",
    }
    sales = {"s": ("2001", "2002", "5.00"), "m": ("2003", "2200", "17.00"), "l": ("2201", "2202", "6.00")}
    for size, (start, end, price) in sales.items():
        rows.append(tee | {
            "id": f"tee-{size}", "sku": f"TEE-{size.upper()}", "salePrice": price,
            "saleStartTime": f"{start}-01-01T00:00:00Z", "saleEndTime": f"{end}-01-01T00:00:00Z",
            "attributes": [{"name": "size", "value": size}, {"name": "colour", "value": "red"}],
        })
    rows.append(tee | {"id": "tee-xl", "price": "1.00", "inStock": False})
    server.call("POST", "/v1/products", {"products": rows})
    translation = {"id": "tee", "locale": "de", "title": "Hemd für alle", "url": "/de/hemd"}
    server.call("POST", "/v1/products", {"products": [translation]})
    server.call("POST", "/v1/products/remove", {"ids": ["p59"]})
    server.call("POST", "/v1/products/unpublish", {"ids": ["p58"]})
    server.call("POST", "/v1/stock", {"updates": [{"productId": "p0", "inStock": False}]})


def mixcards(server):
    metrics = ["conversion", "addToCartRate", "revenue", "margin", "units", "clickThrough", "trend"]
    coefficients = {name: n + 0.5 for n, name in enumerate(metrics)}
    for mixcard in [
        {"slug": "stars", "title": "Stars", "coefficients": {"units": 1}},
        {"slug": "all", "title": "All", "coefficients": coefficients, "category": "Shop", "brand": "Brand 1", "homeRow": 9},
        {"slug": "dropped", "coefficients": {"trend": -1}},
    ]:
        server.call("PUT", "/v1/mixcards", {"mixcard": mixcard})
    server.call("DELETE", "/v1/mixcards?slug=dropped")


def collected(server, site):
    for collector, path in [("products", "/products/lamp"), ("journal", "/journal/walking")]:
        url = f"http://{site}{path}"
        page = {"url": url, "contentHash": "abc"}
        server.call("POST", "/v1/events", {"events": [{"visitorId": "reader", "type": "EVENT_TYPE_VIEW", "page": page}]})
        server.call("POST", "/v1/collectors/run", {"collector": collector, "urls": [url]})
        assert server.call("GET", f"/v1/collectors/items?collector={collector}")["items"]


def polled_card(server):
    """Waits for the poller, and returns the id of its first card."""
    queries = lambda: server.call("GET", "/v1/poller/queries")["queries"]
    return wait_for("a polled card", lambda: [it["cardId"] for it in queries() if it["landingUrl"]])[0]


def feeds(server):
    os.makedirs("feed", exist_ok=True)
    with open("feed/products.csv", "w") as file:
        file.write("id,title,price,currency\nfed,From a feed,3.00,EUR\nbad,Bad price,x,EUR\n")
    time.sleep(0.1)
    for feed in ["products", "products", "missing"]:
        wait_for("a run", lambda: server.send(request("POST", "/v1/feeds/run", {"feed": feed}))[0] == 200)
    for options in ["", "&dryRun=true"]:
        server.call("POST", f"/v1/feeds/upload?kind=FEED_KIND_CATALOG&name=up.csv{options}", "id,title\nup,Uploaded\n")


def shopify_product(number, handle, day, policy="deny"):
    variant = {"option1": "S", "sku": handle.upper(), "price": "15.00", "compare_at_price": "20.00",
               "inventory_item_id": number * 10, "inventory_quantity": 3, "inventory_policy": policy}
    return webhook("products/update", {
        "id": number, "handle": handle, "title": handle.title(), "product_type": "Hats", "status": "active",
        "tags": "wool", "published_at": "2020-01-01T00:00:00Z", "updated_at": f"2020-02-{day:02}T00:00:00Z",
        "options": [{"name": "Size"}], "variants": [variant],
    })


def shopify_level(number, location, available, day):
    return webhook("inventory_levels/update", {
        "inventory_item_id": number * 10, "location_id": location, "available": available,
        "updated_at": f"2020-02-{day:02}T00:00:00Z",
    })


def shopify(server):
    untracked = {"id": 40, "tracked": False, "updated_at": "2020-02-09T00:00:00Z"}
    for call in [
        *[shopify_product(number, handle, 5) for number, handle in enumerate(["cap", "beret", "fez", "hood", "toque"], 1)],
        shopify_product(6, "bonnet", 5, "continue"),
        shopify_product(7, "boater", 5),
        shopify_level(1, 1, 2, 6),
        shopify_level(1, 2, 1, 7),
        shopify_level(2, 1, 2, 6),
        shopify_level(2, 2, 1, 7),
        shopify_level(8, 1, 0, 9),
        webhook("inventory_items/update", untracked),
        webhook("products/delete", {"id": 5}),
    ]:
        server.must(call)


def shopify_later():
    """Webhooks whose outcome depends on the memos that those above have left."""
    return [
        shopify_level(1, 1, 0, 8),  # The cap is still at its other location.
        shopify_level(1, 2, 0, 6),  # That has a later count.
        shopify_level(2, 1, 0, 8),
        shopify_level(2, 2, 0, 8),  # The beret sells out.
        webhook("products/delete", {"id": 3}),
        shopify_level(4, 1, 0, 8),  # The hood has since ceased to be tracked.
        shopify_product(5, "toque", 9),  # It stays deleted.
        shopify_level(6, 1, 0, 8),  # The bonnet takes back orders.
        shopify_product(9, "boater", 4),  # Another product has had the handle since.
        shopify_product(8, "turban", 5),  # Its count came first.
    ]
