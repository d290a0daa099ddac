use vitrine_domain::shopper::event::{Event, EventKind};
use vitrine_domain::{Amount, Time, limits};

use super::{Import, assert_says};

fn file(rows: &str) -> String {
    format!("timestamp,visitor_id,type,product_id,quantity,price,order_id\n{rows}")
}

fn items(event: &Event) -> Vec<(&str, u32, Option<Amount>)> {
    event.items.iter().map(|item| (item.product_id.as_str(), item.quantity, item.price)).collect()
}

#[tokio::test]
async fn an_order_is_one_event_with_repeated_lines_summed() {
    let import = Import::events(file(
        "1700000002,v,purchase,mug,1,10,o1\n\
         1700000001,w,view,mug,,,\n\
         1700000000,v,purchase,cup,6.0,,o1\n\
         1700000003,v,purchase,mug,3,6,o1\n\
         1700000004,,purchase,mug,1,10,o1\n\
         1700000005,v,purchase,mug,-1,10,o1\n",
    ));
    let (received, report) = import.sent().await;
    let mut events = received.events.concat();
    events.sort_by_key(|event| event.time);
    let [order, view, returned] = &events[..] else { panic!("{events:?}") };
    assert_eq!(items(order), [("mug", 5, Some(Amount(76_000))), ("cup", 6, None)]);
    assert_eq!((order.time, order.event_id.as_str()), (Some(Time(1_700_000_000_000)), ""));
    assert_eq!((view.visitor_id.as_str(), order.visitor_id.as_str()), ("w", "v"));
    assert_eq!(
        (returned.kind, items(returned)),
        (EventKind::Return, vec![("mug", 1, Some(Amount(100_000)))])
    );
    assert_says(&report, "6 read, 6 stored, 0 skipped.\nRows of returns, which come off the revenue: 1.");
}

#[test]
fn overlapping_exports_count_once_and_identical_rows_of_one_file_count_each() {
    let view = "1700000000,v,view,mug,,,\n";
    let line = "1700000001,v,purchase,mug,2,5,o1\n";
    let earlier = file(&[view, view, line, line].concat());
    let later = file(&[view, view, view, line].concat());
    let both = Import::events(&earlier).and(&later);
    assert_eq!(both.column("quantity"), ["1", "1", "1", "4"]);
    assert_says(&both.report(), "b, line 5: it repeats a row of an earlier file");

    let ids = both.column("event_id");
    assert!(ids[0] != ids[1] && ids[1] != ids[2] && ids[0] != ids[2]);
    assert_eq!(Import::events(earlier).column("event_id")[..2], ids[..2]);
    assert_eq!(Import::events(later).column("event_id")[..3], ids[..3]);
}

#[tokio::test]
async fn purchases_at_one_instant_are_one_event_whose_id_a_partial_export_shares() {
    let mug = "1700000000,v,purchase,mug,1,5,\n";
    let cup = "1700000000,v,purchase,cup,1,4,\n";
    let whole = Import::events(file(&[mug, cup, "1700000001,v,purchase,mug,1,5,\n"].concat()));
    let events = whole.sent().await.0.events.concat();
    assert_eq!(events.iter().map(|event| event.items.len()).collect::<Vec<_>>(), [2, 1]);
    assert_ne!(events[0].event_id, events[1].event_id);
    assert_eq!(Import::events(file(cup)).column("event_id"), [events[0].event_id.as_str()]);
}

#[tokio::test]
async fn sorts_stably_through_many_runs_and_batches() {
    let second = |row: usize| row * 7_919 % 100;
    let rows: String =
        (0..12_000).map(|row| format!("17000000{:02},v,view,{row},,,\n", second(row))).collect();
    let batches = Import::events(file(&rows)).sent().await.0.events;
    assert_eq!(batches[0].len(), limits::IMPORTED_EVENTS_PER_BATCH);
    let sent: Vec<usize> =
        batches.concat().iter().map(|event| event.items[0].product_id.parse().unwrap()).collect();
    let mut expected: Vec<usize> = (0..12_000).collect();
    expected.sort_by_key(|&row| second(row));
    assert_eq!(sent, expected);
}

