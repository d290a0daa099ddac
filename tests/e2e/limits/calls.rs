//! Makes one call both as JSON and over gRPC.

use prost::Message;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tonic::client::Grpc;
use tonic::transport::Endpoint;
use tonic_prost::ProstCodec;
use vitrine_proto::v1::*;

use crate::harness::Listener;

/// A reply as JSON, or an error's code and message.
pub type Answer = Result<Value, String>;

pub struct Call {
    route: &'static str,
    method: &'static str,
    grpc: fn(&Listener, &str, Value) -> Answer,
}

macro_rules! calls {
    ($($name:ident = $route:literal, $method:literal, $request:ty, $response:ty;)*) => {
        $(pub const $name: Call = Call { route: $route, method: $method, grpc: grpc::<$request, $response> };)*
    };
}

calls! {
    HOME = "POST /v1/home", "HomeService/ComposeHome", ComposeHomeRequest, ComposeHomeResponse;
    BROWSE = "GET /v1/collection", "HomeService/BrowseCollection", BrowseCollectionRequest, BrowseCollectionResponse;
    RELATED = "POST /v1/related", "RelatedService/RelatedProducts", RelatedProductsRequest, RelatedProductsResponse;
    EVENTS = "POST /v1/events", "EventService/RecordEvents", RecordEventsRequest, RecordEventsResponse;
    IMPORT = "POST /v1/events/import", "EventService/ImportEvents", ImportEventsRequest, ImportEventsResponse;
    PROFILES = "POST /v1/profiles/batch", "ProfileService/BatchGetProfiles", BatchGetProfilesRequest, BatchGetProfilesResponse;
    UPSERT = "POST /v1/products", "CatalogService/UpsertProducts", UpsertProductsRequest, UpsertProductsResponse;
    REMOVE = "POST /v1/products/remove", "CatalogService/RemoveProducts", RemoveProductsRequest, RemoveProductsResponse;
    UNPUBLISH = "POST /v1/products/unpublish", "CatalogService/UnpublishVariants", UnpublishVariantsRequest, UnpublishVariantsResponse;
    STOCK = "POST /v1/stock", "CatalogService/UpdateStock", UpdateStockRequest, UpdateStockResponse;
    COLLECTION = "PUT /v1/collections", "CatalogService/PutCollection", PutCollectionRequest, PutCollectionResponse;
    CARDS = "GET /v1/cards", "CatalogService/SearchCards", SearchCardsRequest, SearchCardsResponse;
    AUDIENCE = "GET /v1/audience", "CatalogService/ListAudienceInterests", ListAudienceInterestsRequest, ListAudienceInterestsResponse;
    REPORT = "GET /v1/engagement", "EngagementService/GetEngagement", GetEngagementRequest, GetEngagementResponse;
    LISTING = "POST /v1/listing/rank", "EngagementService/RankListing", RankListingRequest, RankListingResponse;
    MIXCARD = "PUT /v1/mixcards", "MixcardService/PutMixcard", PutMixcardRequest, PutMixcardResponse;
    FIND = "POST /v1/products/find", "LookupService/FindProducts", FindProductsRequest, FindProductsResponse;
    SAVE = "PUT /v1/merchandising", "MerchandisingService/SaveMerchandising", SaveMerchandisingRequest, SaveMerchandisingResponse;
    COLLECT = "POST /v1/collectors/run", "CollectorService/RunCollector", RunCollectorRequest, RunCollectorResponse;
    KEY = "POST /v1/keys", "AdminService/IssueKey", IssueKeyRequest, IssueKeyResponse;
}

impl Call {
    pub fn json(&self, listener: &Listener, request: Value) -> Answer {
        let (status, mut reply) = match self.route.split_once(' ').unwrap() {
            ("GET", path) => listener.send("GET", &format!("{path}?{}", query(&request)), None),
            (verb, path) => listener.send(verb, path, Some(request)),
        };
        if status == 200 { Ok(reply) } else { Err(format!("HTTP {status} {}", reply.take())) }
    }

    pub fn grpc(&self, listener: &Listener, request: Value) -> Answer {
        (self.grpc)(listener, self.method, request)
    }

    /// Makes the call both ways. A batch with a refused element, or a
    /// document with a problem, counts as refused.
    pub fn both(&self, listener: &Listener, request: Value) -> [Answer; 2] {
        [self.json(listener, request.clone()), self.grpc(listener, request)].map(|answer| {
            let reply = answer?;
            reply["refused"].get(0).or(reply["problems"].get(0)).map(Value::to_string).map_or(Ok(reply), Err)
        })
    }
}

fn query(request: &Value) -> String {
    let pair = |(name, value): (&String, &Value)| format!("{name}={}", value.to_string().trim_matches('"'));
    request.as_object().unwrap().iter().map(pair).collect::<Vec<_>>().join("&")
}

fn grpc<I, O>(listener: &Listener, method: &str, request: Value) -> Answer
where
    I: Message + DeserializeOwned + 'static,
    O: Message + Default + Serialize + 'static,
{
    let mut request = tonic::Request::new(serde_json::from_value::<I>(request).unwrap());
    for (name, value) in &listener.headers {
        request.metadata_mut().insert(*name, value.parse().unwrap());
    }
    let path = format!("/vitrine.v1.{method}").parse().unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let reply = runtime.block_on(async {
        let mut client = Grpc::new(Endpoint::new(listener.url.clone()).unwrap().connect_lazy());
        client.ready().await.unwrap();
        client.unary(request, path, ProstCodec::<I, O>::default()).await
    });
    reply
        .map(|reply| serde_json::to_value(reply.into_inner()).unwrap())
        .map_err(|status| format!("gRPC {:?} {}", status.code(), status.message()))
}
