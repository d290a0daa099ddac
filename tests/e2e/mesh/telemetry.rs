//! What a mesh tells its operators: one trace for a page, and nothing of who the shopper is.

use std::sync::{Arc, Mutex};

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::any_value;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use vitrine_testing::needs;

use super::cluster::Cluster;
use crate::harness::{Listener, Shop, catalog_csv, event, eventually};

/// Every shopper's id in these tests starts with this.
const SHOPPER: &str = "private-shopper";
const CALLERS_SPAN: u64 = 0xb7ad_6b71_6920_3331;

/// An OTLP receiver that keeps what it is sent.
#[derive(Clone, Default)]
struct Receiver(Arc<Mutex<Vec<ResourceSpans>>>);

#[tonic::async_trait]
impl TraceService for Receiver {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        self.0.lock().unwrap().extend(request.into_inner().resource_spans);
        Ok(Response::new(Default::default()))
    }
}

impl Receiver {
    /// Starts listening, and returns the receiver's URL.
    fn listen(&self, runtime: &Runtime) -> String {
        let _entered = runtime.enter();
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}", incoming.local_addr().unwrap());
        let service = TraceServiceServer::new(self.clone());
        runtime.spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
        url
    }

    /// Each span, with the name of the service that sent it.
    fn spans(&self) -> Vec<(String, Span)> {
        let mut spans = Vec::new();
        for batch in self.0.lock().unwrap().clone() {
            let name = batch.resource.unwrap().attributes.into_iter().find(|pair| pair.key == "service.name");
            let Some(any_value::Value::StringValue(name)) = name.unwrap().value.unwrap().value else {
                panic!()
            };
            spans.extend(
                batch.scope_spans.into_iter().flat_map(|scope| scope.spans).map(|span| (name.clone(), span)),
            );
        }
        spans
    }

    /// Returns the spans below `parent`, each indented under its own parent.
    fn tree(&self, trace: u128, parent: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for (service, span) in self.spans() {
            if span.trace_id == trace.to_be_bytes() && span.parent_span_id == parent {
                lines.push(format!("{} in {service}", span.name));
                lines.extend(self.tree(trace, &span.span_id).iter().map(|line| format!(" {line}")));
            }
        }
        lines
    }
}

fn traced(listener: &Listener, trace: u128) -> Listener {
    listener
        .with("traceparent", &format!("00-{trace:032x}-{CALLERS_SPAN:016x}-01"))
        .with("tracestate", &format!("shop={SHOPPER}"))
        .with("baggage", &format!("visitor={SHOPPER}"))
}

/// Makes calls that name a shopper, of which some work and some fail. The admin listener traces each.
fn name_shoppers(shop: &Shop) {
    let (admin, user) = (traced(&shop.admin, 9), format!("{SHOPPER}-user"));
    let mut signed_in = event(SHOPPER, "PURCHASE", "p2");
    signed_in["userId"] = user.as_str().into();
    admin.post("/v1/events", json!({ "events": [signed_in, event(SHOPPER, "NONSENSE", "p3")] }));
    shop.expect("the user's profile", || shop.history(&format!("userId={user}")).is_some());
    for (method, path, status) in [
        ("GET", format!("/v1/home?userId={user}&explain=true"), 200),
        ("GET", format!("/v1/home?slots={SHOPPER}"), 400),
        ("GET", format!("/v1/profile?visitorId={SHOPPER}-unknown"), 404),
        ("GET", format!("/v1/{SHOPPER}"), 404),
        ("GET", format!("/v1/profile/export?userId={user}"), 200),
        ("DELETE", format!("/v1/profile?userId={user}"), 200),
    ] {
        assert_eq!(admin.send(method, &path, None).0, status, "{path}");
    }
    shop.import(
        "events",
        &format!("timestamp,visitor_id,type,product_id\n2024-06-01,{SHOPPER}-old,view,p4\n"),
    );
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn a_page_is_one_trace_and_nothing_names_its_shopper() {
    let (runtime, receiver) = (Runtime::new().unwrap(), Receiver::default());
    let mut cluster = Cluster::on_shared_servers();
    cluster.settings.extend([
        ("VITRINE__TELEMETRY__OTLP_ENDPOINT", &*receiver.listen(&runtime).leak()),
        ("VITRINE__TELEMETRY__TRACE_RATIO", "0"),
        ("VITRINE__TELEMETRY__PUBLIC_TRACES_PER_SECOND", "2"),
        ("VITRINE__TELEMETRY__LOG_LEVEL", "info,vitrine=trace"),
    ]);
    let mut cluster = cluster.started();
    let shop = cluster.shop(0, "default");
    shop.import("catalog", &catalog_csv(200));

    let page = format!("/v1/home?visitorId={SHOPPER}");
    traced(&shop.admin, 1).post("/v1/events", json!({ "events": [event(SHOPPER, "VIEW", "p1")] }));
    eventually("a warm page", || (shop.storefront.get(&page)["degraded"] == json!([])).then_some(()));
    traced(&shop.storefront, 2).get(&page);
    let (flood, started) = (100..300, std::time::Instant::now());
    flood.clone().for_each(|trace| drop(traced(&shop.storefront, trace).get(&page)));
    let allowed = 4 + 2 * started.elapsed().as_secs() as usize;
    name_shoppers(&shop);

    let mut output = String::new();
    for (role, nth) in cluster.members() {
        let server = cluster.server(role, nth);
        output += &(server.log() + server.admin.get("/metrics").as_str().unwrap());
    }
    // Spans wait for their batch, so this also shows that a process sends its last ones.
    cluster.members().into_iter().for_each(|(role, nth)| cluster.stop(role, nth));

    let tree = |trace| receiver.tree(trace, &CALLERS_SPAN.to_be_bytes());
    let event = [
        "EventService/RecordEvents in vitrine-composer",
        " ingest/record in vitrine-composer",
        "  IngestService/RecordEvents in vitrine-composer",
        "   IngestService/RecordEvents in vitrine-ingest",
    ];
    let page = [
        "HomeService/ComposeHome in vitrine-composer",
        " composer/compose in vitrine-composer",
        "  profile/history in vitrine-composer",
        "   ProfileService/GetHistory in vitrine-composer",
        "    ProfileService/GetHistory in vitrine-profile",
    ];
    assert_eq!(tree(1), event);
    assert_eq!(tree(2), page);
    let is_of_flood = |span: &Span| flood.clone().any(|trace| span.trace_id == trace.to_be_bytes());
    let forced = receiver.spans().iter().filter(|(_, span)| is_of_flood(span)).count();
    assert!(forced <= allowed * page.len(), "the public forced {forced} spans");

    let failure = output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let failure = failure.into_iter().find(|line| line["fields"]["kind"] == "InvalidArgument").unwrap();
    assert_eq!(failure["trace_id"], format!("{:032x}", 9));
    let counted =
        r#"vitrine_rpc_errors_total{service="HomeService",method="ComposeHome",kind="InvalidArgument"} 1"#;
    assert!(output.contains(counted));
    output += &format!("{:?}", receiver.0.lock().unwrap());
    assert_eq!(output.lines().find(|line| line.contains(SHOPPER)), None);
}
