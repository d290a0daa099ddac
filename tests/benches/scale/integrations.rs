//! How long the ways in and out other than the API take: other platforms' calls, MCP, feeds and collectors.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;
use vitrine_domain::Time;

use crate::shop::Shop;
use crate::site::Site;
use crate::target::{Target, json_call};
use crate::timer::Timer;
use crate::vitrine::Server;

const SHOPIFY_SECRET: &str = "a-secret-only-for-this-benchmark";
const COLLECTED_PAGES: usize = 500;

/// It changes the shop's catalogue, so give it a copy.
pub async fn measure(shop: &Shop) -> Result<()> {
    let feed = Bytes::from(std::fs::read(shop.feed(0)?)?);
    let site = Site::start(std::fs::read(shop.feed(0)?)?.into()).await?;
    let settings = shop.folder.join("vitrine.toml");
    std::fs::write(&settings, settings_for(&site))?;
    let config = ("VITRINE_CONFIG", settings.to_str().context("the path is not text")?);
    let server =
        Server::start(shop, &[config, ("VITRINE__SERVER__SHOPIFY_SECRETS__DEFAULT", SHOPIFY_SECRET)]).await?;
    let timer = Timer::of(&server);
    poller(&site).await?;
    println!("other platforms' calls and MCP: the first, and the median");
    analytics(&timer, &server.listeners.storefront).await?;
    shopify(&timer, &server.listeners.storefront).await?;
    mcp(&timer, shop).await?;
    println!("files and pages: until the answer, until pages reflect it, and the server's CPU");
    files(&timer, &site, feed).await?;
    collector(&timer, &site).await
}

fn settings_for(Site { host, .. }: &Site) -> String {
    format!(
        "[shops.default]
        fetch = {{ hosts = ['{host}'], requests_per_second = 1000.0 }}
        collectors.products.paths = ['/products/*']
        poller.queries.bestsellers = 'http://{host}/search?q={{interest}}'"
    )
}

/// The poller starts by itself, and has ended once a second passes without a search.
async fn poller(site: &Site) -> Result<()> {
    let mut count = 0;
    for _ in 0..60 {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let searches = site.searches();
        if let [first, .., last] = searches[..]
            && std::mem::replace(&mut count, searches.len()) == searches.len()
        {
            println!("the poller makes {count} searches in {:.2?}", last - first);
            return Ok(());
        }
    }
    anyhow::bail!("the poller has not finished a round")
}

async fn analytics(it: &Timer<'_>, storefront: &str) -> Result<()> {
    let view = |nth| {
        let event = json!({"type": "track", "event": "Product Viewed", "anonymousId": format!("segment-{nth}"),
            "properties": {"product_id": "p1"}});
        json!({"writeKey": "default", "batch": [event]}).to_string()
    };
    it.time_json("Segment: a view", "POST", format!("{storefront}/v1/batch"), view).await?;
    let order = |nth| {
        let items = json!([{"item_id": "p1"}, {"item_id": "p2"}]);
        let event =
            json!({"name": "purchase", "params": {"transaction_id": format!("ga4-{nth}"), "items": items}});
        json!({"client_id": format!("ga4-{nth}"), "events": [event]}).to_string()
    };
    it.time_json("GA4: an order", "POST", format!("{storefront}/mp/collect?api_secret=default"), order).await
}

