//! One route as an OpenAPI operation.

use http::Method;
use prost_reflect::MethodDescriptor;
use serde_json::{Value, json};

use super::PROTOS;
use super::schemas::{Direction, Schemas, comment};
use crate::permissions::Permission;
use crate::response::JSON;
use crate::router::Endpoint;

pub struct Route<'a> {
    pub method: &'a Method,
    pub path: &'a str,
    endpoint: &'a Endpoint,
    /// It is `None` for a route that speaks another protocol, such as Segment's or MCP.
    pub rpc: Option<MethodDescriptor>,
}

impl<'a> Route<'a> {
    pub fn new((method, path, endpoint): (&'a Method, &'a str, &'a Endpoint)) -> Self {
        let rpc = endpoint.name.split_once('/').and_then(|(service, name)| {
            PROTOS
                .get_service_by_name(&format!("vitrine.v1.{service}"))?
                .methods()
                .find(|it| it.name() == name)
        });
        Self { method, path, endpoint, rpc }
    }

    pub fn operation(&self, all: &[Route], schemas: &Schemas) -> Value {
        let mut operation = match &self.rpc {
            Some(rpc) => self.of_rpc(rpc, schemas),
            None => self.of_other_protocol(),
        };
        let service = self.endpoint.name.split('/').next().unwrap_or_default();
        operation["operationId"] = self.id(all).into();
        operation["tags"] = json!([service.trim_end_matches("Service")]);
        operation["responses"]["default"] = json!({ "$ref": "#/components/responses/Error" });
        operation["security"] = match self.endpoint.permission {
            Permission::Anyone => json!([{}, { "key": [] }]),
            Permission::Roles(roles) => {
                operation["x-roles"] = roles.iter().map(|role| role.name()).collect();
                json!([{ "key": [] }])
            }
        };
        operation
    }

    /// A call that has several routes keeps its own name for the one with a body.
    fn id(&self, all: &[Route]) -> String {
        let name = self.endpoint.name;
        let is_shared = all.iter().filter(|other| other.endpoint.name == name).count() > 1;
        match &self.rpc {
            Some(rpc) if is_shared && self.takes_query() => format!("{}ByQuery", rpc.name()),
            Some(rpc) => rpc.name().into(),
            None if is_shared => name.replace('/', "") + &self.path.replace('/', "_"),
            None => name.replace('/', ""),
        }
    }

    fn takes_query(&self) -> bool {
        matches!(*self.method, Method::GET | Method::DELETE)
    }

    fn of_rpc(&self, rpc: &MethodDescriptor, schemas: &Schemas) -> Value {
        let comment = comment(&rpc.parent_file(), rpc.path());
        let summary = comment.split_inclusive(". ").flat_map(str::lines).next().unwrap_or_default().trim();
        let mut answer = json!({ JSON: { "schema": schemas.reference(&rpc.output(), Direction::Answer) } });
        // Such an answer is sent as the file itself, if the request asks for that.
        if rpc.output().get_field_by_name("csv").is_some() {
            answer["text/csv"] = json!({ "schema": { "type": "string" } });
        }
        let mut operation = json!({
            "summary": summary,
            "description": comment,
            "responses": { "200": { "description": "The call has succeeded.", "content": answer } },
        });
        if self.takes_query() {
            operation["parameters"] = schemas.parameters(&rpc.input());
        } else if self.endpoint.is_in_mapping {
            operation["requestBody"] = body(JSON, schemas.reference(&rpc.input(), Direction::Request));
        } else {
            operation["parameters"] = schemas.parameters(&rpc.input());
            operation["requestBody"] =
                body("application/octet-stream", json!({ "type": "string", "format": "binary" }));
        }
        operation
    }

    fn of_other_protocol(&self) -> Value {
        let any_object = json!({ "type": "object", "additionalProperties": true });
        let answer =
            json!({ "description": "The protocol's answer.", "content": { JSON: { "schema": any_object } } });
        let mut operation = json!({
            "summary": self.endpoint.name.replace('/', ": "),
            "description": "Its headers, fields and answers are those of the protocol that it is named for.",
            "responses": { "2XX": answer },
        });
        if !self.takes_query() {
            operation["requestBody"] = body(JSON, any_object);
        }
        operation
    }
}

fn body(content_type: &str, schema: Value) -> Value {
    json!({ "required": true, "content": { content_type: { "schema": schema } } })
}

pub fn error_response() -> Value {
    let error = json!({
        "type": "object",
        "required": ["code", "message"],
        "properties": {
            "code": { "type": "string", "description": "A gRPC status code, such as NOT_FOUND." },
            "message": { "type": "string" },
        },
    });
    let schema = json!({ "type": "object", "required": ["error"], "properties": { "error": error } });
    json!({ "description": "The call has failed.", "content": { JSON: { "schema": schema } } })
}
