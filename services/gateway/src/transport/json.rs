//! Calls in the proto3 JSON mapping. `GET` and `DELETE` take a query, and the others a body.

use bytes::Bytes;
use http::request::Parts;
use http::{Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tonic::Status;
use tonic::body::Body;
use vitrine_domain::{Error, Result};

use super::limits::message_limit;
use super::{Handler, Input, Reply, parse};
use crate::auth::Caller;
use crate::call::Call;
use crate::response::{JSON, response};
use crate::status;

pub const CONTENT_TYPE: &str = JSON;

pub async fn answer<I: Input>(
    handler: impl Handler<I>,
    call: Call,
    request: Request<Body>,
) -> Response<Body> {
    let (head, body) = request.into_parts();
    let caller = call.caller;
    let body = match read(body, message_limit(caller)).await {
        Ok(body) => body,
        Err(status) => return status::json(&status),
    };
    reply(async { handler.handle(call, decode(&head, &body)?).await }.await, caller)
}

pub fn reply(result: Result<impl Reply>, caller: Caller) -> Response<Body> {
    match result.and_then(|reply| Ok((reply.content_type(), reply.into_json().map_err(Error::internal)?))) {
        Ok((content_type, reply)) => response(StatusCode::OK, content_type, reply),
        Err(error) => status::json(&status::from_error(error, caller)),
    }
}

pub async fn read(body: Body, limit: usize) -> Result<Bytes, Status> {
    match Limited::new(body, limit).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => {
            Err(Status::out_of_range(format!("the body is larger than the limit of {limit} bytes")))
        }
        Err(error) => Err(Status::invalid_argument(format!("cannot read the body: {error}"))),
    }
}

/// Fields in the wrong place are refused: an ignored `shop` would send a write to another shop.
fn decode<I: Input>(head: &Parts, body: &[u8]) -> Result<I> {
    let has_query = head.uri.query().is_some_and(|query| !query.is_empty());
    let misplaced = |place| Err(Error::invalid(format!("a {} takes all its fields in {place}", head.method)));
    match (matches!(head.method, Method::GET | Method::DELETE), body.trim_ascii()) {
        (true, b"") => I::from_message(parse::query(head)?),
        (true, _) => misplaced("the query, not in a body"),
        (false, _) if has_query => misplaced("the JSON body, not in the query"),
        (false, b"") => I::from_message(Default::default()),
        (false, body) => I::from_json(body),
    }
}

#[cfg(test)]
mod tests {
    use vitrine_proto::v1::ComposeHomeRequest;

    use super::*;

    fn request(method: Method, query: &str, body: &str) -> Result<ComposeHomeRequest> {
        let request = Request::builder().method(method).uri(format!("/v1/home?{query}")).body(()).unwrap();
        decode(&request.into_parts().0, body.as_bytes())
    }

    #[test]
    fn a_query_and_a_body_say_the_same() {
        let query = request(Method::GET, "visitorId=007&slots=8&explain=true&cart=a+b&cart=2&exclude=x", "");
        let body = r#"{"visitor_id": "007", "slots": 8, "explain": true, "cart": ["a b", "2"],
            "exclude": ["x"], "userId": null}"#;
        assert_eq!(query.as_ref().unwrap().slots, 8);
        assert_eq!(query, request(Method::POST, "", body));
        assert_eq!(request(Method::POST, "", ""), Ok(ComposeHomeRequest::default()));
    }

    #[test]
    fn an_error_names_the_field() {
        for (method, query, body, named) in [
            (Method::POST, "", r#"{"visitor": "a"}"#, "`visitor`"),
            (Method::GET, "visitor=a", "", "`visitor`"),
            (Method::POST, "", r#"{"cart": ["a", 2]}"#, "cart[1]"),
            (Method::POST, "", r#"{"slots": 1.5}"#, "slots: expected a whole number"),
            (Method::GET, "slots=-1", "", "slots"),
            (Method::POST, "shop=uk", "{}", "not in the query"),
            (Method::DELETE, "", r#"{"shop": "uk"}"#, "not in a body"),
        ] {
            let message = request(method, query, body).unwrap_err().message;
            assert!(message.contains(named), "{message}");
        }
    }
}
