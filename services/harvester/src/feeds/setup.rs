//! Turns an admin's setup into a feed's settings, within what the settings file allows.

use std::path::Path;

use vitrine_api::feeds::{FILE_BYTES, FeedSetup};
use vitrine_domain::{Error, Result};
use vitrine_fetch::FetchSettings;
use vitrine_runtime::{ReadSecret, Secret};

use super::settings::{FeedSettings, default_timeout};
use super::source::is_url;

/// Each run calls this again, since the settings file may have changed since the feed was set up.
pub fn resolve(setup: &FeedSetup, allowed: &FetchSettings) -> Result<FeedSettings> {
    let optional = |field, name: &str| (!name.is_empty()).then(|| secret(allowed, field, name)).transpose();
    let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    let header =
        |(header, name): (&String, &String)| Ok((header.clone(), secret(allowed, "header_secrets", name)?));
    Ok(FeedSettings {
        kind: setup.kind,
        source: Secret::Value(source(setup, allowed)?),
        files: setup.files.clone(),
        newest_only: setup.newest_only,
        every: setup.every,
        quiet: setup.quiet,
        timeout: default_timeout(),
        max_bytes: FILE_BYTES,
        username: given(&setup.username),
        password: optional("password_secret", &setup.password_secret)?,
        private_key: optional("private_key_secret", &setup.private_key_secret)?,
        host_key: given(&setup.host_key),
        headers: setup.header_secrets.iter().map(header).collect::<Result<_>>()?,
        options: setup.options.clone(),
    })
}

/// The error does not quote the name, which may be the secret itself, given by mistake.
fn secret(allowed: &FetchSettings, field: &str, name: &str) -> Result<Secret> {
    let unknown = || Error::invalid(format!("{field} takes a name from the shop's fetch.secrets"));
    allowed.secrets.get(name).cloned().ok_or_else(unknown)
}

fn source(setup: &FeedSetup, allowed: &FetchSettings) -> Result<String> {
    match (setup.source.as_str(), setup.source_secret.as_str()) {
        ("", "") => Err(Error::invalid("source is missing")),
        (url, "") if is_url(url) => Ok(url.into()),
        (path, "") => folder(path, allowed),
        ("", name) => {
            // A folder's path is shown, so a password must not pass for one.
            let url = Some(secret(allowed, "source_secret", name)?.read("source_secret")?);
            url.filter(|url| is_url(url)).ok_or_else(|| Error::invalid("source_secret must hold a URL"))
        }
        _ => Err(Error::invalid("give source or source_secret, not both")),
    }
}

/// Follows `..` and links. The error is the same whether or not a folder outside the allowed ones exists.
fn folder(path: &str, allowed: &FetchSettings) -> Result<String> {
    let is_allowed = |folder: &Path| {
        allowed
            .folders
            .iter()
            .filter_map(|root| root.canonicalize().ok())
            .any(|root| folder.starts_with(root))
    };
    let folder = Path::new(path).canonicalize().ok().filter(|folder| folder.is_dir() && is_allowed(folder));
    let refusal =
        || Error::invalid("source is neither a URL nor a folder that exists within the shop's fetch.folders");
    folder.and_then(|folder| folder.into_os_string().into_string().ok()).ok_or_else(refusal)
}
