//! The OpenAPI description of every JSON route, made from the table of routes and the protos' descriptors.

mod operation;
mod schemas;

use std::sync::LazyLock;
use std::time::Duration;

use http::{Response, StatusCode};
use prost_reflect::DescriptorPool;
use serde_json::{Value, json};
use tonic::body::Body;

use self::operation::Route;
use self::schemas::Schemas;
use crate::call::Call;
use crate::response::{JSON, response};
use crate::routes;

const INTRODUCTION: &str = "Vitrine's JSON API. The calls that need no key are on the storefront listener too. \
    Answers include zeros, empty strings and empty lists, and 64-bit integers are strings.";

static PROTOS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(vitrine_proto::DESCRIPTORS).expect("the build has compiled these descriptors")
});

pub async fn answer(call: Call) -> Response<Body> {
    response(StatusCode::OK, JSON, description(call.backend.storefront_port).to_string())
}

/// It is OpenAPI 3.0, which more generators read than 3.1.
fn description(storefront_port: u16) -> Value {
    let admin = routes::admin(Duration::ZERO);
    let storefront = routes::storefront(Duration::ZERO);
    let only_on_storefront =
        storefront.json_routes().filter(|(method, path, _)| admin.json(method, path).is_none());
    let routes: Vec<Route> = admin.json_routes().chain(only_on_storefront).map(Route::new).collect();
    let schemas = Schemas::of(routes.iter().filter_map(|route| route.rpc.as_ref()));
    let mut paths = json!({});
    for route in &routes {
        let mut operation = route.operation(&routes, &schemas);
        if admin.json(route.method, route.path).is_none() {
            let address = json!({ "default": format!("http://localhost:{storefront_port}") });
            operation["servers"] = json!([{ "url": "{storefront}", "variables": { "storefront": address } }]);
        }
        paths[route.path][route.method.as_str().to_lowercase()] = operation;
    }
    paths.sort_all_objects();
    json!({
        "openapi": "3.0.3",
        "info": { "title": "Vitrine", "version": env!("CARGO_PKG_VERSION"), "description": INTRODUCTION },
        "paths": paths,
        "components": {
            "schemas": schemas.components(),
            "responses": { "Error": operation::error_response() },
            "securitySchemes": { "key": { "type": "http", "scheme": "bearer" } },
        },
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn operations(description: &Value) -> Vec<(String, &Value)> {
        let paths = description["paths"].as_object().unwrap().iter();
        let each = paths.flat_map(|(path, item)| item.as_object().unwrap().iter().map(move |it| (path, it)));
        each.map(|(path, (method, operation))| (format!("{} {path}", method.to_uppercase()), operation))
            .collect()
    }

    #[test]
    fn every_route_is_described_under_an_id_of_its_own_and_every_reference_resolves() {
        let description = description(8080);
        let operations = operations(&description);
        let routers = [routes::admin(Duration::ZERO), routes::storefront(Duration::ZERO)];
        let routes: BTreeSet<_> =
            routers.iter().flat_map(|router| router.permissions().json.into_keys()).collect();
        assert_eq!(BTreeSet::from_iter(operations.iter().map(|(route, _)| route.clone())), routes);
        let ids: BTreeSet<_> = operations.iter().map(|(_, it)| it["operationId"].as_str().unwrap()).collect();
        assert_eq!(ids.len(), routes.len());
        for after in description.to_string().split(r##""$ref":"#"##).skip(1) {
            let pointer = after.split('"').next().unwrap();
            assert!(description.pointer(pointer).is_some(), "{pointer}");
        }
    }

    #[test]
    fn fields_have_the_types_of_the_json_mapping_and_only_an_answers_are_required() {
        let description = description(8080);
        let schemas = &description["components"]["schemas"];
        let profile = &schemas["Profile"];
        let types = ["orders", "spend", "traits", "updateTime", "history"]
            .map(|it| &profile["properties"][it]["type"]);
        assert_eq!(types, ["integer", "string", "object", "string", "array"]);
        let is_required = |field: &str| profile["required"].as_array().unwrap().contains(&field.into());
        assert_eq!(["spend", "history", "firstSeenTime"].map(is_required), [true, true, false]);
        assert!(schemas["Timing"]["required"].is_array() && schemas["TimingInput"]["required"].is_null());

        let get = &description["paths"]["/v1/profile"]["get"];
        assert_eq!(json!([get["operationId"], get["summary"]]), json!(["GetProfile", "Reads one profile."]));
        assert_eq!(
            json!([get["parameters"][1]["name"], get["security"]]),
            json!(["visitorId", [{ "key": [] }]])
        );
    }

    #[test]
    fn a_message_in_a_query_is_json_or_a_parameter_for_each_field() {
        let request = PROTOS.get_message_by_name("vitrine.v1.PreviewHomeRequest").unwrap();
        let parameters = Schemas::default().parameters(&request);
        let named = |name: &str| parameters.as_array().unwrap().iter().find(|it| it["name"] == name);
        assert!(named("page").unwrap()["content"][JSON]["schema"]["$ref"].is_string());
        assert_eq!(named("page.cart").unwrap()["schema"]["type"], "array");
        assert_eq!(named("time").unwrap()["schema"]["format"], "date-time");
        assert_eq!(named("draft.rules"), None);
    }
}
