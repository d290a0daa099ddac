//! Every call's gRPC method and JSON routes, which listener has it, and who may call it.

use std::collections::BTreeSet;
use std::pin::Pin;
use std::time::Duration;

use foldhash::HashMap;
use futures::FutureExt;
use http::{Method, Request, Response};
use tonic::body::Body;
use vitrine_domain::shop::access::Role::{self, Admin, Finance, Merchandiser, Service};
use vitrine_domain::time::HOUR;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_platforms::segment;
use vitrine_telemetry::Meter;

use crate::admission::in_background;
use crate::auth::Caller;
use crate::rpc::{
    Call, admin, analytics, catalog, collections, collectors, diagnosis, engagement, events, experiments,
    feeds, home, lookup, merchandising, mixcards, overview, preview, profiles, related, shopify,
};
use crate::transport::{Handler, Input, PUBLIC_MESSAGE_BYTES, body_limit, grpc, json};

/// An error is a refusal that came before the call's own function, and has yet to be put in its protocol.
type Answer = Pin<Box<dyn Future<Output = Result<Response<Body>>> + Send>>;
type Answerer = Box<dyn Fn(Call, Request<Body>) -> Answer + Send + Sync>;

/// Their messages take milliseconds to read or to write, so they are answered in the background.
const LONG_CALLS: [&str; 4] = [
    "CatalogService/UpsertProducts",
    "CatalogService/ListProductIds",
    "EventService/ImportEvents",
    "ProfileService/BatchGetProfiles",
];

fn boxed<F: Future<Output = Response<Body>> + Send + 'static>(
    is_long: bool,
    call: Call,
    request: Request<Body>,
    answer: impl FnOnce(Call, Request<Body>) -> F + Send + 'static,
) -> Answer {
    if is_long {
        return Box::pin(in_background(answer(call, request)));
    }
    let limit = body_limit(call.caller);
    Box::pin(call.with_body(request, limit, answer))
}

pub struct Endpoint {
    pub answer: Answerer,
    /// For a call that brings no deadline.
    pub timeout: Duration,
    pub meter: Meter,
    /// `None` lets anyone call, even without a key.
    roles: Option<&'static [Role]>,
}

impl Endpoint {
    pub fn is_of_storefront(&self) -> bool {
        self.roles.is_none()
    }

    pub fn admit(&self, caller: Caller) -> Result<()> {
        let Some(roles) = self.roles.filter(|roles| !caller.is_any_of(roles)) else { return Ok(()) };
        let names = roles.iter().map(|role| role.name()).collect::<Vec<_>>().join(" or ");
        Err(Error::new(ErrorKind::PermissionDenied, format!("this call needs a key with the role {names}")))
    }
}

#[derive(Default)]
pub struct Routes {
    grpc: HashMap<String, Endpoint>,
    json: HashMap<&'static str, Vec<(Method, Endpoint)>>,
    /// Of the calls that are added next.
    timeout: Duration,
    roles: Option<&'static [Role]>,
}

impl Routes {
    pub fn storefront(timeout: Duration) -> Self {
        Self { timeout, ..Self::default() }
            .rpc("HomeService/ComposeHome", [Method::GET, Method::POST], "/v1/home", home::compose)
            .rpc("HomeService/BrowseCollection", [Method::GET], "/v1/collection", home::browse)
            .rpc("RelatedService/RelatedProducts", [Method::GET, Method::POST], "/v1/related", related::list)
            .rpc("EventService/RecordEvents", [Method::POST], "/v1/events", events::record)
    }

    /// Other platforms' own protocols. Each has its own proof of who is calling.
    pub fn with_platforms(self) -> Self {
        let of_segment = |routes: Self, (path, route)| {
            let answer = move |call, request| analytics::segment(call, request, route);
            routes.platform("Segment/Collect", path, PUBLIC_MESSAGE_BYTES, answer)
        };
        (segment::ROUTES.into_iter().fold(self, of_segment))
            .platform("Ga4/Collect", "/mp/collect", PUBLIC_MESSAGE_BYTES, analytics::ga4)
            .platform("Ga4/Validate", "/debug/mp/collect", PUBLIC_MESSAGE_BYTES, analytics::validate_ga4)
            .platform("Shopify/Webhook", "/v1/shopify", shopify::BODY_BYTES, shopify::receive)
    }

