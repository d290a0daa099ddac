"""Writes what shoppers do."""

from datetime import datetime, timedelta, timezone

from server import request, webhook

START = datetime.now(timezone.utc).replace(microsecond=0)
VISITORS = 4


def ago(**span):
    return (START - timedelta(**span)).isoformat()


def event(who, kind, *items, **more):
    return who | {"type": f"EVENT_TYPE_{kind}", "items": list(items)} | more


def history(visitors):
    """The import of past events."""
    events = []
    for n in range(visitors):
        for step in range(4):
            time = ago(days=40 - n % 38, minutes=10 - step)
            items = [{"productId": f"p{(n + 4 * min(step, 2)) % 40}"}]
            order = {"orderId": f"o{n}", "items": items + [{"productId": f"p{n % 7 + 40}"}]} if step == 3 else {}
            events.append(event({"visitorId": f"v{n}"}, "PURCHASE" if order else "VIEW", *items, time=time) | order)
    return request("POST", "/v1/events/import", {"events": sorted(events, key=lambda event: event["time"])})


def visitor(wave, n):
    return {"visitorId": f"{wave}{n}-5f0c9d1e77a04b2c"}


def listings(server, who):
    """Each listing's token, with the first items in it."""
    found = []
    for row in server.call("POST", "/v1/home", who | {"carousels": 10})["carousels"]:
        name = lambda card: {"productId" if card["kind"] == "CARD_KIND_PRODUCT" else "cardId": card["id"]}
        items = [name(card) for card in row["cards"][:2] if card["kind"] != "CARD_KIND_BANNER"]
        found.append((row["attributionToken"], items))
    card = server.call("GET", "/v1/cards")["cards"][0]["id"]
    landing = server.call("GET", f"/v1/collection?card={card}")
    found.append((landing["attributionToken"], [{"productId": landing["products"][0]["id"]}]))
    for listing, product in [({"category": "Shop > Tees"}, "TEE-M"), ({"search": "red mug"}, "p33")]:
        found.append((server.call("POST", "/v1/listing/token", listing)["attributionToken"], [{"productId": product}]))
    return [(token, items) for token, items in found if token and items]


def browse(server, wave, n):
    who = visitor(wave, n)
    events = []
    bought = []
    for token, items in listings(server, who):
        placed = [item | {"position": 1 + 13 * place + n} for place, item in enumerate(items)]
        events.append(event(who, "IMPRESSION", *placed, attributionToken=token))
        events.append(event(who, "CLICK", placed[0], attributionToken=token))
        if "productId" in items[0]:
            events += [event(who, kind, items[0], attributionToken=token) for kind in ["VIEW", "ADD_TO_CART"]]
            bought.append(items[0] | {"quantity": 3, "price": "12.34"})
    events.append(event(who, "VIEW", {"productId": "not-listed"}, eventId=f"view-{wave}{n}"))
    order = {"orderId": f"{wave}{n}"}
    # The first shopper has no key. The last leaves a full cart.
    if n < VISITORS - 1:
        events.append(event(who, "PURCHASE", *bought, {"productId": "not-listed"}, **order))
    if n == 1:
        events.append(event(who, "REFUND", bought[0] | {"quantity": 1, "price": "2.50"}, bought[1] | {"price": ""}, **order))
    if n == 2:
        events.append(event(who, "CANCEL", **order))
    call = request("POST", "/v1/events", {"events": events, "userAgent": "Mozilla/5.0 (X11; Linux x86_64) Firefox/128.0"})
    assert not server.must(call | {"storefront": n == 0})["refused"]


def shopify_order(number, email, **more):
    line = {"name": "Tee", "sku": "TEE-M", "quantity": 2, "price": "20.00", "total_discount": "0.00",
            "discount_allocations": [{"amount": "4.00"}]}
    return {"id": 820_982_911_946_154_000 + number, "name": f"#{number}", "email": email, "test": False,
            "created_at": ago(), "cancelled_at": None, "financial_status": "paid", "refunds": [],
            "line_items": [line]} | more


def shopify_refund(number):
    order = shopify_order(number, "")
    lines = [{"quantity": 1, "subtotal": 18.0, "line_item": order["line_items"][0]}]
    return webhook("refunds/create", {"id": 5, "order_id": order["id"], "created_at": ago(), "refund_line_items": lines})


def wave(server, name):
    """Every kind of event. Waves a, b and c are alike, but for their shoppers."""
    for n in range(VISITORS):
        browse(server, name, n)
    erased = {"visitorId": f"erased-{name}"}
    server.call("POST", "/v1/events", {"events": [
        event(visitor(name, 1) | {"userId": f"user-{name}"}, "SIGN_IN", eventId=f"sign-in-{name}"),
        event({"userId": f"user-{name}"}, "VIEW", {"productId": "plain-tee"}),
        event(erased, "VIEW", {"productId": "p3"}),
    ]})
    token = server.call("POST", "/v1/listing/token", {"search": "tee"})["attributionToken"]
    cart = [{"name": "_vitrine_visitor", "value": f"cart-{name}"}, {"name": "_vitrine_tokens", "value": f'{{"tee": "{token}"}}'}]
    server.must(webhook("orders/create", shopify_order(ord(name), f"{name}@example.com", note_attributes=cart)))
    # While no profile replica runs, this fails, but it is in the log.
    server.send(request("DELETE", f"/v1/profile?visitorId=erased-{name}", **{"grpc-timeout": "3S"}))


def shopify_buyers(server):
    server.must(shopify_refund(1))
    server.must(webhook("orders/create", shopify_order(2, "erased@example.com")))
    server.call("DELETE", "/v1/profile?userId=erased@example.com")
    server.call("DELETE", "/v1/profile?visitorId=v2")


def later():
    """Writes whose outcome depends on what is stored."""
    return [
        webhook("orders/create", shopify_order(1, "late@example.com")),  # Its refund has been waiting.
        webhook("orders/updated", shopify_order(2, "erased@example.com")),
        webhook("orders/updated", shopify_order(3, "corrected@example.com")),  # Its buyer has lapsed.
        history(5),  # It counts once, and does not bring the erased shopper back.
    ]


def everybody():
    """As the queries that name them."""
    queries = ["visitorId=v1", "visitorId=v2", "visitorId=v259", "userId=erased@example.com", "userId=late@example.com"]
    queries += [f"shop={shop}&visitorId=v" for shop in ["uk", "again"]]
    for name in "abc":
        queries += [f"visitorId={visitor(name, n)['visitorId']}" for n in range(VISITORS)]
        queries += [f"userId=user-{name}", f"userId={name}@example.com", f"visitorId=cart-{name}", f"visitorId=erased-{name}"]
    return queries