async fn shopify(it: &Timer<'_>, storefront: &str) -> Result<()> {
    let product = |nth: usize| {
        let variant = json!({"option1": "Default Title", "price": format!("{}.00", 20 + nth), "inventory_item_id": 10,
            "inventory_quantity": 5, "inventory_policy": "deny"});
        json!({"id": 1, "handle": "mug", "title": "Mug", "status": "active", "variants": [variant],
            "published_at": "2020-01-01T00:00:00Z", "updated_at": Time::now().to_string()})
    };
    let level = |nth: usize| json!({"inventory_item_id": 10, "location_id": 1, "available": nth % 2, "updated_at": Time::now().to_string()});
    let order = |nth: usize| {
        json!({"id": nth, "name": format!("#{nth}"), "email": format!("{nth}@example.com"), "financial_status": "paid",
            "created_at": Time::now().to_string(), "line_items": [{"name": "Mug", "quantity": 1, "price": "20.00"}]})
    };
    let payloads: [fn(usize) -> Value; 3] = [product, level, order];
    for (topic, payload) in
        ["products/update", "inventory_levels/update", "orders/create"].into_iter().zip(payloads)
    {
        let url = format!("{storefront}/v1/shopify");
        let signed = Target::json(move |nth| {
            let body = payload(nth).to_string();
            let signature =
                Hmac::<Sha256>::new_from_slice(SHOPIFY_SECRET.as_bytes())?.chain_update(&body).finalize();
            let mut call = json_call("POST", url.clone(), body)?;
            call.headers_mut()
                .insert("x-shopify-hmac-sha256", STANDARD.encode(signature.into_bytes()).parse()?);
            Ok(call)
        });
        let target = signed.with_header("x-shopify-topic", topic).checking(|reply| {
            let reply: Value = serde_json::from_slice(reply)?;
            ensure!(reply["refused"] == json!([]) && reply["ignored"].is_null(), "{reply}");
            Ok(())
        });
        it.time_target(&format!("Shopify: {topic}"), &target).await?;
    }
    Ok(())
}

async fn mcp(it: &Timer<'_>, shop: &Shop) -> Result<()> {
    for (tool, arguments) in [
        ("list_contexts", json!({})),
        ("get_engagement", json!({})),
        ("list_audience_interests", json!({})),
        ("preview_page", json!({"visitorId": shop.visitors.nth(1)})),
    ] {
        let url = format!("{}/mcp", it.admin());
        let params = json!({"name": tool, "arguments": arguments});
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string();
        let call = Target::json(move |_| json_call("POST", url.clone(), body.clone()));
        let target = call.with_header("accept", "application/json, text/event-stream").checking(|reply| {
            let reply: Value = serde_json::from_slice(reply)?;
            ensure!(reply["result"]["structuredContent"].is_object(), "{reply}");
            Ok(())
        });
        it.time_target(&format!("MCP: {tool}"), &target).await?;
    }
    Ok(())
}

async fn files(it: &Timer<'_>, site: &Site, feed: Bytes) -> Result<()> {
    let has_stored = |reply: &Value| {
        ensure!(reply["run"]["rowsStored"].as_str().is_some_and(|rows| rows != "0"), "{reply}");
        Ok(())
    };
    for (label, file) in [("one row", "id,title\ntimed,Timed\n".into()), ("a tenth of the catalogue", feed)] {
        let url = format!("{}/v1/feeds/upload?kind=FEED_KIND_CATALOG&name=feed.csv", it.admin());
        let upload = Target::json(move |_| json_call("POST", url.clone(), Bytes::clone(&file)));
        has_stored(&serde_json::from_slice(&it.time_change(&format!("uploading {label}"), &upload).await?)?)?;
    }
    let setup = json!({"kind": "FEED_KIND_CATALOG", "source": format!("http://{}/feed.csv", site.host)});
    it.call("PUT feeds", json!({"feed": "timed", "setup": setup})).await?;
    let run = json!({"feed": "timed", "allFiles": true});
    has_stored(&it.change_named("a feed of a tenth of the catalogue", "POST feeds/run", run).await?)
}

async fn collector(it: &Timer<'_>, site: &Site) -> Result<()> {
    let urls =
        Vec::from_iter((0..COLLECTED_PAGES).map(|nth| format!("http://{}/products/mug-{nth}", site.host)));
    let label = format!("collecting {COLLECTED_PAGES} pages of 100 KB");
    let run = it
        .change_named(&label, "POST collectors/run", json!({"collector": "products", "urls": urls}))
        .await?;
    ensure!(run["batch"]["collected"] == COLLECTED_PAGES, "{run}");
    Ok(())
}
