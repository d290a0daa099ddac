//! Logs in to an SFTP server whose host key matches, and reads from it.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use russh::client::{self, Handle};
use russh::kex;
use russh::keys::{
    Algorithm, HashAlg, PrivateKeyWithHashAlg, PublicKey, PublicKeyOrCertificate, decode_secret_key,
};
use russh_sftp::client::error::Error as SftpError;
use russh_sftp::client::fs::{File, Metadata, ReadDir};
use russh_sftp::client::{Config, SftpSession};
use russh_sftp::protocol::StatusCode;
use tokio::io::AsyncReadExt;
use tokio::runtime::{self, EnterGuard, Runtime};
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_fetch::{FetchError, FetchSettings, Url};

use super::settings::{FeedSettings, read};

const USUAL_PORT: u16 = 22;
/// The time allowed for connecting, and for each response.
const TIMEOUT: Duration = Duration::from_secs(30);
/// Some servers offer none of russh's default key exchanges, so these follow them.
const MORE_KEY_EXCHANGES: [kex::Name; 4] =
    [kex::ECDH_SHA2_NISTP256, kex::ECDH_SHA2_NISTP384, kex::ECDH_SHA2_NISTP521, kex::DH_G16_SHA512];

pub struct Login {
    pub url: Url,
    username: String,
    password: Option<String>,
    private_key: Option<String>,
    host_key: PublicKey,
}

impl Login {
    pub fn new(url: Url, feed: &FeedSettings) -> Result<Self> {
        let host_key = feed.host_key.as_deref().and_then(public_key).ok_or_else(|| {
            Error::invalid("an sftp source needs host_key, the server's public key: \"ssh-ed25519 AAAA...\"")
        })?;
        let password = read(feed.password.as_ref(), "password")?;
        let private_key = read(feed.private_key.as_ref(), "private_key")?;
        let username = feed.username.clone().filter(|_| password.is_some() || private_key.is_some());
        let username = username
            .ok_or_else(|| Error::invalid("an sftp source needs username, and password or private_key"))?;
        Ok(Self { url, username, password, private_key, host_key })
    }

    pub fn check_host(&self, shop: &FetchSettings) -> Result<(), FetchError> {
        let host = self.url.host_str().unwrap_or_default();
        let is_listed = shop.lists(host, self.url.port().unwrap_or(USUAL_PORT), USUAL_PORT);
        if is_listed { Ok(()) } else { Err(FetchError::Unlisted(self.url.authority().into())) }
    }

    /// Connects and logs in, blocking the thread.
    pub fn open(&self, shop: &FetchSettings) -> Result<RemoteFolder> {
        self.check_host(shop)?;
        let server = self.url.authority();
        let unreachable = |error: io::Error| Error::unavailable(format!("cannot reach {server}: {error}"));
        let refused = |why: String| Error::new(ErrorKind::FailedPrecondition, why);

        let driver = Driver::new().map_err(unreachable)?;
        let Some(mut ssh) = self.connect(&driver).map_err(unreachable)? else {
            return Err(refused(format!(
                "{server} showed another key than host_key, so it was not logged in to"
            )));
        };
        driver
            .wait(self.authenticate(&mut ssh))
            .map_err(|error| refused(format!("cannot log in to {server}: {error}")))?;
        let sftp = driver.wait(start_sftp(&ssh)).map_err(unreachable)?;
        Ok(RemoteFolder { path: self.folder(), sftp, _ssh: ssh, driver })
    }

    /// Tries each of the host's addresses. Returns `None` if the server has another key.
    fn connect(&self, driver: &Driver) -> io::Result<Option<Handle<PinnedKey>>> {
        let config = Arc::new(self.config());
        let mut connection = Err(io::ErrorKind::NotFound.into());
        for address in self.url.socket_addrs(|| Some(USUAL_PORT))? {
            connection = connection.or_else(|_| {
                driver.wait(async {
                    match client::connect(config.clone(), address, PinnedKey(self.host_key.clone())).await {
                        Ok(ssh) => Ok(Some(ssh)),
                        Err(russh::Error::UnknownKey) => Ok(None),
                        Err(error) => Err(io::Error::other(error)),
                    }
                })
            });
        }
        connection
    }

    fn config(&self) -> client::Config {
        // A server has several keys, and shows the one whose algorithm the client asks for.
        let key_algorithms = match self.host_key.algorithm() {
            Algorithm::Rsa { .. } => {
                [HashAlg::Sha512, HashAlg::Sha256].map(|hash| Algorithm::Rsa { hash: Some(hash) }).to_vec()
            }
            algorithm => vec![algorithm],
        };
        let mut config = client::Config::default();
        config.preferred.key = key_algorithms.into();
        config.preferred.kex.to_mut().extend(MORE_KEY_EXCHANGES);
        config.nodelay = true;
        config
    }

