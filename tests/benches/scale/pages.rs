//! What a page costs and how soon it comes, beside the floor.

use anyhow::{Result, ensure};
use prost::Message;
use vitrine_proto::v1::{ComposeHomeRequest, ComposeHomeResponse};

use crate::floor;
use crate::load::{in_turns, open_loop, seconds};
use crate::shop::Shop;
use crate::target::{Target, json_call};
use crate::vitrine::Server;

/// The pages a second at which latency is measured.
pub const RATE: f64 = 2_000.0;

fn check(page: &ComposeHomeResponse) -> Result<()> {
    ensure!(page.carousels.len() == 5 && page.degraded.is_empty(), "a page fell short: {:?}", page.degraded);
    Ok(())
}

fn check_reply(reply: &[u8]) -> Result<()> {
    check(&ComposeHomeResponse::decode(reply)?)
}

pub fn of_visitors(base: &str, visitor: impl Fn(usize) -> String + Send + Sync + 'static) -> Target {
    let request = move |nth| ComposeHomeRequest { visitor_id: visitor(nth), ..Default::default() };
    Target::grpc(base, floor::PAGE, request).checking(check_reply)
}

pub fn over_grpc(base: &str, shop: &Shop) -> Target {
    let (visitors, first) = (shop.visitors.clone(), rand::random::<u32>() as usize);
    of_visitors(base, move |nth| visitors.nth(first + nth).into())
}

fn as_json(base: &str, shop: &Shop) -> Target {
    let (base, visitors) = (base.to_owned(), shop.visitors.clone());
    Target::json(move |nth| json_call("GET", format!("{base}/v1/home?visitorId={}", visitors.nth(nth)), ""))
        .checking(|reply| check(&serde_json::from_slice(reply)?))
}

pub async fn measure(server: &Server, shop: &Shop) -> Result<()> {
    let (storefront, ours) = (&server.listeners.storefront, [server.process.pid()]);
    let (grpc, json) = (over_grpc(storefront, shop), as_json(storefront, shop));
    let page = grpc.typical_reply().await?;
    let (floor_process, floor_address) = floor::start(floor::PAGE, &page)?;
    let floor = over_grpc(&floor_address, shop);
    let usage = in_turns([(&floor, &[floor_process.pid()]), (&grpc, &ours), (&json, &ours)]).await?;
    let micros = usage.each_ref().map(|usage| usage.micros_per_call());
    println!("pages of {} bytes, with latency at {RATE} a second:", page.len());
    for ((name, target, against), (usage, ratio)) in
        [("floor", floor, "itself"), ("gRPC", grpc, "the floor"), ("JSON", json, "gRPC")]
            .into_iter()
            .zip(usage.iter().zip([1.0, micros[1] / micros[0], micros[2] / micros[1]]))
    {
        let latencies = open_loop(&target, RATE, seconds(10)).await?.served;
        println!("  {name:5} {usage}, {ratio:.2}x {against:9}; {latencies}");
    }
    Ok(())
}
