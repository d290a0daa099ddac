//! Finds the OTLP receiver, in the settings or in OpenTelemetry's standard variables.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::Settings;

#[derive(Debug, PartialEq)]
pub struct Receiver {
    pub url: String,
    /// The authorities to trust in place of the system's.
    pub ca_file: Option<PathBuf>,
}

impl Receiver {
    /// Returns `None` if nothing is to be traced.
    pub fn find(settings: &Settings) -> Result<Option<Self>> {
        Self::among(settings, |name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    }

    fn among(settings: &Settings, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>> {
        let exporter = |option: &str| {
            variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{option}"))
                .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{option}")))
        };
        let is = |value: Option<String>, word| value.is_some_and(|value| value.eq_ignore_ascii_case(word));
        if is(variable("OTEL_SDK_DISABLED"), "true") || is(variable("OTEL_TRACES_EXPORTER"), "none") {
            return Ok(None);
        }
        let url = match (&settings.otlp_endpoint, exporter("ENDPOINT")) {
            (Some(url), _) if url.is_empty() => return Ok(None),
            (Some(url), _) => {
                let has_scheme = url.starts_with("http://") || url.starts_with("https://");
                ensure!(has_scheme, "telemetry.otlp_endpoint must be like http://127.0.0.1:4317");
                url.clone()
            }
            (None, None) => return Ok(None),
            // A platform may give these variables to every pod, so they must not stop a start.
            (None, Some(_)) if exporter("PROTOCOL").is_some_and(|protocol| protocol != "grpc") => {
                tracing::warn!(
                    "nothing is traced: Vitrine speaks OTLP over gRPC, and OTEL_EXPORTER_OTLP_PROTOCOL differs"
                );
                return Ok(None);
            }
            (None, Some(url)) if url.contains("://") => url,
            (None, Some(address)) if is(exporter("INSECURE"), "true") => format!("http://{address}"),
            (None, Some(address)) => format!("https://{address}"),
        };
        Ok(Some(Self { url, ca_file: exporter("CERTIFICATE").map(PathBuf::from) }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENDPOINT: (&str, &str) = ("OTEL_EXPORTER_OTLP_ENDPOINT", "general:4317");

    fn url(setting: Option<&str>, variables: &[(&str, &str)]) -> Option<String> {
        let settings = Settings { otlp_endpoint: setting.map(String::from), ..Settings::default() };
        let variable = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        Receiver::among(&settings, variable).unwrap().map(|receiver| receiver.url)
    }

    #[test]
    fn the_setting_comes_first_and_then_the_most_specific_variable() {
        let of_traces = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "http://traces:4317");
        assert_eq!(url(Some("https://set"), &[ENDPOINT, of_traces]).unwrap(), "https://set");
        assert_eq!(url(None, &[ENDPOINT, of_traces]).unwrap(), "http://traces:4317");
        assert_eq!(url(None, &[ENDPOINT]).unwrap(), "https://general:4317");
        assert_eq!(
            url(None, &[ENDPOINT, ("OTEL_EXPORTER_OTLP_INSECURE", "TRUE")]).unwrap(),
            "http://general:4317"
        );
    }

    #[test]
    fn nothing_is_traced_where_it_is_turned_off_or_the_protocol_is_another() {
        assert_eq!([url(None, &[]), url(Some(""), &[ENDPOINT])], [None, None]);
        for off in [
            ("OTEL_SDK_DISABLED", "true"),
            ("OTEL_TRACES_EXPORTER", "none"),
            ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf"),
        ] {
            assert_eq!(url(None, &[ENDPOINT, off]), None, "{off:?}");
        }
    }
}
