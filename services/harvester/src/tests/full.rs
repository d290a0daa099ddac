use super::{Import, Shop, assert_says};

const HEADER: &str = "id,group_id,title,price\n";

async fn stocked() -> Shop {
    let shop = Shop::default();
    let rows = "s,tee,Tee,1\nm,tee,Tee,1\nmug,,Mug,1\ncap,,Cap,1\npin,,Pin,1\n";
    Import::catalog([HEADER, rows].concat()).send_to(&shop).await.unwrap();
    shop
}

fn unpublished(shop: Shop) -> Vec<String> {
    shop.0.into_inner().unwrap().unpublished
}

#[tokio::test]
async fn only_a_full_feed_unpublishes_and_a_skipped_row_spares_its_product() {
    let feed = || Import::catalog([HEADER, "s,tee,Tee,1\nmug,,Mug,ask\ncap,,Cap,1,50\n"].concat());
    let after_partial = stocked().await;
    let after_full = stocked().await;
    feed().send_to(&after_partial).await.unwrap();
    assert_says(&feed().with("--full").send_to(&after_full).await.unwrap(), "the feed lacks them: 2.");
    assert_eq!(unpublished(after_partial), [""; 0]);
    assert_eq!(unpublished(after_full), ["pin", "m"]);
}

#[tokio::test]
async fn a_full_feed_that_lacks_most_products_changes_nothing() {
    let shop = stocked().await;
    let feed = Import::catalog([HEADER, "mug,,Mug,2\n"].concat()).with("--full");
    let refusal = feed.send_to(&shop).await.unwrap_err().message;
    assert_says(&refusal, "lacks 3 of the 4 published products");
    assert_says(&refusal, "pass --max-loss 75");
    assert_eq!(shop.rows().len(), 5);
    feed.with("--full --max-loss 75").send_to(&shop).await.unwrap();
    assert_eq!(unpublished(shop), ["cap", "pin", "s", "m"]);
}

#[test]
fn a_full_feed_that_is_cut_short_is_refused() {
    let cut = |end: &str, options| Import::catalog([HEADER, "mug,,Mug,1\n", end].concat()).with(options);
    let json = Import::catalog("{\"id\":1,\"title\":\"A\"}\n{\"id\":2,\"ti").with("--full");
    for import in [
        cut("cap,,Cap,1", "--full"),
        cut("cap,,Ca\n", "--full"),
        cut("cap", "--full --no-final-newline"),
        json,
    ] {
        assert_says(&import.error(), "the full feed seems to be cut short");
    }
    assert_eq!(cut("cap,,Cap,1", "--full --no-final-newline").column("id"), ["mug", "cap"]);
}
