//! How long each of the other calls takes, one at a time, as JSON and over gRPC.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use prost::Message;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use vitrine_proto::v1::*;

use crate::load::Latencies;
use crate::shop::Shop;
use crate::target::{Target, get, json_call};
use crate::vitrine::Server;

const EACH: Duration = Duration::from_millis(200);

struct Timer<'a> {
    admin: &'a str,
}

pub async fn measure(server: &Server, shop: &Shop) -> Result<()> {
    println!("other calls: the first, and the medians as JSON and over gRPC");
    let timer = Timer { admin: &server.listeners.admin };
    of_shoppers(&timer, shop).await?;
    of_the_catalogue(&timer).await?;
    of_merchandisers(&timer, shop).await
}

async fn of_shoppers(it: &Timer<'_>, shop: &Shop) -> Result<()> {
    let cards = get(format!("{}/v1/cards", it.admin)).await?;
    let card = cards["cards"][0]["id"].as_str().context("no card")?;
    let visitor = shop.visitors.nth(1);
    let view = json!({"visitorId": "timed", "type": "EVENT_TYPE_VIEW", "items": [{"productId": "p1"}]});
    let shoppers: Vec<_> = (0..100).map(|nth| json!({"visitorId": shop.visitors.nth(nth)})).collect();
    for page in [
        json!({"visitorId": visitor, "explain": true}),
        json!({"visitorId": visitor, "carousels": 10, "slots": 50}),
    ] {
        it.time::<ComposeHomeRequest>("HomeService/ComposeHome", "POST home", page).await?;
    }
    it.time::<BrowseCollectionRequest>(
        "HomeService/BrowseCollection",
        "GET collection",
        json!({"card": card}),
    )
    .await?;
    it.time::<RelatedProductsRequest>(
        "RelatedService/RelatedProducts",
        "POST related",
        json!({"productIds": ["p1"]}),
    )
    .await?;
    it.time::<RecordEventsRequest>("EventService/RecordEvents", "POST events", json!({"events": [view]}))
        .await?;
    it.time::<BatchGetProfilesRequest>(
        "ProfileService/BatchGetProfiles",
        "POST profiles/batch",
        json!({"shoppers": shoppers}),
    )
    .await?;
    it.time::<ExportProfileRequest>(
        "ProfileService/ExportProfile",
        "GET profile/export",
        json!({"visitorId": visitor}),
    )
    .await?;
    it.time::<EraseProfileRequest>(
        "ProfileService/EraseProfile",
        "DELETE profile",
        json!({"visitorId": "timed"}),
    )
    .await
}

async fn of_the_catalogue(it: &Timer<'_>) -> Result<()> {
    let (none, ids) = (|| json!({}), Vec::from_iter((0..200).map(|number| format!("p{number}"))));
    let stock = json!({"updates": [{"productId": "p1", "inStock": true}]});
    let product = json!({"products": [{"id": "timed", "title": "Timed"}]});
    it.time::<GetCatalogRequest>("CatalogService/GetCatalog", "GET catalog", none()).await?;
    it.time::<ListProductIdsRequest>("CatalogService/ListProductIds", "GET products/ids", none()).await?;
    it.time::<RankListingRequest>(
        "EngagementService/RankListing",
        "POST listing/rank",
        json!({"productIds": ids}),
    )
    .await?;
    // A word that no product has makes a search scan everything.
    for words in [json!({"text": "leather"}), json!({"text": "zyzzyva"})] {
        it.time::<SearchCardsRequest>("CatalogService/SearchCards", "GET cards", words.clone()).await?;
        it.time::<FindProductsRequest>("LookupService/FindProducts", "GET products/find", words.clone())
            .await?;
        it.time::<FindInterestsRequest>("LookupService/FindInterests", "GET interests/find", words).await?;
    }
    it.time::<UpdateStockRequest>("CatalogService/UpdateStock", "POST stock", stock).await?;
    it.time::<UpsertProductsRequest>("CatalogService/UpsertProducts", "POST products", product).await
}

async fn of_merchandisers(it: &Timer<'_>, shop: &Shop) -> Result<()> {
    let (none, page) = (|| json!({}), json!({"visitorId": shop.visitors.nth(1)}));
    let mix = json!({"coefficients": {"revenue": 1, "conversion": 1}});
    let hide = |n| json!({"id": format!("r{n}"), "action": "RULE_ACTION_HIDE", "target": {"productId": format!("p{n}")}});
    let rules = json!({"rules": Vec::from_iter((0..200).map(hide))});
    let collection =
        json!({"collections": [{"slug": "timed", "name": "Timed", "productIds": ["p1", "p2", "p3", "p4"]}]});
    it.time::<GetOverviewRequest>("OverviewService/GetOverview", "GET overview", none()).await?;
    it.time::<ListSlotsRequest>("OverviewService/ListSlots", "GET engagement/slots", none()).await?;
    it.time::<GetEngagementRequest>(
        "EngagementService/GetEngagement",
        "GET engagement",
        json!({"context": "all"}),
    )
    .await?;
    it.time::<ListContextsRequest>("EngagementService/ListContexts", "GET engagement/contexts", none())
        .await?;
    it.time::<ListAudienceInterestsRequest>("CatalogService/ListAudienceInterests", "GET audience", none())
        .await?;
    it.time::<RankByMixcardRequest>("MixcardService/RankByMixcard", "POST mixcards/rank", mix).await?;
    it.time::<DiagnoseProductRequest>(
        "DiagnosisService/DiagnoseProduct",
        "POST home/why",
        json!({"page": page, "productId": "p99"}),
    )
    .await?;
    it.time::<SaveMerchandisingRequest>(
        "MerchandisingService/SaveMerchandising",
        "PUT merchandising",
        json!({"merchandising": rules, "validateOnly": true}),
    )
    .await?;
    for draft in [rules, collection] {
        it.time::<PreviewHomeRequest>(
            "MerchandisingService/PreviewHome",
            "POST home/preview",
            json!({"draft": draft, "page": page}),
        )
        .await?;
    }
    Ok(())
}

impl Timer<'_> {
    async fn time<M>(&self, method: &str, route: &'static str, request: Value) -> Result<()>
    where
        M: Message + DeserializeOwned + Clone + 'static,
    {
        let (verb, path) = route.split_once(' ').context("no verb")?;
        let (mut url, mut body) = (format!("{}/v1/{path}", self.admin), request.to_string());
        let label = format!("{route} {body:.40}");
        if matches!(verb, "GET" | "DELETE") {
            let fields = request.as_object().into_iter().flatten();
            let pairs = fields.filter_map(|(name, value)| Some(format!("{name}={}", value.as_str()?)));
            (url, body) = (format!("{url}?{}", Vec::from_iter(pairs).join("&")), String::new());
        }
        let message: M = serde_json::from_value(request)?;
        let as_json = Target::json(move |_| json_call(verb, url.clone(), body.clone()));
        let over_grpc = Target::grpc(self.admin, method, move |_| message.clone()).over_connections(1);
        let ((first, json), (_, grpc)) = (time(&as_json).await.context(route)?, time(&over_grpc).await?);
        println!("  {first:>9.2?} {json:>9.2?} {grpc:>9.2?}  {label}");
        Ok(())
    }
}

/// Returns the first call's time, and the median time.
async fn time(target: &Target) -> Result<(Duration, Duration)> {
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.len() < 2 || started.elapsed() < EACH {
        let sent = Instant::now();
        target.served().await?;
        times.push(sent.elapsed());
    }
    let first = times[0];
    times.sort();
    Ok((first, Latencies(times).percentile(50.0)))
}
