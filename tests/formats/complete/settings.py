"""Writes shops, keys and merchandising documents."""


def shops(server):
    for shop in ["uk", "gone", "again"]:
        server.call("POST", "/v1/shops", {"shop": shop})
        fill(server, shop, "old")
    for shop in ["gone", "again"]:
        server.call("DELETE", f"/v1/shops?shop={shop}")
    server.call("POST", "/v1/shops", {"shop": "again"})
    fill(server, "again", "fresh")


def fill(server, shop, product):
    row = {"id": product, "title": product.title(), "price": "500", "currency": "JPY"}
    server.call("POST", "/v1/products", {"shop": shop, "products": [row]})
    order = {"visitorId": "v", "type": "EVENT_TYPE_PURCHASE", "items": [{"productId": product}]}
    server.call("POST", "/v1/events", {"shop": shop, "events": [order]})
    server.call("PUT", "/v1/collections", {"shop": shop, "collection": {"slug": product, "name": "A", "tag": "a"}})


def keys(server):
    """Returns each secret whose fate no date changes."""
    issue = lambda name, role, scope: server.call("POST", "/v1/keys", {"name": name, "role": f"ROLE_{role}"} | scope)
    issued = [
        issue(role.lower(), role, scope)
        for role in ["ADMIN", "FINANCE", "MERCHANDISER", "SERVICE"]
        for scope in [{"allShops": True}, {"shop": "uk"}]
    ]
    issued.append(issue("of a later generation", "SERVICE", {"shop": "again"}))
    revoked = issue("revoked", "ADMIN", {"shop": "default"})
    server.call("DELETE", f"/v1/keys?id={revoked['key']['id']}")
    rotated = issue("rotated", "FINANCE", {"shop": "default"})
    successor = server.call("POST", "/v1/keys/rotate", {"id": rotated["key"]["id"], "overlap": "1s"})
    server.call("POST", "/v1/attribution/rotate", {})
    server.call("POST", "/v1/attribution/rotate", {})
    return [key["secret"] for key in [*issued, revoked, rotated, successor]]


def merchandising(server, card):
    interest = server.call("GET", "/v1/interests/find?text=Aisle")["interests"][0]["interest"]["id"]
    timing = {"start": "2020-01-02T03:04", "end": "2200-05-06T07:08", "campaign": "winter", "paused": True}
    kinds = ["PICKED_FOR_YOU", "KEEP_SHOPPING", "BUY_AGAIN", "BECAUSE_YOU_VIEWED", "BOUGHT_WITH", "POPULAR", "TRENDING",
             "BESTSELLERS", "DEALS", "NEW", "INTEREST", "COLLECTIONS", "RANGE"]
    row = lambda kind: {"kind": f"CAROUSEL_KIND_{kind}"}
    home = [
        row("POPULAR") | {"title": "Loved", "titles": {"de": "Beliebt", "fr": "Aimés"}},
        {"mixcard": "stars"}, {"collection": "gifts"}, {"banners": ["sale", "plain"]}, row("COLLECTIONS"), {},
    ]
    rule = lambda id, action, target, **more: {"id": id, "name": id.title(), "action": f"RULE_ACTION_{action}", "target": target} | more
    ranking = {"groupShare": 0.25, "collectionRow": False, "clickWeight": 1.5, "conversionWeight": 0.75}
    document = {
        "layouts": [
            {"id": "home", "name": "Home", "rows": home, "slots": 7},
            {"id": "first", "rows": [row(kind) for kind in kinds[:7]]},
            {"id": "second", "rows": [row(kind) for kind in kinds[7:]]},
        ],
        "rules": [
            rule("pin", "PIN", {"brand": "Brand 1"}, row=2, column=3, count=4, timing=timing,
                 audience={"shoppers": "SHOPPER_KIND_NEW", "interestId": interest}),
            rule("boost", "BOOST", {"category": "Shop > Aisle 2"}, strength=2.5,
                 audience={"shoppers": "SHOPPER_KIND_RETURNING", "category": "Shop > Aisle 1"}),
            rule("bury", "BURY", {"cardId": card}, strength=7, audience={"brand": "Brand 2"}),
            rule("hide", "HIDE", {"productId": "p57"}),
        ],
        "banners": [
            {"id": "sale", "title": "Sale", "text": "Now on", "url": "/sale", "imageUrl": "/sale.jpg", "timing": timing,
             "audience": {"brand": "Alder"}, "titles": {"de": "Angebot"}, "texts": {"de": "Jetzt"}},
            {"id": "plain", "title": "Plain", "url": "/plain"},
        ],
        "collections": [
            {"slug": "gifts", "name": "Gifts", "productIds": [f"p{n}" for n in range(41, 52)]},
            {"slug": "offer", "name": "Offer", "tag": "cotton", "category": "Shop > Tees", "brand": "Alder",
             "minPrice": "1.50", "maxPrice": "99.00", "onSale": True, "campaign": "winter",
             "startTime": "2020-01-01T00:00:00Z", "endTime": "2200-01-01T00:00:00Z"},
        ],
        "campaigns": [
            {"id": "winter", "name": "Winter", "start": "2020-11-26T00:00", "end": "2200-12-01T00:00",
             "layout": "first", "replaces": "second", "paused": True},
        ],
        "experiments": [
            {"id": "ended", "name": "Ended", "layout": "first", "arms": [
                {"id": "a", "weight": 30}, {"id": "b", "weight": 70, "layout": "second", "unpersonalised": True}]},
            {"id": "running", "arms": [{"id": "control"}, {"id": "tuned", "ranking": ranking}]},
        ],
    }
    server.call("PUT", "/v1/merchandising", {"merchandising": document, "note": "The first"})
    server.call("PUT", "/v1/collections", {"collection": {"slug": "brief", "name": "Brief", "tag": "gift"}})
    server.call("POST", "/v1/merchandising/rollback", {"revision": 1, "baseRevision": 2})
    for step, experiment in [("start", "ended"), ("stop", "ended"), ("start", "running")]:
        server.call("POST", f"/v1/experiments/{step}", {"id": experiment})
    server.settle()