#[tokio::test]
async fn each_shoppers_events_go_together_and_a_sign_in_goes_with_its_visitor() {
    let import = Import::events(
        "timestamp,type,product_id,visitor_id,user_id\n\
         1700000004,view,d,v,\n1700000003,sign_in,,v,u\n1700000002,view,x,v,u\n\
         1700000001,view,a,v,\n1700000000,view,w,other,u\n",
    );
    let events = import.sent().await.0.events.concat();
    let seconds: Vec<_> = events.iter().map(|event| event.time.unwrap().0 / 1_000 % 10).collect();
    assert!(seconds == [1, 3, 4, 0, 2] || seconds == [0, 2, 1, 3, 4], "{seconds:?}");
}

#[tokio::test]
async fn splits_a_huge_order_and_maps_its_refusal_back_to_lines() {
    let lines = limits::ITEMS_PER_EVENT + 1;
    let rows: String =
        (0..lines).map(|product| format!("1700000000,refused,purchase,{product},1,1,o\n")).collect();
    let (received, report) = Import::events(file(&rows)).sent().await;
    assert_eq!(received.events[0].iter().map(|event| event.items.len()).max(), Some(limits::ITEMS_PER_EVENT));
    assert_says(&report, &format!("0 stored, {lines} skipped.\n  a, line 2: the shop says no"));
    assert_says(&report, &format!("line 6: the shop says no\n    and {} more", lines - 5));
}

#[tokio::test]
async fn a_huge_orders_discount_is_taken_off_once() {
    let lines = limits::ITEMS_PER_EVENT + 500;
    let rows = String::from_iter((0..lines).map(|product| format!("#1,2026-01-02,{product},1,2,{lines}\n")));
    let import = Import::events(format!(
        "Name,Created at,Lineitem sku,Lineitem quantity,Lineitem price,Subtotal\n{rows}"
    ));
    assert_eq!(import.column("price"), vec!["1"; lines]);
}

#[test]
fn an_order_id_of_several_shoppers_gets_a_warning() {
    let import = Import::events(file("1700000000,v,purchase,a,1,5,1\n1700000001,w,purchase,b,1,4,1\n"));
    assert_says(&import.report(), "Warning: 1 order ids, such as \"1\", come with several shoppers");
}

#[test]
fn customer_numbers_and_addresses_are_users_and_never_visitors() {
    let import = Import::events(
        "timestamp,type,product_id,Customer ID,E-mail\n\
         1700000000,view,mug,17850.0,a@example.com\n\
         1700000001,view,mug,NULL,B@Example.com\n\
         1700000002,view,mug,1.23457E+11,\n\
         1700000003,view,mug,NaN,\n",
    );
    assert_eq!(import.column("user_id"), ["17850", "b@example.com"]);
    assert_eq!(import.column("visitor_id"), ["null", "null"]);
    let with_commas =
        "timestamp;type;product_id;user_id\n1700000000;view;a;17850,0\n1700000000;view;a;1,2E+11\n";
    assert_eq!(Import::events(with_commas).column("user_id"), ["17850"]);
    assert_says(&import.report(), "line 4: user_id \"1.23457E+11\" was rounded by a spreadsheet");
}

#[test]
fn reads_sign_ins_clicks_and_given_event_ids() {
    let click = r#"{"timestamp":"2026-01-02T00:00:00Z","type":"click","visitor_id":"v","card_id":"00000000000000ff","quantity":1,"event_id":"e1"}"#;
    let sign_in = r#"{"timestamp":"2026-01-03T00:00:00Z","type":"sign_in","visitor_id":"v","user_id":"u","event_id":"e2"}"#;
    let import = Import::events([sign_in, click, click].join("\n"));
    assert_eq!(import.printed(), format!("{click}\n{sign_in}\n"));
    assert_says(&import.report(), "line 3: it repeats an earlier row with the same event_id");
}

