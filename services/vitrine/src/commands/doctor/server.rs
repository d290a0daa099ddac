//! Checks a running server: through its admin listener, and through the proxy before its storefront.

use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use reqwest::header::DATE;
use vitrine_api::Administration;
use vitrine_domain::ShopId;
use vitrine_gateway::Forwarding;

use super::clock::Clocks;
use super::report::{PATIENCE, Report};
use crate::admin_client::AdminClient;
use crate::commands::target::connect;

pub async fn check_admin(url: &str, report: &mut Report, clocks: &mut Clocks) {
    let ready = async { get(url, "/readyz", clocks).await.map(|text| text.trim().replace('\n', "; ")) };
    let fix = "Check that this is the admin listener and that its name is in server.admin_hosts, then read its log.";
    let Some(readiness) = report.attempt("server", fix, ready).await else { return };
    if readiness == "ready" {
        report.pass("server", format_args!("{url} is ready"));
    } else {
        report.fail("server", readiness, "See docs/operations.md#health.");
    }
    let list = async {
        let client = connect(url).await?;
        Ok((client.shops().await?, client))
    };
    let fix = "Put an admin's key in VITRINE_KEY. A proxy before the admin listener must pass gRPC.";
    let Some((shops, client)) = report.attempt("shops", fix, list).await else { return };
    for shop in shops {
        check_shop(&client, &shop, report).await;
    }
}

async fn check_shop(client: &AdminClient, shop: &ShopId, report: &mut Report) {
    const FIX: &str = "Read that service's log, and see docs/runbook.md.";
    let Some(overview) = report.attempt("shops", FIX, async { Ok(client.overview(shop).await?) }).await
    else {
        return;
    };
    let failing = Vec::from_iter(overview.services.iter().filter(|health| !health.problem.is_empty()));
    if failing.is_empty() {
        report.pass("shops", format_args!("every service answers for {shop}"));
    }
    for health in failing {
        report.fail("shops", format_args!("{} fails for {shop}: {}", health.service, health.problem), FIX);
    }
    for warning in &overview.warnings {
        report.warn("shops", format_args!("the server has a warning for {shop}"), warning);
    }
}

/// The request carries no `X-Forwarded-For`, so whatever arrives there was written by a proxy.
pub async fn check_proxy(url: &str, report: &mut Report, clocks: &mut Clocks) {
    let ask = async {
        let answer = get(url, Forwarding::PATH, clocks).await?;
        serde_json::from_str(&answer).context("the answer is not the storefront's")
    };
    match report.attempt("proxy", "Route every path of this address to the storefront listener.", ask).await {
        Some(Forwarding { named: 0, .. }) => report.warn(
            "proxy",
            "the request arrived without X-Forwarded-For",
            "Unless shoppers connect directly, make the proxy append the client to it, or they all count as one.",
        ),
        Some(Forwarding { named, believed }) if believed < named => report.fail(
            "proxy",
            format_args!("only {believed} of the {named} addresses in X-Forwarded-For came from a trusted proxy"),
            "List each proxy's address in server.trusted_proxies, your CDN's too, or its shoppers count as one.",
        ),
        Some(_) => report.pass("proxy", "it names the client, and is trusted"),
        None => {}
    }
}

async fn get(base: &str, path: &str, clocks: &mut Clocks) -> Result<String> {
    let request = vitrine_fetch::client(PATIENCE)?.get(format!("{}{path}", base.trim_end_matches('/')));
    let asked = SystemTime::now();
    let response = request.send().await?;
    clocks.note(base, asked, response.headers().get(DATE).and_then(|date| date.to_str().ok()));
    let status = response.status();
    let text = response.text().await?;
    ensure!(status.is_success(), "{path} answers {status}: {:.300}", text.trim().replace('\n', "; "));
    Ok(text)
}
