//! Notices when Shopify's webhooks stop coming. Shopify deletes a webhook that keeps failing, and tells nobody.

use std::sync::Arc;
use std::time::Duration;

use vitrine_directory::{Directory, IntegrationChange};
use vitrine_domain::shop::shopify::WebhookKind;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Result, ShopId, Time};

use crate::call::Backend;
use crate::probes::RenderMetrics;

/// An arrival is saved only if the last one saved is older than this, or than a tenth of the silence allowed.
const RESOLUTION: Duration = MINUTE.saturating_mul(5);

pub struct WebhookStatus {
    pub kind: WebhookKind,
    pub received_at: Option<Time>,
    pub is_silent: bool,
}

/// Saves an arrival in the settings log, where every replica and the next start find it.
pub async fn note_arrival(directory: &Directory, shop: &ShopId, kind: WebhookKind) -> Result<()> {
    let at = Time::now();
    let resolution = RESOLUTION.min(directory.shop(shop)?.shopify.max_silence.of(kind) / 10);
    if directory.integrations(shop).webhooks.get(&kind).is_some_and(|last| at.since(*last) < resolution) {
        return Ok(());
    }
    directory.change_integration(shop, IntegrationChange::Webhook { kind, at }).await
}

/// Returns nothing for a shop that takes no webhooks.
pub fn statuses(backend: &Backend, shop: &ShopId) -> Result<Vec<WebhookStatus>> {
    let directory = backend.credentials.directory();
    let settings = directory.shop(shop)?;
    if backend.credentials.shopify_signer(shop).is_none() {
        return Ok(Vec::new());
    }
    let integrations = directory.integrations(shop);
    let status = |kind| {
        let received_at = integrations.webhooks.get(&kind).copied();
        let is_silent =
            received_at.is_some_and(|at| Time::now().since(at) > settings.shopify.max_silence.of(kind));
        WebhookStatus { kind, received_at, is_silent }
    };
    Ok(WebhookKind::ALL.map(status).into())
}

/// Returns the overview's warning, if any kind is silent.
pub fn warning(backend: &Backend, shop: &ShopId) -> Option<String> {
    let statuses = statuses(backend, shop).ok()?;
    let silent = Vec::from_iter(statuses.iter().filter(|it| it.is_silent).map(|it| it.kind.name()));
    (!silent.is_empty()).then(|| {
        format!(
            "Shopify’s webhooks for {} have stopped coming, and Shopify may have deleted them. The Feeds screen \
             says how to catch up.",
            silent.join(" and ")
        )
    })
}

/// Sets the gauges whenever metrics are read, since silence is no event.
pub fn with_gauges(backend: Arc<Backend>, render: RenderMetrics) -> RenderMetrics {
    Arc::new(move || {
        for shop in backend.credentials.shopify_shops() {
            let statuses = statuses(&backend, shop).unwrap_or_default();
            for kind in WebhookKind::ALL {
                let is_silent = statuses.iter().any(|status| status.kind == kind && status.is_silent);
                metrics::gauge!("vitrine_shopify_silent", "shop" => shop.to_string(), "webhooks" => kind.name())
                    .set(u8::from(is_silent));
            }
        }
        render()
    })
}
