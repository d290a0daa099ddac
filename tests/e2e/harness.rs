//! Drives the real binary through its command line and its listeners, on loopback.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use vitrine::config::Config;
use vitrine::node::Node;
use vitrine_api::Deadline;
use vitrine_domain::time::HOUR;
use vitrine_runtime::Tasks;

pub fn vitrine() -> Command {
    Command::new(env!("CARGO_BIN_EXE_vitrine"))
}

/// Waits for something that must come, however busy the machine.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A temporary folder for a deployment's data and files.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn try_import(&self, what: &str, file: &Path) -> Output {
        vitrine().args(["import", what]).arg(file).arg("--data").arg(self.path("data")).output().unwrap()
    }

    /// Imports the file, and returns the report.
    pub fn import(&self, what: &str, file: &Path) -> String {
        succeeded(self.try_import(what, file))
    }

    /// Builds `vitrine WORDS --data`, with the words split at spaces and file names relative to this folder.
    pub fn command(&self, words: &str) -> Command {
        let mut command = vitrine();
        command.args(words.split(' ')).arg("--data").arg(self.path("data")).current_dir(self.0.path());
        command
    }

    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    /// Starts a server. Each setting is an environment variable's name and its value.
    pub fn serve_with(&self, settings: &[(&str, &str)]) -> Server {
        Server::start(self.command("serve").envs(settings.iter().copied())).ready()
    }

    /// How many events ranking has counted. No server may be using the folder.
    pub fn facts_counted(&self, shop: &str) -> u64 {
        let (mut config, shop) = (Config::default(), shop.parse().unwrap());
        config.storage.data = self.path("data");
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let node = Node::start(&config, Tasks::default()).await.unwrap();
            node.services.settle(&shop).await.unwrap();
            let ranking = &node.services.ranking;
            let signals =
                ranking.call("signals", Deadline::after(HOUR), |ranking| ranking.signals(&shop, None));
            signals.await.unwrap().unwrap().facts
        })
    }
}

/// Returns every file and folder under `path`, with each file's bytes.
pub fn contents(path: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let inside = fs::read_dir(path).into_iter().flatten().flat_map(|entry| contents(&entry.unwrap().path()));
    inside.chain([(path.into(), fs::read(path).ok())]).collect()
}

/// Asserts that the command succeeded, and returns what it printed.
pub fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Asserts that the command failed, and returns its error output.
pub fn refusal(output: Output) -> String {
    assert!(!output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
pub fn assert_says(text: impl ToString, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "expected {expected:?} in: {text:.600}");
}

/// A server process, which is killed with `kill -9` when it is dropped.
pub struct Server {
    pub process: Child,
    pub storefront: Listener,
    pub admin: Listener,
    log: tempfile::NamedTempFile,
}

impl Server {
    /// Runs `serve` or `demo` on free ports.
    pub fn start(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        command.args(["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"]);
        command
            .env("VITRINE__TELEMETRY__LOG_FORMAT", "json")
            .stdout(Stdio::null())
            .stderr(log.reopen().unwrap());
        let process = command.spawn().unwrap();
        let mut server = Self { process, storefront: Listener::at(""), admin: Listener::at(""), log };
        let fields = eventually("the server to listen", || {
            assert!(server.process.try_wait().unwrap().is_none(), "the server has stopped");
            let lines = server.log();
            let mut fields = lines
                .lines()
                .filter_map(|line| Some(serde_json::from_str::<Value>(line).ok()?["fields"].take()));
            fields.find(|fields| fields["message"] == "listening")
        });
        server.storefront = Listener::at(fields["storefront"].as_str().unwrap());
        server.admin = Listener::at(fields["admin"].as_str().unwrap());
        server
    }

    pub fn ready(self) -> Self {
        eventually("the server to be ready", || {
            (self.admin.send("GET", "/readyz", None).0 == 200).then_some(())
        });
        self
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn shop(&self, name: &str) -> Shop {
        Shop {
            name: name.into(),
            storefront: self.storefront.clone(),
            admin: self.admin.clone(),
            settles_at_once: true,
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            eprintln!("server log:\n{}", self.log());
        }
    }
}

#[derive(Clone)]
pub struct Listener {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    agent: ureq::Agent,
}

impl Listener {
    pub fn at(address: &str) -> Self {
        // A server that refuses a request before its body has come closes the connection, so none is used twice.
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_idle_connections(0);
        let agent = config.timeout_global(Some(Duration::from_secs(120))).build().into();
        Self { url: format!("http://{address}"), headers: Vec::new(), agent }
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn with(&self, header: &'static str, value: &str) -> Self {
        let mut listener = self.clone();
        listener.headers.push((header, value.into()));
        listener
    }

    /// Calls as a proxy would for a client on a network of this name.
    pub fn on_network(&self, name: &str) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_64(name.as_bytes());
        self.with("x-forwarded-for", &format!("2001:db8:{:x}:{:x}::1", hash as u16, (hash >> 16) as u16))
    }

    /// Returns the status, which is 0 if there was no answer, and the body as JSON or else as a string.
    pub fn send(&self, method: &str, path: &str, body: Option<Value>) -> (u16, Value) {
        self.send_bytes(method, path, body.map(|body| body.to_string().into_bytes()).as_deref())
    }

    pub fn send_bytes(&self, method: &str, path: &str, body: Option<&[u8]>) -> (u16, Value) {
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let response = match body {
            Some(body) => self.agent.run(request.body(body).unwrap()),
            None => self.agent.run(request.body(()).unwrap()),
        };
        match response
            .and_then(|mut response| Ok((response.status().as_u16(), response.body_mut().read_to_string()?)))
        {
            Ok((status, text)) => (status, serde_json::from_str(&text).unwrap_or(Value::String(text))),
            Err(error) => (0, error.to_string().into()),
        }
    }

    pub fn call(&self, method: &str, path: &str, body: Option<Value>) -> Value {
        let (status, answer) = self.send(method, path, body);
        assert_eq!(status, 200, "{method} {path}: {answer}");
        answer
    }

    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, None)
    }

    pub fn post(&self, path: &str, body: Value) -> Value {
        self.call("POST", path, Some(body))
    }
}