#[test]
fn purchases_in_two_currencies_are_never_mixed() {
    let import =
        Import::events(file("1700000000,v,purchase,a,1,5 EUR,o1\n1700000001,v,purchase,b,1,£4,o2\n"));
    assert_says(&import.error(), "line 3: the price is in GBP, and earlier ones are in EUR");
    assert_eq!(import.with("--currency GBP").column("price"), ["4"]);
}

#[test]
fn a_products_latest_status_gives_its_units_and_only_parts_of_one_moment_add_up() {
    let units = |rows: [(u8, u8, &str); 2]| {
        let row = |(second, units, status)| format!("170000000{second},1,u,mug,{units},8,{status}\n");
        let header = "timestamp,order_id,user_id,product_id,quantity,price,status";
        Import::events(format!("{header}\n{}", rows.map(row).concat())).table("quantity")
    };
    assert_eq!(units([(0, 2, "processing"), (9, 2, "completed")]), ["2"]);
    assert_eq!(units([(0, 2, "paid"), (0, 2, "shipped")]), ["2"]);
    assert_eq!(units([(9, 2, "completed"), (0, 3, "processing")]), ["2", "2"], "an edit comes twice");
    assert_eq!(units([(0, 2, "paid"), (9, 2, "paid")]), ["2"]);
    assert_eq!(units([(0, 2, "paid"), (0, 1, "pending")]), ["3"]);
    assert_eq!(units([(0, 2, "paid"), (0, 2, "paid")]), ["4"]);
}

#[test]
fn overlapping_files_give_an_edited_order_as_the_later_has_it() {
    let import = |earlier: &[(&str, u8)], later: &[(&str, u8)]| {
        let row = |(product, units): &(&str, u8)| format!("1700000000,1,u,{product},{units},8\n");
        let [earlier, later] = [earlier, later].map(|rows| String::from_iter(rows.iter().map(row)));
        let header = "timestamp,order_id,user_id,product_id,quantity,price";
        Import::events(format!("{header}\n{earlier}")).and(format!("{header}\n{later}"))
    };
    let edited = import(&[("mug", 2), ("cup", 1)], &[("mug", 3), ("cup", 1)]);
    assert_eq!(edited.table("product_id quantity"), ["mug|3", "cup|1"]);
    assert!(!edited.report().contains("added up"));
    assert_eq!(import(&[("mug", 2)], &[("mug", 2), ("mug", 1)]).table("quantity"), ["3"]);
    assert_eq!(import(&[("mug", 2), ("mug", 1)], &[("mug", 2)]).table("quantity"), ["3"]);

    let split = import(&[("cup", 1), ("mug", 2)], &[("mug", 1)]);
    assert_eq!(split.table("product_id quantity"), ["cup|1", "mug|3"]);
    assert_says(&split.report(), "They were added up");
    assert_eq!(
        split
            .and("timestamp,order_id,user_id,product_id,quantity,price\n1700000000,1,u,mug,1,8\n")
            .table("quantity"),
        ["1", "3"]
    );
}

#[test]
fn an_edited_order_has_its_latest_subtotal() {
    let export = |mugs: u8| {
        let subtotal = 10 * mugs + 10;
        format!(
            "Name,Email,Subtotal,Created at,Lineitem quantity,Lineitem price,Lineitem sku\n\
             #1,a@example.com,{subtotal},1700000000,{mugs},10,mug\n#1,a@example.com,,1700000000,1,10,cup\n"
        )
    };
    assert_eq!(Import::events(export(2)).and(export(3)).table("quantity price"), ["3|10", "1|10"]);
}

