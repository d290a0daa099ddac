//! Every call's gRPC method and JSON routes, which listener has it, and who may call it.

use std::time::Duration;

use http::Method;
use vitrine_domain::shop::access::Role::{Admin, Finance, Merchandiser, Service};
use vitrine_domain::time::HOUR;
use vitrine_platforms::segment;

use crate::auth::Caller;
use crate::router::Router;
use crate::rpc::{
    admin, analytics, catalog, collections, collectors, diagnosis, engagement, events, experiments, export,
    feeds, home, lookup, merchandising, mixcards, overview, picks, preview, profiles, related, shopify,
    traits, wording,
};
use crate::transport::{PUBLIC_MESSAGE_BYTES, grpc};

/// Both listeners have these calls, and they need no key.
fn public_api(timeout: Duration) -> Router {
    Router::new(timeout)
        .rpc("HomeService/ComposeHome", [Method::GET, Method::POST], "/v1/home", home::compose)
        .rpc("HomeService/BrowseCollection", [Method::GET, Method::POST], "/v1/collection", home::browse)
        .rpc("RelatedService/RelatedProducts", [Method::GET, Method::POST], "/v1/related", related::list)
        .rpc("EventService/RecordEvents", [Method::POST], "/v1/events", events::record)
}

/// The storefront also speaks other platforms' protocols. Each has its own proof of who is calling.
pub fn storefront(timeout: Duration) -> Router {
    let add_segment_route = |router: Router, (path, route)| {
        let answer = move |call, request| analytics::segment(call, request, route);
        router.platform("Segment/Collect", path, PUBLIC_MESSAGE_BYTES, answer)
    };
    (segment::ROUTES.into_iter().fold(public_api(timeout), add_segment_route))
        .platform("Ga4/Collect", "/mp/collect", PUBLIC_MESSAGE_BYTES, analytics::ga4)
        .platform("Ga4/Validate", "/debug/mp/collect", PUBLIC_MESSAGE_BYTES, analytics::validate_ga4)
        .platform("Shopify/Webhook", "/v1/shopify", shopify::BODY_BYTES, shopify::receive)
}

