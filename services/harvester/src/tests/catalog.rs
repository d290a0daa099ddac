use std::time::{Duration, SystemTime};

use vitrine_domain::Time;

use super::{Import, assert_says};

#[test]
fn reads_every_column_and_reads_its_own_dry_run_back() {
    let printed = Import::catalog(
        "id,title,group_id,sku,handle,category,brand,seller,price,sale_price,cost,currency,availability,\
         published,published_at,url,image_url,tags,Heel Height,colour\n\
         a1,Boot,a,S1,boot,Shoes>Boots,Fell,Hill,80,59.5,31.25,gbp,https://schema.org/SoldOut,\
         no,2026-03-04,/boot,/boot.jpg,\"warm, new\",4 cm,\n",
    )
    .printed();
    let expected = concat!(
        r#"{"id":"a1","title":"Boot","group_id":"a","sku":"S1","handle":"boot","category":"Shoes > Boots","#,
        r#""brand":"Fell","seller":"Hill","price":80,"sale_price":59.5,"cost":31.25,"currency":"GBP","#,
        r#""availability":"out_of_stock","published":false,"published_at":"2026-03-04T00:00:00Z","#,
        r#""url":"/boot","image_url":"/boot.jpg","tags":["warm","new"],"heel_height":"4 cm"}"#,
    );
    assert_eq!(printed.trim(), expected);
    assert_eq!(Import::catalog(&printed).printed(), printed);
}

#[test]
fn the_last_row_of_an_id_wins_and_the_rest_keep_their_order() {
    let import = Import::catalog("id,title\nz,Old\ny,Y\nx,Old\nz,New\n").and("id,title\nx,Newer\n");
    assert_eq!(import.column("title"), ["Y", "New", "Newer"]);
    assert_says(&import.report(), "a, line 2: its id comes again on line 5, and");
    assert_says(&import.report(), "a, line 4: its id comes again on line 2 of a later file");
}

#[test]
fn a_row_that_comes_twice_is_no_loss_unless_it_differs() {
    let failure =
        |second: &str| Import::catalog(format!("id,title\n1,A\n1,{second}\n2,B\n")).dry_run().1.failure();
    assert_eq!([failure("A").is_some(), failure("Other").is_some()], [false, true]);
}

#[test]
fn availability_is_known_absent_or_a_reason_to_skip() {
    let import = Import::catalog(
        "id,title,availability\n1,A,In Stock\n2,B,sold-out\n3,C,\n4,D,PreOrder\n5,E,FALSE\n6,F,soon\n7,G,-1\n",
    );
    assert_eq!(
        import.column("availability"),
        ["in_stock", "out_of_stock", "null", "in_stock", "out_of_stock", "out_of_stock"]
    );
    assert_says(&import.report(), "a, line 7: availability \"soon\" is not known");
}

#[test]
fn names_the_first_few_rows_of_each_reason_and_counts_the_rest() {
    let bad_prices: String = (0..8).map(|row| format!("{row},Mug,ask{}\n", "!".repeat(row))).collect();
    let report = Import::catalog(format!("id,title,price\nok,Mug,1\n{bad_prices}x,,1\n")).report();
    assert_says(&report, "10 read, 1 would be stored, 9 skipped");
    assert_says(&report, "\n    and 3 more for that reason\n  a, line 11: title is missing");
}

#[tokio::test]
async fn each_file_is_observed_when_it_was_written_but_never_in_the_future() {
    let import = Import::catalog("id,title\n1,A\nrefused,B\n").and("id,title\n2,C\n");
    let times = [SystemTime::UNIX_EPOCH, SystemTime::now()].map(|time| time + Duration::from_secs(9_000));
    for (path, time) in import.files.iter().zip(times) {
        std::fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }
    let (received, report) = import.sent().await;
    assert_eq!(received.rows[0].1, Time(9_000_000));
    assert!(received.rows[1].1 <= Time::now() && received.is_settled);
    assert_eq!(report, "Rows: 3 read, 2 stored, 1 skipped.\n  a, line 3: the shop says no");
}

#[tokio::test]
async fn large_rows_make_small_batches() {
    let rows: String = (0..5).map(|id| format!("{id},Mug,{}\n", "x".repeat(400_000))).collect();
    let (received, _) = Import::catalog(format!("id,title,text\n{rows}")).sent().await;
    assert_eq!(received.rows.iter().map(|(rows, _)| rows.len()).collect::<Vec<_>>(), [2, 2, 1]);
}

#[test]
fn stock_may_be_a_count_or_a_word_of_googles_or_metas() {
    let stock = |values: &str| {
        let rows =
            String::from_iter(values.split('|').enumerate().map(|(id, it)| format!("{id};Mug;{it}\n")));
        Import::catalog(format!("id;title;availability\nfirst;Mug;\n{rows}"))
            .column("availability")
            .split_off(1)
    };
    let there = "12|1.200|2,5|10+|> 5|3 left|In stock (4)|Unlimited|available for order|build_to_order";
    assert_eq!(stock(there), ["in_stock"; 10]);
    assert_eq!(stock("0|0.0000|'-2|0 in stock|mark_as_sold|discontinued"), ["out_of_stock"; 6]);
    assert_eq!(stock("2 weeks|3-5|2027-03-01"), [""; 0]);
}

#[test]
fn a_variant_without_a_title_takes_its_products_cells() {
    let import = Import::catalog(
        "id,group_id,title,brand,price,published\ns,tee,Tee,Fell,10,no\nm,tee,,,12,\nl,tee,,,,\nx,cap,,,5,\n",
    );
    assert_eq!(
        import.table("id title brand price published"),
        ["s|Tee|Fell|10|false", "m|Tee|Fell|12|false", "l|Tee|Fell|10|false"]
    );
}

#[test]
fn an_import_fails_once_it_loses_over_a_tenth_of_its_rows() {
    let file = |good: usize| String::from_iter((0..good).map(|id| format!("{id},Mug\n")));
    let failure = |good| Import::catalog(format!("id,title\n{}bad,\n", file(good))).dry_run().1.failure();
    assert_eq!(failure(9), None);
    assert_says(&failure(8).unwrap(), "1 of 9 rows are unusable");
    let overlapping = Import::catalog("id,title\na,Old\n").and("id,title\na,New\n").dry_run().1;
    assert_eq!((overlapping.skipped, overlapping.failure()), (1, None));
}

#[test]
fn a_sku_of_several_products_is_reported() {
    let import = Import::catalog("id,group_id,title,sku\na,,A,X\nb,,B,X\nc,,C,X\ns,tee,Tee,T\nm,tee,Tee,T\n");
    assert_says(&import.report(), "SKUs that several products share: 1, such as \"X\" (");
}
