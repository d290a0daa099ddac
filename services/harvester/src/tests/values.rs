use super::{Import, assert_says};

fn column(name: &str, values: &[&str]) -> Import {
    let rows: String = values.iter().enumerate().map(|(id, value)| format!("{id}\tMug\t{value}\n")).collect();
    Import::catalog(format!("id\ttitle\t{name}\n{rows}"))
}

#[test]
fn reads_prices_as_people_write_them() {
    for (text, expected) in [
        ("1,234.56", "1234.56"),
        ("1.234,56 €", "1234.56"),
        ("1\u{a0}234,567", "1234.567"),
        ("CHF 1'234.50", "1234.5"),
        ("Rs. 1,23,456", "123456"),
        ("1.234.567", "1234567"),
        ("0,125", "0.125"),
        ("$.99", "0.99"),
        ("１２．５", "12.5"),
        ("7.5\0", "7.5"),
        ("N/A", "null"),
    ] {
        assert_eq!(column("price", &[text]).column("price"), [expected], "{text}");
    }
}

#[test]
fn skips_what_is_not_one_price() {
    let texts =
        ["7", "-5", "(5)", "5-", "5-10", "5k", "10%", "1.2.3", "12 50", "2 for 5", "inf", "1e99", "<5"];
    assert_eq!(column("price", &texts).column("price"), ["7"]);
}

#[test]
fn the_file_or_an_option_settles_the_decimal_mark() {
    assert_eq!(column("price", &["1,234", "5.50"]).column("price"), ["1234", "5.5"]);
    assert_eq!(column("price", &["1,234", "5,50"]).column("price"), ["1.234", "5.5"]);
    for values in [&["1.234", "5"][..], &["1.234", "5,50", "5.50"]] {
        let message = "a: line 2: price \"1.234\" can be read in two ways; pass --decimal";
        assert_says(&column("price", values).error(), message);
    }
    assert_eq!(column("price", &["1.234", "5.50"]).with("--decimal comma").column("price"), ["1234"]);
    assert_eq!(Import::catalog(r#"{"id":1,"title":"A","price":1.234}"#).column("price"), ["1.234"]);
}

#[test]
fn a_price_names_its_currency_or_agrees_with_its_row() {
    let prices = column("price", &["5", "€5", "5 usd", "$5"]);
    assert_says(&prices.error(), "some do not name theirs; name it with --currency");
    assert_says(&column("price", &["€5", "$5"]).error(), "several currencies");
    assert_eq!(column("price", &["5", "5 usd", "$5"]).column("currency"), ["null", "USD", "null"]);
    assert_eq!(prices.with("--currency CAD").column("currency"), ["CAD", "EUR", "USD", "CAD"]);
    assert_eq!(column("price\tcurrency", &["€5\tUSD", "$5\tEUR", "$5\tUSD"]).column("id"), ["2"]);
}

#[test]
fn reads_times_as_people_and_programs_write_them() {
    let texts = [
        "2026-03-14T15:30:00Z",
        "2026-03-14 21:00:00+0530",
        "2026-03-14 15:30:00 UTC",
        "2026-03-14 10:30:00 -0500",
        "2026/3/14 15:30",
        "14.03.26 15:30",
        "3/14/2026 3:30 PM",
        "March 14th, 2026 at 3:30pm",
        "Sat, 14 Mar 2026 16:30:00 GMT+01:00",
        "14-Mar-26 15:30:00.000",
        "1773502200",
        "1773502200000",
        "1773502200000000",
        "20260314153000",
        "46095.6458333",
    ];
    assert_eq!(column("published_at", &texts).column("published_at"), texts.map(|_| texts[0]));
    let unreadable = ["2026-03-14", "2026-02-30", "2026", "14/03/2026 15:30 IST", "soon"];
    assert_eq!(column("published_at", &unreadable).column("id"), ["0"]);
}

#[test]
fn a_zone_applies_only_to_times_without_an_offset() {
    let import =
        column("published_at", &["2026-07-01 12:00", "2026-07-01T12:00Z"]).with("--timezone Europe/Berlin");
    assert_eq!(import.column("published_at"), ["2026-07-01T10:00:00Z", "2026-07-01T12:00:00Z"]);
}

#[test]
fn the_file_or_an_option_settles_the_order_of_day_and_month() {
    let first = |import: Import| import.column("published_at")[0][..10].to_string();
    assert_eq!(first(column("published_at", &["03/04/2026", "13/04/2026"])), "2026-04-03");
    assert_eq!(first(column("published_at", &["03/04/2026", "03/14/2026"])), "2026-03-04");
    assert_eq!(first(column("published_at", &["03.04.2026"])), "2026-04-03");
    let import = column("published_at", &["04/04/2026", "03/04/2026"]);
    assert_says(
        &import.error(),
        "line 3: published_at \"03/04/2026\" can be read in several ways; pass --date-order",
    );
    assert_eq!(first(column("published_at", &["26-03-14"]).with("--date-order ymd")), "2026-03-14");
}

#[test]
fn a_yes_or_a_no_may_be_a_number_in_any_notation_under_a_full_width_heading() {
    let import = Import::catalog("id;title;ｐｕｂｌｉｓｈｅｄ\na;A;1E+00\nb;B;0,00\nc;C;-1.0\n");
    assert_eq!(import.table("id published"), ["a|", "b|false"]);
}

#[test]
fn the_shops_currency_settles_its_symbol_and_its_decimals() {
    for (code, text, expected) in [
        ("JPY", "2,480円", "2480"),
        ("CLP", "$12.990", "12990"),
        ("HUF", "4.990 Ft", "4990"),
        ("RON", "45,50 lei", "45.5"),
        ("RUB", "1 200 руб.", "1200"),
        ("USD", "1,299", "1299"),
        ("EUR", "1.299 Euro", "1299"),
        ("EGP", "£250", "250"),
        ("KWD", "3.250", "3.25"),
        ("TND", "3,250 DT", "3.25"),
        ("SAR", "١٢٠ ر.س", "120"),
    ] {
        let import = column("price", &[text]).with(&format!("--currency {code}"));
        assert_eq!(import.table("price currency"), [format!("{expected}|{code}")], "{text}");
    }
    assert_eq!(column("price", &["1.250", "0.5"]).with("--currency EUR").column("price"), ["1.25", "0.5"]);
    assert_says(&column("price", &["12.500", "8.990"]).with("--currency EUR").error(), "--decimal");
    assert_says(&column("price", &["45 lei"]).error(), "--currency");
}