/// Each call is for the roles of the `open_to` above it.
pub fn admin(timeout: Duration) -> Router {
    let router = public_api(timeout)
        .open_to(&[Admin, Finance, Merchandiser, Service])
        .get("OpenApi/GetDescription", "/openapi.json", crate::openapi::answer)
        .post("Mcp/Request", "/mcp", crate::mcp::answer)
        .rpc("CatalogService/GetCatalog", [Method::GET], "/v1/catalog", catalog::counts)
        .rpc("CatalogService/ListProductIds", [Method::GET], "/v1/products/ids", catalog::product_ids)
        .rpc("CatalogService/ListCollections", [Method::GET], "/v1/collections", collections::list)
        .rpc("CatalogService/SearchCards", [Method::GET], "/v1/cards", collections::search)
        .rpc("CatalogService/ListAudienceInterests", [Method::GET], "/v1/audience", profiles::audience)
        .rpc("MixcardService/RankByMixcard", [Method::POST], "/v1/mixcards/rank", mixcards::rank)
        .rpc("MixcardService/ListMixcards", [Method::GET], "/v1/mixcards", mixcards::list)
        .rpc("CollectorService/ListCollectors", [Method::GET], "/v1/collectors", collectors::list)
        .rpc("CollectorService/ListCollectedItems", [Method::GET], "/v1/collectors/items", collectors::latest)
        .rpc("CollectorService/ListPollerQueries", [Method::GET], "/v1/poller/queries", collectors::queries)
        .rpc("LookupService/FindProducts", [Method::GET, Method::POST], "/v1/products/find", lookup::products)
        .rpc(
            "LookupService/FindInterests",
            [Method::GET, Method::POST],
            "/v1/interests/find",
            lookup::interests,
        )
        .rpc("OverviewService/GetCaller", [Method::GET], "/v1/caller", overview::caller)
        .open_to(&[Admin, Finance, Merchandiser])
        .rpc("OverviewService/GetOverview", [Method::GET], "/v1/overview", overview::get)
        .rpc("OverviewService/ListSlots", [Method::GET], "/v1/engagement/slots", overview::slots)
        .rpc("MerchandisingService/GetMerchandising", [Method::GET], "/v1/merchandising", merchandising::get)
        .rpc(
            "MerchandisingService/ListRevisions",
            [Method::GET],
            "/v1/merchandising/revisions",
            merchandising::revisions,
        )
        .rpc(
            "ExperimentService/GetExperimentReport",
            [Method::GET],
            "/v1/experiments/report",
            experiments::report,
        )
        .rpc("WordingService/ListFacets", [Method::GET], "/v1/facets", wording::facets)
        .rpc("WordingService/ListTitleTemplates", [Method::GET], "/v1/titles", wording::templates)
        .rpc("EngagementService/ListContexts", [Method::GET], "/v1/engagement/contexts", engagement::contexts)
        .open_to(&[Admin])
        .rpc(
            "EngagementService/RotateAttributionKey",
            [Method::POST],
            "/v1/attribution/rotate",
            engagement::rotate,
        )
        .open_to(&[Admin, Merchandiser])
        .rpc(
            "MerchandisingService/SaveMerchandising",
            [Method::PUT],
            "/v1/merchandising",
            merchandising::save,
        )
        .rpc(
            "MerchandisingService/RollBackMerchandising",
            [Method::POST],
            "/v1/merchandising/rollback",
            merchandising::roll_back,
        )
        .rpc("MerchandisingService/PreviewHome", [Method::POST], "/v1/home/preview", preview::home)
        .rpc("ExperimentService/StartExperiment", [Method::POST], "/v1/experiments/start", experiments::start)
        .rpc("ExperimentService/StopExperiment", [Method::POST], "/v1/experiments/stop", experiments::stop)
        .rpc("MixcardService/PutMixcard", [Method::PUT], "/v1/mixcards", mixcards::put)
        .rpc("MixcardService/DeleteMixcard", [Method::DELETE], "/v1/mixcards", mixcards::delete)
        .rpc("CatalogService/PutCollection", [Method::PUT], "/v1/collections", collections::put)
        .rpc("CatalogService/DeleteCollection", [Method::DELETE], "/v1/collections", collections::delete)
        .open_to(&[Admin, Service])
        .rpc(
            "EngagementService/CreateAttributionToken",
            [Method::POST],
            "/v1/listing/token",
            engagement::token,
        )
        .rpc("EngagementService/RankListing", [Method::POST], "/v1/listing/rank", engagement::rank)
        .rpc("PicksService/ListPicks", [Method::POST], "/v1/picks", picks::list)
        .rpc("EventService/ImportEvents", [Method::POST], "/v1/events/import", events::import);
    with_profile_reads(router)
        .rpc("ProfileService/ExportProfile", [Method::GET], "/v1/profile/export", profiles::export)
        .rpc("ProfileService/EraseProfile", [Method::DELETE], "/v1/profile", profiles::erase)
        .rpc("ProfileService/PutTraits", [Method::PUT], "/v1/profile/traits", traits::put)
        .rpc("ProfileService/UpdateTraits", [Method::PATCH], "/v1/profile/traits", traits::update)
        .rpc("ProfileService/ImportTraits", [Method::POST], "/v1/profiles/traits/import", traits::import)
        .rpc("CatalogService/UpsertProducts", [Method::POST], "/v1/products", catalog::upsert)
        .rpc("CatalogService/RemoveProducts", [Method::POST], "/v1/products/remove", catalog::remove)
        .rpc("CatalogService/UnpublishVariants", [Method::POST], "/v1/products/unpublish", catalog::unpublish)
        .rpc("CatalogService/UpdateStock", [Method::POST], "/v1/stock", catalog::update_stock)
        .open_to(&[Admin, Merchandiser, Service])
        .rpc("DiagnosisService/DiagnoseProduct", [Method::POST], "/v1/home/why", diagnosis::product)
        .open_to(&[Admin, Finance, Merchandiser, Service])
        .rpc("FeedService/ListFeeds", [Method::GET], "/v1/feeds", feeds::list)
        .rpc("FeedService/ListFeedRuns", [Method::GET], "/v1/feeds/runs", feeds::runs)
        .rpc("FeedService/ListWebhooks", [Method::GET], "/v1/webhooks", shopify::list)
        .rpc("AdminService/ListShops", [Method::GET], "/v1/shops", admin::list_shops)
        .open_to(&[Admin])
        .rpc("FeedService/GetAllowedSources", [Method::GET], "/v1/feeds/allowed", feeds::allowed)
        .rpc("FeedService/PutFeed", [Method::PUT], "/v1/feeds", feeds::put)
        .rpc("FeedService/DeleteFeed", [Method::DELETE], "/v1/feeds", feeds::delete)
        .rpc("CollectorService/PutCollector", [Method::PUT], "/v1/collectors", collectors::put)
        .rpc("AdminService/CreateShop", [Method::POST], "/v1/shops", admin::create_shop)
        .rpc("AdminService/ListKeys", [Method::GET], "/v1/keys", admin::list_keys)
        .rpc("AdminService/IssueKey", [Method::POST], "/v1/keys", admin::issue_key)
        .rpc("AdminService/RotateKey", [Method::POST], "/v1/keys/rotate", admin::rotate_key)
        .rpc("AdminService/RevokeKey", [Method::DELETE], "/v1/keys", admin::revoke_key)
        .grpc_only("AdminService/BackUp", grpc::stream(admin::back_up))
        .with_timeout(HOUR)
        .rpc("CollectorService/DeleteCollector", [Method::DELETE], "/v1/collectors", collectors::delete)
        .rpc("AdminService/DeleteShop", [Method::DELETE], "/v1/shops", admin::delete_shop)
        .open_to(&[Admin, Finance, Service])
        .rpc("ExportService/ExportTable", [Method::GET], "/v1/export", export::table)
        .rpc("ExportService/GetPseudonyms", [Method::POST], "/v1/export/pseudonyms", export::pseudonyms)
        .open_to(&[Admin, Finance, Merchandiser])
        .rpc("EngagementService/GetEngagement", [Method::GET], "/v1/engagement", engagement::report)
        .open_to(&[Admin, Merchandiser, Service])
        .rpc("CatalogService/AwaitPages", [Method::POST], "/v1/pages/await", catalog::await_pages)
        .rpc("CollectorService/RunCollector", [Method::POST], "/v1/collectors/run", collectors::run)
        .rpc("FeedService/RunFeed", [Method::POST], "/v1/feeds/run", feeds::run)
        .open_to(&[Admin, Service])
        .grpc_only("FeedService/UploadFile", grpc::unary(feeds::upload))
        .post("FeedService/UploadFile", "/v1/feeds/upload", feeds::upload_body)
}

