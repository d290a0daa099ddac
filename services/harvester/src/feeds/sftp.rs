//! Logging in to an SFTP server, once it has proven who it is.

use std::io;
use std::net::TcpStream;
use std::path::PathBuf;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use ssh2::{MethodType, Session};
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_fetch::{FetchError, FetchSettings, Url};

use super::folder::Folder;
use super::settings::{FeedSettings, read};

const USUAL_PORT: u16 = 22;
/// For connecting, and for each answer.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Login {
    pub url: Url,
    username: String,
    password: Option<String>,
    private_key: Option<String>,
    /// The algorithms that make the server show the key that is expected of it.
    algorithms: String,
    host_key: Vec<u8>,
}

impl Login {
    pub fn new(url: Url, feed: &FeedSettings) -> Result<Self> {
        let (algorithms, host_key) = feed.host_key.as_deref().and_then(public_key).ok_or_else(|| {
            Error::invalid("an sftp source needs host_key, the server's public key: \"ssh-ed25519 AAAA...\"")
        })?;
        let password = read(feed.password.as_ref(), "password")?;
        let private_key = read(feed.private_key.as_ref(), "private_key")?;
        let username = feed.username.clone().filter(|_| password.is_some() || private_key.is_some());
        let username = username
            .ok_or_else(|| Error::invalid("an sftp source needs username, and password or private_key"))?;
        Ok(Self { url, username, password, private_key, algorithms, host_key })
    }

    /// It blocks.
    pub fn open(&self, shop: &FetchSettings) -> Result<Folder> {
        let server = self.url.authority();
        let (host, port) = (self.url.host_str().unwrap_or_default(), self.url.port().unwrap_or(USUAL_PORT));
        if !shop.lists(host, port, USUAL_PORT) {
            return Err(FetchError::Unlisted(server.into()).into());
        }
        let unreachable = |error: io::Error| Error::unavailable(format!("cannot reach {server}: {error}"));
        let refused = |why: String| Error::new(ErrorKind::FailedPrecondition, why);
        let session = self.connect().map_err(unreachable)?;
        if session.host_key().is_none_or(|(shown, _)| shown != self.host_key) {
            return Err(refused(format!(
                "{server} showed another key than host_key, so it was not logged in to"
            )));
        }
        let (user, password) = (&self.username, self.password.as_deref());
        match &self.private_key {
            // A key's last line break is part of its format.
            Some(key) => session.userauth_pubkey_memory(user, None, &format!("{key}\n"), password),
            None => session.userauth_password(user, password.unwrap_or_default()),
        }
        .map_err(|error| refused(format!("cannot log in to {server}: {}", error.message())))?;
        Ok(Folder::Remote(session.sftp().map_err(|error| unreachable(error.into()))?, self.folder()))
    }

    fn connect(&self) -> io::Result<Session> {
        let mut stream = Err(io::ErrorKind::NotFound.into());
        for address in self.url.socket_addrs(|| Some(USUAL_PORT))? {
            stream = stream.or_else(|_| TcpStream::connect_timeout(&address, PATIENCE));
        }
        let mut session = Session::new()?;
        session.set_tcp_stream(stream?);
        session.set_timeout(PATIENCE.as_millis() as u32);
        session.method_pref(MethodType::HostKey, &self.algorithms)?;
        session.handshake()?;
        Ok(session)
    }

    /// `/~` is the user's own folder, as is no path at all.
    fn folder(&self) -> PathBuf {
        let path = percent_decode_str(self.url.path()).decode_utf8_lossy();
        match path.strip_prefix("/~").or(path.is_empty().then_some("")) {
            Some(within_home) => format!(".{within_home}").into(),
            None => path.as_ref().into(),
        }
    }
}

/// From a line of a `.pub` file, or of what `ssh-keyscan` prints.
fn public_key(line: &str) -> Option<(String, Vec<u8>)> {
    let words: Vec<_> = line.split_whitespace().collect();
    let pair = words.windows(2).find(|pair| pair[1].starts_with("AAAA"))?;
    let algorithms = if pair[0] == "ssh-rsa" { "rsa-sha2-512,rsa-sha2-256" } else { pair[0] };
    Some((algorithms.into(), STANDARD.decode(pair[1]).ok()?))
}