    async fn authenticate(&self, ssh: &mut Handle<PinnedKey>) -> io::Result<()> {
        let password = self.password.as_deref();
        let answer = match &self.private_key {
            Some(text) => {
                let key = decode_secret_key(text, password).map_err(|error| {
                    io::Error::other(format!(
                        "private_key is unreadable, or password does not open it ({error})"
                    ))
                })?;
                let hash = match key.algorithm() {
                    Algorithm::Rsa { .. } => ssh.best_supported_rsa_hash().await.map_err(io::Error::other)?,
                    _ => None,
                };
                let key = PrivateKeyWithHashAlg::new(Arc::new(key), hash.flatten());
                ssh.authenticate_publickey(&self.username, key).await
            }
            None => ssh.authenticate_password(&self.username, password.unwrap_or_default()).await,
        };
        if !answer.map_err(io::Error::other)?.success() {
            return Err(io::Error::other("it refused the username, password or private_key"));
        }
        Ok(())
    }

    /// Returns the remote folder's path. `/~` and an empty path both mean the user's home folder.
    fn folder(&self) -> String {
        let path = percent_decode_str(self.url.path()).decode_utf8_lossy();
        match path.strip_prefix("/~").or(path.is_empty().then_some("")) {
            Some(within_home) => format!(".{within_home}"),
            None => path.into_owned(),
        }
    }
}

/// Parses a line of a `.pub` file, or of what `ssh-keyscan` prints.
fn public_key(line: &str) -> Option<PublicKey> {
    let encoded = line.split_whitespace().find(|word| word.starts_with("AAAA"))?;
    russh::keys::parse_public_key_base64(encoded).ok()
}

async fn start_sftp(ssh: &Handle<PinnedKey>) -> io::Result<SftpSession> {
    let channel = ssh.channel_open_session().await.map_err(io::Error::other)?;
    channel.request_subsystem(true, "sftp").await.map_err(io::Error::other)?;
    let config = Config { request_timeout_secs: TIMEOUT.as_secs(), ..Config::default() };
    Ok(SftpSession::new_with_config(channel.into_stream(), config).await?)
}

/// Accepts only the server that has this key.
struct PinnedKey(PublicKey);

impl client::Handler for PinnedKey {
    type Error = russh::Error;

    async fn check_server_key(&mut self, shown: &PublicKeyOrCertificate) -> Result<bool, Self::Error> {
        Ok(
            matches!(shown, PublicKeyOrCertificate::PublicKey { key, .. } if key.key_data() == self.0.key_data()),
        )
    }
}

/// Runs a connection's tasks on whichever thread waits for it. This keeps decryption off the threads that
/// serve pages, and lets no task or socket outlive the connection.
struct Driver(Option<Runtime>);

impl Driver {
    fn new() -> io::Result<Self> {
        Ok(Self(Some(runtime::Builder::new_current_thread().enable_all().build()?)))
    }

    fn runtime(&self) -> &Runtime {
        self.0.as_ref().expect("only dropping takes the runtime")
    }

    /// Blocks until `step` ends, for at most [`TIMEOUT`].
    fn wait<T>(&self, step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        self.runtime().block_on(async { tokio::time::timeout(TIMEOUT, step).await? })
    }
}

impl Drop for Driver {
    /// Dropping a runtime in the usual way blocks, which async code may not do.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

/// A folder on a server. Its methods block, and each request has [`TIMEOUT`] for its answer.
pub struct RemoteFolder {
    path: String,
    sftp: SftpSession,
    _ssh: Handle<PinnedKey>,
    driver: Driver,
}

impl RemoteFolder {
    pub fn entries(&self) -> io::Result<ReadDir> {
        self.request(self.sftp.read_dir(&self.path))
    }

    pub fn metadata(&self, name: &str) -> io::Result<Metadata> {
        self.request(self.sftp.metadata(self.path_of(name)))
    }

    pub fn open(&self, name: &str) -> io::Result<impl Read + use<'_>> {
        let file = self.request(self.sftp.open(self.path_of(name)))?;
        Ok(RemoteFile { file, driver: &self.driver, _context: self.driver.runtime().enter() })
    }

    fn path_of(&self, name: &str) -> String {
        format!("{}/{name}", self.path.trim_end_matches('/'))
    }

    fn request<T>(&self, request: impl Future<Output = Result<T, SftpError>>) -> io::Result<T> {
        self.driver.runtime().block_on(request).map_err(|error| match &error {
            SftpError::Status(status) if status.status_code == StatusCode::NoSuchFile => {
                io::Error::new(io::ErrorKind::NotFound, error)
            }
            _ => error.into(),
        })
    }
}

struct RemoteFile<'a> {
    file: File,
    driver: &'a Driver,
    /// Dropping the file sends a request to close it, which needs the runtime.
    _context: EnterGuard<'a>,
}

impl Read for RemoteFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.driver.wait(self.file.read(buffer))
    }
}
