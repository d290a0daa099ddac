//! What `GetProfile` costs, beside the floor for a reply of its size.

use anyhow::{Context, Result};
use prost::Message;
use vitrine_proto::v1::{GetProfileRequest, GetProfileResponse};

use crate::floor;
use crate::load::in_turns;
use crate::shop::Shop;
use crate::target::Target;
use crate::vitrine::Server;

/// A shopper's ten strongest interests, each with its score.
pub type Interests = Vec<(String, f32)>;

fn target(base: &str, shop: &Shop) -> Target {
    let visitors = shop.visitors.clone();
    let request = move |nth| GetProfileRequest { visitor_id: visitors.nth(nth).into(), ..Default::default() };
    Target::grpc(base, floor::PROFILE, request)
}

pub async fn measure(server: &Server, shop: &Shop) -> Result<()> {
    let profiles = target(&server.listeners.admin, shop);
    let reply = profiles.typical_reply().await?;
    let (floor_process, address) = floor::start(floor::PROFILE, &reply)?;
    let [floor, ours] =
        in_turns([(&target(&address, shop), &[floor_process.pid()]), (&profiles, &[server.process.pid()])])
            .await?;
    let ratio = ours.micros_per_call() / floor.micros_per_call();
    println!("profiles of {} bytes:\n  floor {floor}\n  gRPC  {ours}, {ratio:.2}x the floor", reply.len());
    Ok(())
}

pub async fn interests(server: &Server, shop: &Shop) -> Result<Vec<Interests>> {
    let (profiles, mut all) = (target(&server.listeners.admin, shop), Vec::new());
    for _ in 0..10_000 {
        let profile = GetProfileResponse::decode(profiles.served().await?)?.profile.context("no profile")?;
        let best = profile.interests.into_iter().take(10);
        all.push(best.filter_map(|scored| Some((scored.interest?.id, scored.score))).collect());
    }
    Ok(all)
}
