//! Who is calling, and a shop at a glance.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use vitrine_api::Deadline;
use vitrine_api::ranking::Daily;
use vitrine_domain::engagement::{Calendar, Context, Day};
use vitrine_domain::page::PageRequest;
use vitrine_domain::shop::access::Scope;
use vitrine_domain::{Currency, Error, Result, ShopId, ShopperId, Time};
use vitrine_engagement::overview::SlotTotals;
use vitrine_proto::v1 as pb;

use crate::auth::Caller;
use crate::call::{Call, ask};
use crate::convert::engagement::CounterWriter;
use crate::convert::{keys, text};

/// A service that takes longer is reported as unhealthy.
const HEALTH_CHECK_TIMEOUT: Duration = Duration::from_secs(5);

pub async fn caller(call: Call, _: pb::GetCallerRequest) -> Result<pb::GetCallerResponse> {
    let Caller::Trusted(role) = call.caller else { return Err(Error::internal("the caller has no role")) };
    let directory = call.backend.credentials.directory();
    let info = |shop: ShopId| {
        let settings =
            directory.shop(&shop).ok().filter(|_| call.scope.covers(&Scope::Shop(shop.clone())))?;
        Some(pb::ShopInfo { shop: shop.to_string(), time_zone: settings.time_zone.clone() })
    };
    Ok(pb::GetCallerResponse {
        role: keys::role(role),
        name: call.backend.credentials.author(call.authorization.as_ref()),
        key_needed: !call.backend.credentials.is_open(),
        shops: directory.shops().into_iter().filter_map(info).collect(),
        routes: call.backend.permissions.json_routes_for(call.caller),
        sees_cost: call.caller.sees_cost(),
        storefront_port: call.backend.storefront_port.into(),
    })
}

pub async fn get(call: Call, request: pb::GetOverviewRequest) -> Result<pb::GetOverviewResponse> {
    let shop = call.shop(&request.shop)?;
    let settings = call.backend.credentials.directory().shop(&shop)?;
    let (mut services, (ranking, daily)) = tokio::join!(serving_health(&call, &shop), daily(&call, &shop));
    services.push(ranking);
    let Daily { totals, pages_served, waiting_refunds, currency, markets_without_rate } =
        daily.unwrap_or_default();
    let writer = CounterWriter { currency, with_margin: call.caller.sees_cost() };
    let to_message = |day: &Day| {
        let totals = totals.get(day).copied().unwrap_or_default();
        pb::DayFigures {
            day: day.to_string(),
            pages_served: pages_served.get(day).copied().unwrap_or(0),
            totals: Some(writer.counter(&totals.all)),
            attributed: Some(writer.counter(&totals.attributed)),
        }
    };
    let days: BTreeSet<&Day> = totals.keys().chain(pages_served.keys()).collect();
    let left_out = (!markets_without_rate.is_empty()).then(|| {
        format!(
            "Revenue leaves out these markets: {}. State their currencies' rates in the shop's exchange_rates.",
            markets_without_rate.join(", ")
        )
    });
    Ok(pb::GetOverviewResponse {
        today: Calendar::of(&settings.time_zone)?.day(Time::now()).to_string(),
        days: days.into_iter().map(to_message).collect(),
        currency: text(currency.map(Currency::code)),
        services,
        waiting_refunds,
        warnings: [
            call.backend.admission.one_address.warning().map(String::from),
            crate::webhook_silence::warning(&call.backend, &shop),
        ]
        .into_iter()
        .flatten()
        .chain(left_out)
        .collect(),
    })
}

async fn daily(call: &Call, shop: &ShopId) -> (pb::ServiceHealth, Option<Daily>) {
    // If this fails, the count of pages is only a little behind.
    let _ = Deadline::after(HEALTH_CHECK_TIMEOUT).scope(ask!(call, composer.report_pages(shop))).await;
    let daily =
        Deadline::after(2 * HEALTH_CHECK_TIMEOUT).with_time_to_spare().scope(ask!(call, ranking.daily(shop)));
    timed("ranking", daily).await
}

/// Asks each service something that it can answer only if its stores work, and that changes nothing.
async fn serving_health(call: &Call, shop: &ShopId) -> Vec<pb::ServiceHealth> {
    let call = Call { deadline: call.deadline.min(Deadline::after(HEALTH_CHECK_TIMEOUT)), ..call.clone() };
    let nobody = ShopperId::Visitor("health-check".into());
    let (composer, profile, cards, ingest) = tokio::join!(
        timed("composer", check_composer(&call, shop)),
        timed("profile", ask!(call, profiles.history(shop, &nobody))),
        timed("cards", ask!(call, cards.counts(shop))),
        timed("ingest", check_ingest(&call, shop)),
    );
    vec![composer.0, profile.0, cards.0, ingest.0]
}

async fn check_ingest(call: &Call, shop: &ShopId) -> Result<()> {
    call.backend.credentials.directory().check_writable().await?;
    ask!(call, ingest.attribution_token(shop, Context::All, true)).await.map(drop)
}

async fn check_composer(call: &Call, shop: &ShopId) -> Result<()> {
    let request = PageRequest { shop: shop.clone(), preview: true, ..PageRequest::default() };
    let page = ask!(call, composer.compose(request)).await?;
    let late: Vec<&str> = page.degraded.iter().map(|leg| leg.name()).collect();
    if late.is_empty() {
        return Ok(());
    }
    Err(Error::unavailable(format!("pages are made without current {}", late.join(" and "))))
}

async fn timed<T>(service: &str, answer: impl Future<Output = Result<T>>) -> (pb::ServiceHealth, Option<T>) {
    let started = Instant::now();
    let answer = answer.await;
    let health = pb::ServiceHealth {
        service: service.into(),
        problem: text(answer.as_ref().err().map(|error| &error.message)),
        milliseconds: started.elapsed().as_secs_f32() * 1e3,
    };
    (health, answer.ok())
}

pub async fn slots(call: Call, request: pb::ListSlotsRequest) -> Result<pb::ListSlotsResponse> {
    let shop = call.shop(&request.shop)?;
    let to_message = |SlotTotals { row, positions, impressions, clicks }| pb::SlotFigures {
        row,
        first_position: *positions.start(),
        last_position: *positions.end(),
        impressions,
        clicks,
    };
    let slots = ask!(call, ranking.slots(&shop)).await?;
    Ok(pb::ListSlotsResponse { slots: slots.into_iter().map(to_message).collect() })
}
