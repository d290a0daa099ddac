//! The floor: a tonic handler that returns a clone of a ready-made reply, in a process of its own.

use std::convert::Infallible;
use std::io::{Read, Write};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use prost::Message;
use tonic::server::Grpc;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_prost::ProstCodec;
use tower::service_fn;
use vitrine_proto::v1;

use crate::process::Process;

pub const PAGE: &str = "HomeService/ComposeHome";
pub const PROFILE: &str = "ProfileService/GetProfile";

/// Starts the floor's process, and returns it with its address.
pub fn start(call: &str, reply: &[u8]) -> Result<(Process, String)> {
    let mut floor = Process::spawn(Command::new(std::env::current_exe()?).args(["--floor", call]))?;
    floor.0.stdin.take().context("no pipe")?.write_all(reply)?;
    let address = floor.lines()?.next().context("the floor has stopped")?;
    Ok((floor, address))
}

/// Serves the call with a reply that it reads from standard input.
pub async fn serve(call: &str) -> Result<()> {
    match call {
        PAGE => answer::<v1::ComposeHomeRequest, v1::ComposeHomeResponse>(call).await,
        _ => answer::<v1::GetProfileRequest, v1::GetProfileResponse>(call).await,
    }
}

async fn answer<Q, R>(call: &str) -> Result<()>
where
    Q: Message + Default + 'static,
    R: Message + Default + Clone + 'static,
{
    let mut encoded = Vec::new();
    std::io::stdin().read_to_end(&mut encoded)?;
    let reply = Arc::new(R::decode(encoded.as_slice())?);
    let handler = service_fn(move |_: tonic::Request<Q>| {
        std::future::ready(Ok(tonic::Response::new(R::clone(&reply))))
    });
    let service = service_fn(move |request: axum::extract::Request| {
        let handler = handler.clone();
        async move { Ok::<_, Infallible>(Grpc::new(ProstCodec::default()).unary(handler, request).await) }
    });
    let routes = Routes::from(axum::Router::new().route_service(&format!("/vitrine.v1.{call}"), service));
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
    println!("http://{}", incoming.local_addr()?);
    Ok(Server::builder().add_routes(routes).serve_with_incoming(incoming).await?)
}