#[test]
fn a_discount_line_counts_once_whatever_statuses_its_order_goes_through() {
    let report = |(second, status)| {
        format!("170000000{second},1,u,mug,2,10,{status}\n170000000{second},1,u,voucher,1,-5,{status}\n")
    };
    let rows = [(0, "processing"), (0, "on-hold"), (2, "processing"), (3, "shipped")].map(report).concat();
    let import =
        Import::events(format!("timestamp,order_id,user_id,product_id,quantity,price,status\n{rows}"));
    assert_eq!(import.table("type quantity"), ["purchase|2", "return|1"]);
    assert_eq!(import.column("timestamp")[0], import.column("timestamp")[1]);
}

#[test]
fn equal_returns_without_an_order_are_told_apart_by_their_times() {
    let id = |time: u32| {
        let header = "timestamp,type,user_id,product_id,quantity,price,status";
        Import::events(format!("{header}\n{time},purchase,u,mug,1,-5,completed\n")).column("event_id")
    };
    assert_ne!(id(1_700_000_000), id(1_700_090_000));
}

#[test]
fn an_order_under_two_statuses_has_the_limits_of_one() {
    let rows = (0..limits::PRODUCTS_PER_ORDER).flat_map(|product| {
        ["paid", "shipped"].map(|status| format!("1700000000,1,u,{product},{},{status}\n", limits::QUANTITY))
    });
    let header = "timestamp,order_id,user_id,product_id,quantity,status";
    let (printed, report) = Import::events(format!("{header}\n{}", String::from_iter(rows))).dry_run();
    assert_eq!((printed.lines().count(), report.skipped), (limits::PRODUCTS_PER_ORDER, 0));
}

#[test]
fn a_refund_that_failed_takes_nothing_back() {
    let rows = "1700000000,purchase,1,u,mug,2,pending\n1700000001,purchase,1,u,mug,-1,failed\n\
                1700000002,refund,1,u,mug,1,declined\n1700000002,refund,1,u,mug,1,pending\n\
                1700000002,refund,1,u,mug,1,Canceled\n1700000002,refund,1,u,mug,1,queued\n\
                1700000003,refund,1,u,mug,1,completed\n";
    let import =
        Import::events(format!("timestamp,type,order_id,user_id,product_id,quantity,status\n{rows}"));
    assert_eq!(import.table("type quantity"), ["purchase|2", "refund|1"]);
    assert_says(&import.report(), "\"queued\" does not say whether the refund was made");
}

#[test]
fn a_closed_order_is_neither_counted_nor_cancelled_until_the_user_says_which() {
    let import = Import::events("timestamp,order_id,user_id,product_id,status\n1700000000,1,u,mug,Closed\n");
    assert_says(&import.error(), "--types WORD=purchase or --types WORD=cancel");
    assert_eq!(import.with("--types closed=purchase").column("type"), ["purchase"]);
}

#[test]
fn only_placed_orders_count_and_guests_are_not_one_customer() {
    let statuses =
        "wc-completed Shipped voided fraud draft wc-checkout-draft trash pending_payment versendet";
    let row = |(at, status)| format!("170000000{at},{at},0,g{at}@example.com,mug,{status}\n");
    let rows = String::from_iter(statuses.split(' ').enumerate().map(row));
    let import = Import::events(format!("timestamp,order_id,customer_id,email,product_id,status\n{rows}"));
    assert_eq!(
        import.table("type user_id"),
        [
            "purchase|g0@example.com",
            "purchase|g1@example.com",
            "cancel|g2@example.com",
            "cancel|g3@example.com",
            "unpaid|g6@example.com"
        ]
    );
    assert_says(&import.report(), "line 10: order_status \"versendet\" is not known");
    assert_says(&import.dry_run().1.failure().unwrap(), "1 of 6 rows");
    let (printed, report) = import.with("--types versendet=purchase").dry_run();
    assert_eq!((printed.lines().count(), report.skipped, report.failure()), (6, 3, None));
}
