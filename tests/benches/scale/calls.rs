//! How long each of the other calls takes, one at a time, as JSON and over gRPC.

use anyhow::{Context, Result};
use serde_json::json;
use vitrine_proto::v1::*;

use crate::peak::Peak;
use crate::shop::Shop;
use crate::target::get;
use crate::timer::Timer;
use crate::vitrine::Server;

pub async fn measure(server: &Server, shop: &Shop) -> Result<()> {
    println!("other calls: the first, and the medians as JSON and over gRPC");
    let timer = Timer::of(server);
    of_shoppers(&timer, shop).await?;
    of_lists(&timer, shop).await?;
    of_the_catalogue(&timer).await?;
    of_operators(&timer).await?;
    let _peak = Peak::watch(server.process.pid(), "reports and draft previews");
    of_merchandisers(&timer, shop).await
}

async fn of_shoppers(it: &Timer<'_>, shop: &Shop) -> Result<()> {
    let cards = get(format!("{}/v1/cards", it.admin())).await?;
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

async fn of_lists(it: &Timer<'_>, shop: &Shop) -> Result<()> {
    let visitor = shop.visitors.nth(1);
    let next = get(format!("{}/v1/home?visitorId={visitor}", it.admin())).await?["nextPageToken"].take();
    for page in [
        json!({"layout": "collections", "visitorId": visitor}),
        json!({"pageToken": next, "visitorId": visitor}),
        json!({"filter": {"maxPrice": "50", "onSale": true}, "visitorId": visitor}),
        json!({"attributes": ["colour", "material"], "visitorId": visitor}),
    ] {
        it.time::<ComposeHomeRequest>("HomeService/ComposeHome", "POST home", page).await?;
    }
    let shoppers: Vec<_> = (0..100).map(|nth| json!({"visitorId": shop.visitors.nth(nth)})).collect();
    let picks = json!({"campaign": "timed", "shoppers": shoppers});
    it.time::<ListPicksRequest>("PicksService/ListPicks", "POST picks", picks).await?;
    let traits = json!({"userId": "timed", "traits": {"tier": "gold"}});
    it.time::<PutTraitsRequest>("ProfileService/PutTraits", "PUT profile/traits", traits).await?;
    let method = "EngagementService/CreateAttributionToken";
    it.time::<CreateAttributionTokenRequest>(method, "POST listing/token", json!({"search": "mug"})).await
}

async fn of_operators(it: &Timer<'_>) -> Result<()> {
    for table in ["events", "engagement", "profiles", "experiments"] {
        let page = json!({"table": table});
        it.time::<ExportTableRequest>("ExportService/ExportTable", "GET export", page).await?;
    }
    let ids = json!({"userIds": Vec::from_iter((0..100).map(|nth| format!("u{nth}")))});
    it.time::<GetPseudonymsRequest>("ExportService/GetPseudonyms", "POST export/pseudonyms", ids).await?;
    it.time::<ListFeedsRequest>("FeedService/ListFeeds", "GET feeds", json!({})).await?;
    for path in ["/openapi.json", "/metrics"] {
        it.time_json(path, "GET", format!("{}{path}", it.admin()), |_| String::new()).await?;
    }
    Ok(())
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
    it.time::<ListFacetsRequest>("WordingService/ListFacets", "GET facets", none()).await?;
    it.time::<ListTitleTemplatesRequest>("WordingService/ListTitleTemplates", "GET titles", none()).await?;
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