/// One shop of a deployment.
#[derive(Clone)]
pub struct Shop {
    pub name: String,
    pub storefront: Listener,
    pub admin: Listener,
    /// Whether a write is applied before it is acknowledged, as in one
    /// process. A mesh follows within moments.
    pub settles_at_once: bool,
}

impl Shop {
    pub fn body(&self, mut body: Value) -> Value {
        body["shop"] = self.name.as_str().into();
        body
    }

    /// Asserts that `holds` is true right now in one process, and soon in a mesh.
    pub fn expect(&self, what: &str, mut holds: impl FnMut() -> bool) {
        if self.settles_at_once {
            assert!(holds(), "{what}");
        }
        eventually(what, || holds().then_some(()));
    }

    pub fn import(&self, what: &str, content: &str) -> String {
        let folder = Folder::new();
        let mut command = vitrine();
        command.args(["import", what, "--to", &self.admin.url, "--shop", &self.name]);
        succeeded(command.arg(folder.write("file.csv", content)).output().unwrap())
    }

    pub fn page(&self, request: Value) -> Value {
        self.storefront.post("/v1/home", self.body(request))
    }

    pub fn shown_to(&self, visitor: &str) -> Vec<String> {
        products(&self.page(json!({ "visitorId": visitor })))
    }

    pub fn record(&self, visitor: &str, kind: &str, product: &str) {
        self.browse([event(visitor, kind, product)]);
    }

    /// Sends events without a key, each visitor's from a network of their own.
    pub fn browse(&self, events: impl IntoIterator<Item = Value>) {
        for events in Vec::from_iter(events).chunk_by(|a, b| a["visitorId"] == b["visitorId"]) {
            let browser = self.storefront.on_network(&events[0]["visitorId"].to_string());
            assert_eq!(
                browser.post("/v1/events", self.body(json!({ "events": events })))["refused"],
                json!([])
            );
        }
    }

    /// Sends events as the shop's own server.
    pub fn send_with_key(&self, events: impl IntoIterator<Item = Value>) {
        let body = self.body(json!({ "events": Vec::from_iter(events) }));
        assert_eq!(self.admin.post("/v1/events", body)["refused"], json!([]));
    }

    /// Returns once pages and reports reflect all that has been sent.
    pub fn settle(&self) {
        self.admin.post("/v1/pages/await", self.body(json!({})));
    }

    pub fn report(&self, query: &str) -> Value {
        self.admin.get(&format!("/v1/engagement?shop={}&{query}", self.name))
    }

    pub fn set_stock(&self, product: &str, in_stock: bool) -> Value {
        self.admin.post(
            "/v1/stock",
            self.body(json!({ "updates": [{ "productId": product, "inStock": in_stock }] })),
        )
    }

    /// Returns the products of a profile, latest first. `who` is a query, such as `visitorId=ann`.
    pub fn history(&self, who: &str) -> Option<Vec<String>> {
        let (status, answer) = self.admin.send("GET", &format!("/v1/profile?shop={}&{who}", self.name), None);
        assert!([200, 404].contains(&status), "{answer}");
        (status == 200).then(|| texts(&answer["profile"]["history"], "/productId"))
    }
}

pub fn event(visitor: &str, kind: &str, product: &str) -> Value {
    json!({ "visitorId": visitor, "type": format!("EVENT_TYPE_{kind}"), "items": [{ "productId": product }] })
}

/// Returns the text at `pointer` in each element of a list.
pub fn texts(list: &Value, pointer: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|element| element.pointer(pointer).unwrap().as_str().unwrap().into())
        .collect()
}

pub fn products(page: &Value) -> Vec<String> {
    page["carousels"].as_array().unwrap().iter().flat_map(|row| texts(&row["cards"], "/product/id")).collect()
}

/// Returns a catalogue of `p0`, `p1`, … in eight categories and five brands. Every seventh is on sale.
pub fn catalog_csv(products: usize) -> String {
    let categories = ["Shoes", "Hats", "Bags", "Lamps", "Mugs", "Tents", "Pens", "Rugs"];
    let row = |n: usize| {
        let (category, sale) = (categories[n % 8], if n.is_multiple_of(7) { "9.50" } else { "" });
        format!(
            "p{n},Product {n},Shop > {category},Brand{},{}.00,{sale},4.00,EUR,in_stock\n",
            n % 5,
            10 + n % 90
        )
    };
    "id,title,category,brand,price,sale_price,cost,currency,availability\n".to_owned()
        + &(0..products).map(row).collect::<String>()
}

/// The visitors `v0-…`, `v1-…` each view three of the first 40 products and buy one, in June 2024. The
/// suffix makes their ids look like a browser's, so their pages need no key.
pub fn events_csv(visitors: usize) -> String {
    let visit = |n: usize| {
        let line = |step: usize, kind: &str| {
            format!(
                "2024-06-{:02}T10:0{step}:00Z,v{n}-5f0c9d1e77a04b2c,{kind},p{}\n",
                1 + n % 28,
                (n + 8 * step.min(2)) % 40
            )
        };
        [line(0, "view"), line(1, "view"), line(2, "view"), line(3, "purchase")].concat()
    };
    "timestamp,visitor_id,type,product_id\n".to_owned() + &(0..visitors).map(visit).collect::<String>()
}
