//! Checks the files and the servers that the settings name. The settings themselves have loaded already.

use vitrine_gateway::Gateway;
use vitrine_telemetry::Receiver;

use super::report::Report;
use crate::channel;
use crate::config::Config;

pub async fn check(config: &Config, report: &mut Report) {
    let server = &config.server;
    match Gateway::check(server) {
        Ok(()) => report.pass("settings", "they load, with the listeners' secrets and certificates"),
        Err(error) => {
            report.fail("settings", error, "Correct it under [server], or let this user read the file.")
        }
    }
    if server.allowed_origins.is_empty() && server.shop_origins.is_empty() {
        let fix = "If your pages use the tag, list their sites in server.allowed_origins.";
        report.warn("settings", "no other site's scripts may call the storefront", fix);
    }
    if !server.admin_listen.ip().is_loopback() && server.keys.is_empty() && server.oidc.is_none() {
        let fix =
            "Unless `vitrine keys` has issued one, the server will not start: add one to [server.keys].";
        report.warn("settings", "the admin listener is beyond loopback, and the settings have no key", fix);
    }
    if let Some(oidc) = &server.oidc {
        let discover =
            async { Ok(oidc.check_provider().await.map(|()| format!("{} answers", oidc.issuer))?) };
        let fix = "server.oidc.issuer must be exactly the issuer that the provider names, and within reach.";
        report.check("sign-in", fix, discover).await;
    }
    let reach = async {
        let Some(Receiver { url, ca_file }) = Receiver::find(&config.telemetry)? else {
            return Ok("none are sent".into());
        };
        channel::connect(&url, ca_file.as_deref()).await?;
        Ok(format!("{url} takes connections"))
    };
    let fix = "Name a collector's gRPC port in telemetry.otlp_endpoint or OTEL_EXPORTER_OTLP_ENDPOINT.";
    report.check("traces", fix, reach).await;
}