    /// Each call is for the roles of the `open_to` above it.
    pub fn admin(timeout: Duration) -> Self {
        Self::storefront(timeout)
            .open_to(&[Admin, Finance, Merchandiser, Service])
            .post("Mcp/Request", "/mcp", crate::mcp::answer)
            .rpc("CatalogService/GetCatalog", [Method::GET], "/v1/catalog", catalog::counts)
            .rpc("CatalogService/ListProductIds", [Method::GET], "/v1/products/ids", catalog::product_ids)
            .rpc("CatalogService/ListCollections", [Method::GET], "/v1/collections", collections::list)
            .rpc("CatalogService/SearchCards", [Method::GET], "/v1/cards", collections::search)
            .rpc("CatalogService/ListAudienceInterests", [Method::GET], "/v1/audience", profiles::audience)
            .rpc("MixcardService/RankByMixcard", [Method::POST], "/v1/mixcards/rank", mixcards::rank)
            .rpc("MixcardService/ListMixcards", [Method::GET], "/v1/mixcards", mixcards::list)
            .rpc("CollectorService/ListCollectors", [Method::GET], "/v1/collectors", collectors::list)
            .rpc(
                "CollectorService/ListCollectedItems",
                [Method::GET],
                "/v1/collectors/items",
                collectors::latest,
            )
            .rpc(
                "CollectorService/ListPollerQueries",
                [Method::GET],
                "/v1/poller/queries",
                collectors::queries,
            )
            .rpc(
                "LookupService/FindProducts",
                [Method::GET, Method::POST],
                "/v1/products/find",
                lookup::products,
            )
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
            .rpc(
                "MerchandisingService/GetMerchandising",
                [Method::GET],
                "/v1/merchandising",
                merchandising::get,
            )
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
            .rpc("EngagementService/GetEngagement", [Method::GET], "/v1/engagement", engagement::report)
            .rpc(
                "EngagementService/ListContexts",
                [Method::GET],
                "/v1/engagement/contexts",
                engagement::contexts,
            )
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
            .rpc(
                "ExperimentService/StartExperiment",
                [Method::POST],
                "/v1/experiments/start",
                experiments::start,
            )
            .rpc(
                "ExperimentService/StopExperiment",
                [Method::POST],
                "/v1/experiments/stop",
                experiments::stop,
            )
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
            .rpc("EventService/ImportEvents", [Method::POST], "/v1/events/import", events::import)
            .with_profile_reads()
            .rpc("ProfileService/ExportProfile", [Method::GET], "/v1/profile/export", profiles::export)
            .rpc("ProfileService/EraseProfile", [Method::DELETE], "/v1/profile", profiles::erase)
            .rpc("CatalogService/UpsertProducts", [Method::POST], "/v1/products", catalog::upsert)
            .rpc("CatalogService/RemoveProducts", [Method::POST], "/v1/products/remove", catalog::remove)
            .rpc(
                "CatalogService/UnpublishVariants",
                [Method::POST],
                "/v1/products/unpublish",
                catalog::unpublish,
            )
            .rpc("CatalogService/UpdateStock", [Method::POST], "/v1/stock", catalog::update_stock)
            .open_to(&[Admin, Merchandiser, Service])
            .rpc("DiagnosisService/DiagnoseProduct", [Method::POST], "/v1/home/why", diagnosis::product)
            .open_to(&[Admin, Finance, Merchandiser, Service])
            .rpc("FeedService/ListFeeds", [Method::GET], "/v1/feeds", feeds::list)
            .rpc("FeedService/ListFeedRuns", [Method::GET], "/v1/feeds/runs", feeds::runs)
            .rpc("AdminService/ListShops", [Method::GET], "/v1/shops", admin::list_shops)
            .open_to(&[Admin])
            .rpc("AdminService/CreateShop", [Method::POST], "/v1/shops", admin::create_shop)
            .rpc("AdminService/ListKeys", [Method::GET], "/v1/keys", admin::list_keys)
            .rpc("AdminService/IssueKey", [Method::POST], "/v1/keys", admin::issue_key)
            .rpc("AdminService/RotateKey", [Method::POST], "/v1/keys/rotate", admin::rotate_key)
            .rpc("AdminService/RevokeKey", [Method::DELETE], "/v1/keys", admin::revoke_key)
            .grpc_only("AdminService/BackUp", |call, request| {
                Box::pin(grpc::stream(admin::back_up, call, request).map(Ok))
            })
            .within(HOUR)
            .rpc("AdminService/DeleteShop", [Method::DELETE], "/v1/shops", admin::delete_shop)
            .open_to(&[Admin, Merchandiser, Service])
            .rpc("CatalogService/AwaitPages", [Method::POST], "/v1/pages/await", catalog::await_pages)
            .rpc("CollectorService/RunCollector", [Method::POST], "/v1/collectors/run", collectors::run)
            .rpc("FeedService/RunFeed", [Method::POST], "/v1/feeds/run", feeds::run)
            .open_to(&[Admin, Service])
            .grpc_only("FeedService/UploadFile", |call, request| {
                Box::pin(grpc::answer(feeds::upload, call, request).map(Ok))
            })
            .post("FeedService/UploadFile", "/v1/feeds/upload", feeds::upload_body)
    }

    /// The calls that a profile role answers itself, on its admin listener.
    pub fn profile_role(timeout: Duration) -> Self {
        Self { timeout, ..Self::default() }.with_profile_reads()
    }

    fn with_profile_reads(self) -> Self {
        self.open_to(&[Admin, Service])
            .rpc("ProfileService/GetProfile", [Method::GET], "/v1/profile", profiles::get)
            .rpc("ProfileService/BatchGetProfiles", [Method::POST], "/v1/profiles/batch", profiles::get_batch)
    }