/// The calls that a profile role answers itself, on its admin listener.
pub fn profile_role(timeout: Duration) -> Router {
    with_profile_reads(Router::new(timeout))
}

fn with_profile_reads(router: Router) -> Router {
    router
        .open_to(&[Admin, Service])
        .rpc("ProfileService/GetProfile", [Method::GET], "/v1/profile", profiles::get)
        .rpc("ProfileService/BatchGetProfiles", [Method::POST], "/v1/profiles/batch", profiles::get_batch)
}

/// Lists every route of the storefront's API, such as `GET /v1/home` or `POST /vitrine.v1.HomeService/ComposeHome`.
pub fn storefront_routes() -> Vec<String> {
    let router = storefront(Duration::ZERO);
    let grpc_routes = router.grpc_paths().map(|path| format!("POST {path}"));
    router.permissions().json_routes_for(Caller::Public).into_iter().chain(grpc_routes).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use prost::Message;

    use super::*;

    #[test]
    fn the_admin_listener_has_exactly_the_calls_of_the_protos() {
        let mut declared = BTreeSet::new();
        for file in pbjson_types::FileDescriptorSet::decode(vitrine_proto::DESCRIPTORS).unwrap().file {
            for service in &file.service {
                let prefix = format!("/{}.{}/", file.package(), service.name());
                declared.extend(service.method.iter().map(|method| prefix.clone() + method.name()));
            }
        }
        assert_eq!(admin(HOUR).permissions().grpc.into_keys().collect::<BTreeSet<_>>(), declared);
    }

    #[test]
    fn only_the_storefronts_calls_need_no_role() {
        let public = public_api(HOUR);
        for (path, permission) in admin(HOUR).permissions().grpc {
            assert_eq!(permission.check(Caller::Public).is_ok(), public.grpc(&path).is_some(), "{path}");
            assert_eq!(permission.check(Caller::Trusted(Admin)), Ok(()), "{path}");
        }
    }

    #[test]
    fn the_storefront_has_only_pages_lists_and_events() {
        let permissions = public_api(HOUR).permissions();
        let paths = permissions.json.keys().filter_map(|route| route.split(' ').nth(1));
        assert_eq!(permissions.grpc.len(), 4);
        assert_eq!(
            BTreeSet::from_iter(paths),
            ["/v1/collection", "/v1/events", "/v1/home", "/v1/related"].into()
        );
    }
}
