//! Keeps other sites' pages from reaching the admin listener through an operator's browser.

use std::net::IpAddr;

use http::header::{HOST, ORIGIN};
use http::uri::Authority;
use http::{Request, Uri};
use vitrine_domain::{Error, ErrorKind, Result};

#[derive(Clone)]
pub struct Hosts(Vec<String>);

impl Hosts {
    pub fn new(names: &[String]) -> Result<Self> {
        let bare = |name: &&String| name.parse::<Authority>().is_ok_and(|parsed| parsed.host() == *name);
        match names.iter().find(|name| !bare(name)) {
            Some(name) => {
                Err(Error::invalid(format!("admin_hosts: {name:?} must be a name without scheme or port")))
            }
            None => Ok(Self(names.to_vec())),
        }
    }

    pub fn check<B>(&self, request: &Request<B>) -> Result<()> {
        let denied = |message| Error::new(ErrorKind::PermissionDenied, message);
        let header = || Authority::try_from(request.headers().get(HOST)?.as_bytes()).ok();
        let target = (request.uri().authority().cloned().or_else(header))
            .filter(|target| cannot_be_rebound(target.host()) || self.lists(target.host()))
            .ok_or_else(|| {
                denied("the admin listener does not answer to this Host; add it to admin_hosts")
            })?;
        let Some(origin) = request.headers().get(ORIGIN) else { return Ok(()) };
        let origin = Uri::try_from(origin.as_bytes()).ok().filter(|origin| origin.scheme().is_some());
        match origin.as_ref().and_then(Uri::authority) {
            Some(site) if *site == target || self.lists(site.host()) => Ok(()),
            _ => Err(denied("the admin listener takes no requests from this Origin")),
        }
    }

    fn lists(&self, host: &str) -> bool {
        self.0.iter().any(|name| name.eq_ignore_ascii_case(host))
    }
}

/// DNS rebinding needs a name whose records belong to someone else.
fn cannot_be_rebound(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(request: http::request::Builder) -> bool {
        Hosts::new(&["admin.example".into()]).unwrap().check(&request.body(()).unwrap()).is_ok()
    }

    #[test]
    fn only_addresses_and_listed_names_are_answered() {
        for (host, expected) in [
            ("127.0.0.1:8081", true),
            ("[::1]:8081", true),
            ("localhost", true),
            ("Admin.example:443", true),
            ("other.example:8081", false),
            ("localhost.other.example", false),
        ] {
            assert_eq!(passes(Request::get("/").header(HOST, host)), expected, "{host}");
            assert_eq!(passes(Request::get(format!("http://{host}/"))), expected, "{host} over HTTP/2");
        }
        assert!(!passes(Request::get("/")));
    }

    #[test]
    fn other_sites_cannot_post() {
        for (origin, expected) in [
            ("http://localhost:8081", true),
            ("https://admin.example", true),
            ("http://localhost:3000", false),
            ("http://192.0.2.1:8081", false),
            ("https://other.example", false),
            ("null", false),
        ] {
            let request = Request::post("/").header(HOST, "localhost:8081").header(ORIGIN, origin);
            assert_eq!(passes(request), expected, "{origin}");
        }
    }

    #[test]
    fn a_listed_host_is_a_bare_name() {
        assert!(Hosts::new(&["admin.example:8081".into()]).is_err());
        assert!(Hosts::new(&["https://admin.example".into()]).is_err());
    }
}