    fn open_to(self, roles: &'static [Role]) -> Self {
        Self { roles: Some(roles), ..self }
    }

    fn within(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    fn rpc<I: Input>(
        mut self,
        name: &'static str,
        methods: impl IntoIterator<Item = Method>,
        path: &'static str,
        handler: impl Handler<I>,
    ) -> Self {
        let is_long = LONG_CALLS.contains(&name);
        for method in methods {
            let answer = move |call, request| json::answer(handler, call, request);
            let answer = Box::new(move |call, request| boxed(is_long, call, request, answer));
            let endpoint = self.endpoint(name, answer);
            self.json.entry(path).or_default().push((method, endpoint));
        }
        let answer = move |call, request| grpc::answer(handler, call, request);
        self.grpc_only(name, move |call, request| boxed(is_long, call, request, answer))
    }

    /// For another platform's call, whose body may have `limit` bytes.
    fn platform<F: Future<Output = Response<Body>> + Send + 'static>(
        self,
        name: &'static str,
        path: &'static str,
        limit: usize,
        answer: impl Fn(Call, Request<Body>) -> F + Copy + Send + Sync + 'static,
    ) -> Self {
        self.add_post(
            name,
            path,
            Box::new(move |call, request| Box::pin(call.with_body(request, limit, answer))),
        )
    }

    /// For a call that reads its own body, which is not in the JSON mapping.
    fn post<F: Future<Output = Response<Body>> + Send + 'static>(
        self,
        name: &'static str,
        path: &'static str,
        answer: impl Fn(Call, Request<Body>) -> F + Send + Sync + 'static,
    ) -> Self {
        self.add_post(name, path, Box::new(move |call, request| Box::pin(answer(call, request).map(Ok))))
    }

    fn add_post(mut self, name: &'static str, path: &'static str, answer: Answerer) -> Self {
        let endpoint = self.endpoint(name, answer);
        self.json.entry(path).or_default().push((Method::POST, endpoint));
        self
    }

    fn grpc_only(
        mut self,
        name: &'static str,
        answer: impl Fn(Call, Request<Body>) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let endpoint = self.endpoint(name, Box::new(answer));
        self.grpc.insert(format!("/vitrine.v1.{name}"), endpoint);
        self
    }

    fn endpoint(&self, name: &'static str, answer: Answerer) -> Endpoint {
        let Self { timeout, roles, .. } = *self;
        Endpoint { answer, timeout, meter: Meter::rpc(name), roles }
    }

    pub fn grpc(&self, path: &str) -> Option<&Endpoint> {
        self.grpc.get(path)
    }

    pub fn json(&self, method: &Method, path: &str) -> Option<&Endpoint> {
        self.json.get(path)?.iter().find(|(taken, _)| taken == method).map(|(_, endpoint)| endpoint)
    }

    /// The methods that a JSON route takes, as an `Allow` header lists them.
    pub fn methods(&self, path: &str) -> Option<String> {
        Some(self.json.get(path)?.iter().map(|(method, _)| method.as_str()).collect::<Vec<_>>().join(", "))
    }

    /// Those that admit the caller, such as `GET /v1/catalog`, in alphabetical order.
    pub fn json_routes_of(&self, caller: Caller) -> Vec<String> {
        let mut routes = Vec::new();
        for (path, endpoints) in &self.json {
            let admitting = endpoints.iter().filter(|(_, endpoint)| endpoint.admit(caller).is_ok());
            routes.extend(admitting.map(|(method, _)| format!("{method} {path}")));
        }
        routes.sort();
        routes
    }

    pub fn grpc_paths(&self) -> impl Iterator<Item = &str> {
        self.grpc.keys().map(String::as_str)
    }

    /// The full names of the gRPC services.
    pub fn services(&self) -> Vec<&str> {
        self.grpc
            .keys()
            .filter_map(|path| path.split('/').nth(1))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }
}

#[cfg(test)]
mod tests {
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
        assert_eq!(Routes::admin(HOUR).grpc.into_keys().collect::<BTreeSet<_>>(), declared);
    }

    #[test]
    fn only_the_storefronts_calls_need_no_role() {
        let public = Routes::storefront(HOUR);
        for (path, endpoint) in Routes::admin(HOUR).grpc {
            assert_eq!(endpoint.admit(Caller::Public).is_ok(), public.grpc(&path).is_some(), "{path}");
            assert_eq!(endpoint.admit(Caller::Trusted(Admin)), Ok(()), "{path}");
        }
    }

    #[test]
    fn the_storefront_has_only_pages_lists_and_events() {
        let routes = Routes::storefront(HOUR);
        assert_eq!(routes.grpc.len(), 4);
        assert_eq!(
            BTreeSet::from_iter(routes.json.into_keys()),
            ["/v1/collection", "/v1/events", "/v1/home", "/v1/related"].into()
        );
    }
}
