//! Events.

use vitrine_domain::shopper::event::{Event, EventKind, Item, PageReport};
use vitrine_domain::{Currency, Error, Result};
use vitrine_proto::v1 as pb;

use super::{read_text, read_time, text, timestamp};

pub fn event_type(kind: EventKind) -> pb::EventType {
    match kind {
        EventKind::View => pb::EventType::View,
        EventKind::AddToCart => pb::EventType::AddToCart,
        EventKind::Purchase => pb::EventType::Purchase,
        EventKind::Impression => pb::EventType::Impression,
        EventKind::Click => pb::EventType::Click,
        EventKind::SignIn => pb::EventType::SignIn,
        EventKind::Cancel => pb::EventType::Cancel,
        EventKind::Refund => pb::EventType::Refund,
        EventKind::Return => pb::EventType::Return,
        EventKind::Unpaid => pb::EventType::Unpaid,
    }
}

pub fn event(event: Event) -> pb::Event {
    let Event {
        kind,
        visitor_id,
        user_id,
        items,
        event_id,
        order_id,
        time,
        attribution_token,
        page,
        market,
        currency,
        is_paid,
    } = event;
    let item = |Item { product_id, quantity, price, card, position }| pb::Item {
        position,
        product_id: product_id.into(),
        quantity,
        price: text(price),
        card_id: text(card),
    };
    let items = items.into_iter().map(item).collect();
    pb::Event {
        r#type: event_type(kind).into(),
        visitor_id: visitor_id.into(),
        user_id: user_id.into(),
        items,
        event_id: event_id.into(),
        order_id: order_id.into(),
        time: time.map(timestamp),
        attribution_token,
        market: market.into(),
        currency: text(currency.map(Currency::code)),
        paid: is_paid,
        page: page.map(|page| {
            let PageReport { item_id, url, content_hash, looks_not_found } = *page;
            pb::PageReport { item_id, url, content_hash, looks_not_found }
        }),
    }
}

pub fn read_event(event: pb::Event) -> Result<Event> {
    let kind = EventKind::ALL.into_iter().find(|kind| event_type(*kind) as i32 == event.r#type);
    Ok(Event {
        kind: kind.ok_or_else(|| Error::invalid("type is missing or unknown; a view is EVENT_TYPE_VIEW"))?,
        visitor_id: event.visitor_id.into(),
        user_id: event.user_id.into(),
        items: event.items.into_iter().map(read_item).collect::<Result<_>>()?,
        event_id: event.event_id.into(),
        order_id: event.order_id.into(),
        time: read_time("time", event.time)?,
        attribution_token: event.attribution_token,
        market: event.market.trim().into(),
        currency: read_text("currency", &event.currency)?,
        is_paid: event.paid,
        page: event.page.map(|pb::PageReport { item_id, url, content_hash, looks_not_found }| {
            Box::new(PageReport { item_id, url, content_hash, looks_not_found })
        }),
    })
}

fn read_item(item: pb::Item) -> Result<Item> {
    Ok(Item {
        product_id: item.product_id.into(),
        quantity: item.quantity.max(1),
        price: read_text("price", &item.price)?,
        card: read_text("card_id", &item.card_id)?,
        position: item.position,
    })
}

#[cfg(test)]
mod tests {
    use vitrine_domain::{Amount, CardId, Time};

    use super::*;

    #[test]
    fn an_event_survives_the_wire() {
        for kind in EventKind::ALL {
            let item = Item {
                quantity: 3,
                price: Some(Amount(199_901)),
                card: Some(CardId(7)),
                position: 9,
                ..Item::of("p")
            };
            let bare = Event::new(kind, "v", vec![item, Item::of("q")]);
            let user_id = "u".into();
            let event_id = "e".into();
            let order_id = "o".into();
            let full = Event {
                user_id,
                event_id,
                order_id,
                time: Some(Time(1_234)),
                attribution_token: "t".into(),
                market: "de".into(),
                currency: "EUR".parse().ok(),
                page: Some(Box::new(PageReport {
                    url: "/p".into(),
                    looks_not_found: true,
                    ..PageReport::default()
                })),
                ..bare.clone()
            };
            for sent in [bare, full] {
                assert_eq!(read_event(event(sent.clone())), Ok(sent));
            }
        }
    }

    #[test]
    fn a_quantity_left_out_is_one_but_a_type_or_price_is_never_guessed() {
        assert_eq!(read_item(pb::Item::default()).unwrap().quantity, 1);
        assert!(read_item(pb::Item { price: "1,5".into(), ..pb::Item::default() }).is_err());
        for r#type in [0, 99] {
            assert!(read_event(pb::Event { r#type, ..pb::Event::default() }).is_err());
        }
    }
}
