//! The costliest legal request of each public route, from one source without a key.

mod requests;

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use serde_json::json;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;

use self::requests::{Catalogue, MOST_BYTES, ROUTES, Request, Route, VARIANTS};
use crate::load::{Latencies, open_loop, seconds};
use crate::pages::{RATE, over_grpc};
use crate::process::{Pid, run};
use crate::shop::Shop;
use crate::target::{Target, get, send};
use crate::vitrine::Server;

/// Each sends again as soon as it is answered.
const CALLERS: usize = 8;
const UNFINISHED_BODIES: usize = 900;
/// The shares of a route's largest request at which its CPU is measured.
const SIZES: [usize; 3] = [16, 4, 1];
const CPU_ROUND: Duration = Duration::from_secs(2);
const SHOPIFY_SECRET: (&str, &str) = ("VITRINE__SERVER__SHOPIFY_SECRETS__DEFAULT", "not-known-to-the-flood");

#[derive(Args, Clone, Copy)]
#[group(id = "flood")]
pub struct Options {
    /// How long each route is flooded
    #[arg(long, default_value_t = 20)]
    flood_seconds: u64,
    /// Other callers' pages a second meanwhile
    #[arg(long, default_value_t = RATE)]
    flood_page_rate: f64,
    /// How many MB a flooded server may grow by before it is killed
    #[arg(long, default_value_t = 512)]
    flood_memory: u64,
    /// Send no request larger than this many bytes, for a quick run [default: each route's limit]
    #[arg(long)]
    flood_bytes: Option<usize>,
}

impl Options {
    fn most_bytes(self, route: &Route) -> usize {
        route.most_bytes.min(self.flood_bytes.unwrap_or(usize::MAX))
    }
}

/// Prints the p99 of pages during each flood, against that of the quiet before and after it.
pub async fn tails(options: Options, shop: &Shop) -> Result<()> {
    let (server, catalogue) = start(shop).await?;
    let (storefront, length) = (&server.listeners.storefront, Duration::from_secs(options.flood_seconds));
    let _apart = server.process.pid().keep_load_apart()?;
    let measure = async {
        println!("pages at {} a second, while one source floods a route:", options.flood_page_rate);
        let mut tails = Tails::new(over_grpc(storefront, shop), options, server.process.pid()).await?;
        for route in &ROUTES {
            let request = (route.build)(&catalogue, options.most_bytes(route));
            let (client, label) = (Client::new(storefront), label(route, &request));
            tails.during(&label, move || flood(&client, &request, length)).await?;
        }
        let address = storefront.trim_start_matches("http://").to_owned();
        tails.during("unfinished bodies", move || hold_unfinished(&address, length)).await
    };
    capped(server.process.pid(), options.flood_memory, measure).await
}

/// Prints the server's CPU for each KB of a request, at several sizes. In a small shop no other work blurs it.
pub async fn cpu_by_size(options: Options, shop: &Shop) -> Result<()> {
    let (server, catalogue) = start(shop).await?;
    let (storefront, pid) = (server.listeners.storefront.clone(), server.process.pid());
    let measure = move || {
        println!("µs of CPU for each KB, at 1/16, 1/4 and all of the largest request:");
        for route in ROUTES.iter().filter(|route| route.most_bytes > 0) {
            let mut costs = Vec::new();
            for share in SIZES {
                costs.push(cpu_per_kilobyte(pid, &storefront, || {
                    (route.build)(&catalogue, options.most_bytes(route) / share)
                })?);
            }
            println!(
                "  {:40} {costs:7.1?}: {:.2}x from the first to the last",
                route.name,
                costs[2] / costs[0]
            );
        }
        Ok(())
    };
    capped(pid, options.flood_memory, async { spawn_blocking(measure).await? }).await
}

/// The shop gains a product with as many variants as one may have.
async fn start(shop: &Shop) -> Result<(Server, Catalogue)> {
    let server = Server::start(shop, &[SHOPIFY_SECRET]).await?;
    let admin = &server.listeners.admin;
    let variant = |nth: usize| json!({"id": format!("s{nth}"), "groupId": "many", "title": "Many", "price": (10 + nth).to_string()});
    let variants = json!({"products": Vec::from_iter((0..VARIANTS).map(variant))});
    send("POST", format!("{admin}/v1/products"), variants.to_string()).await?;
    send("POST", format!("{admin}/v1/pages/await"), "{}").await?;
    let cards = get(format!("{admin}/v1/cards?theme=all&limit=200")).await?;
    let largest =
        cards["cards"].as_array().and_then(|all| all.iter().max_by_key(|card| card["productCount"].as_u64()));
    let card = largest.and_then(|card| card["id"].as_str()).context("no card")?.into();
    Ok((server, Catalogue { products: shop.size.products, card }))
}

async fn capped(server: Pid, megabytes: u64, work: impl Future<Output = Result<()>>) -> Result<()> {
    let (before, mut most) = (server.memory()?.megabytes, 0);
    let watch = async {
        while most <= megabytes {
            tokio::time::sleep(Duration::from_millis(20)).await;
            most = most.max(server.memory()?.megabytes.saturating_sub(before));
        }
        server.signal("KILL")?;
        bail!("the server grew by more than {megabytes} MB, and was killed")
    };
    tokio::select! {
        outcome = work => outcome?,
        killed = watch => return killed,
    }
    println!("  the server grew by at most {most} MB from {before}, under a cap of {megabytes}");
    Ok(())
}

fn label(route: &Route, request: &Request) -> String {
    format!("{}, {} KB", route.name, request.bytes.div_ceil(1_000))
}

struct Tails {
    pages: Target,
    options: Options,
    last_quiet: Latencies,
    server: Pid,
}

impl Tails {
    async fn new(pages: Target, options: Options, server: Pid) -> Result<Self> {
        let mut tails = Self { pages, options, last_quiet: Latencies::default(), server };
        tails.last_quiet = tails.quiet().await?;
        Ok(tails)
    }

    async fn quiet(&self) -> Result<Latencies> {
        let half = seconds(self.options.flood_seconds.div_ceil(2));
        Ok(open_loop(&self.pages, self.options.flood_page_rate, half).await?.served)
    }

    /// `flood` says what became of its requests.
    async fn during(
        &mut self,
        what: &str,
        flood: impl FnOnce() -> Result<String> + Send + 'static,
    ) -> Result<()> {
        let mut fate = String::new();
        let (ready, is_ready) = oneshot::channel();
        let (start, is_started) = oneshot::channel();
        let cores = self.server.background_cores()?;
        // The flood's threads inherit this one's limits, which are set before any page is timed.
        let thread = std::thread::spawn(move || {
            ready.send(give_way(&cores)).unwrap_or_default();
            is_started.blocking_recv()?;
            flood()
        });
        is_ready.await??;
        let flood = async {
            start.send(()).unwrap_or_default();
            spawn_blocking(|| thread.join().expect("it does not panic")).await?.map(|said| fate = said)
        };
        let busy = open_loop(&self.pages, self.options.flood_page_rate, flood).await?;
        let after = self.quiet().await?;
        let mut quiet = Latencies([&self.last_quiet.0[..], &after.0].concat());
        quiet.0.sort();
        self.last_quiet = after;
        let [busy_p99, quiet_p99] = [&busy.served, &quiet].map(|latencies| latencies.percentile(99.0));
        let ratio = busy_p99.div_duration_f64(quiet_p99);
        println!(
            "  {what:48} {ratio:5.2}x the quiet p99 of {quiet_p99:.2?}, {} pages refused; {fate}",
            busy.refused.0.len()
        );
        Ok(())
    }
}

/// A source of its own, with a budget that nothing has touched.
struct Client {
    agent: ureq::Agent,
    storefront: String,
    address: String,
}

impl Client {
    fn new(storefront: &str) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.max_idle_connections_per_host(CALLERS).build().into();
        let address = format!("2001:db8:{:x}:{:x}::1", rand::random::<u16>(), rand::random::<u16>());
        Self { agent, storefront: storefront.into(), address }
    }

    /// False if the server refuses it as too much.
    fn is_served(&self, request: &Request) -> Result<bool> {
        let mut head = http::Request::builder().uri(format!("{}{}", self.storefront, request.path));
        for (name, value) in request.header.into_iter().chain([("x-forwarded-for", self.address.as_str())]) {
            head = head.header(name, value);
        }
        let sent = match &request.body {
            Some(body) => self.agent.run(head.method("POST").body(&body[..])?),
            None => self.agent.run(head.body(())?),
        };
        let mut response = match sent {
            // A refusal may close the connection before the whole body has been sent.
            Err(ureq::Error::Io(_)) => return Ok(false),
            response => response?,
        };
        let body = response.body_mut().read_to_vec()?;
        let code = response.headers().get("grpc-status").and_then(|code| code.to_str().ok());
        if matches!((response.status().as_u16(), code), (429 | 504, _) | (_, Some("8" | "4"))) {
            return Ok(false);
        }
        let is_as_expected = response.status() == request.status && code.is_none();
        ensure!(is_as_expected, "{:.60}: {response:?} {:.300}", request.path, String::from_utf8_lossy(&body));
        Ok(true)
    }
}

/// The thread stands for another machine, so it gives way to the server and to the pages' callers.
fn give_way(cores: &str) -> Result<()> {
    let thread = std::fs::read_link("/proc/thread-self")?;
    let thread = thread.file_name().context("no thread")?;
    run(Command::new("taskset").args(["-c", "-p", cores]).arg(thread))?;
    run(Command::new("chrt").args(["--idle", "-p", "0"]).arg(thread)).map(drop)
}

fn flood(client: &Client, request: &Request, length: Duration) -> Result<String> {
    let (started, is_broken) = (Instant::now(), AtomicBool::new(false));
    let [refused, served] = [0, 0].map(AtomicU64::new);
    let caller = || {
        while started.elapsed() < length && !is_broken.load(Relaxed) {
            let is_served = client.is_served(request).inspect_err(|_| is_broken.store(true, Relaxed))?;
            if is_served { &served } else { &refused }.fetch_add(1, Relaxed);
        }
        Ok(())
    };
    std::thread::scope(|threads| {
        let callers = [(); CALLERS].map(|()| threads.spawn(caller));
        callers.into_iter().try_for_each(|caller| -> Result<()> { caller.join().expect("it does not panic") })
    })?;
    ensure!(served.load(Relaxed) > 0, "{:.60} was never served", request.path);
    Ok(format!("{} served, {} refused", served.into_inner(), refused.into_inner()))
}

/// They are sent evenly over the time, and held to its end.
fn hold_unfinished(address: &str, length: Duration) -> Result<String> {
    let head = format!("POST /v1/events HTTP/1.1\r\nhost: flood\r\ncontent-length: {MOST_BYTES}\r\n\r\n");
    let request = head + &" ".repeat(MOST_BYTES - 1);
    let mut streams = Vec::new();
    for _ in 0..UNFINISHED_BODIES {
        let mut stream = TcpStream::connect(address)?;
        // The server may refuse it midway.
        stream.write_all(request.as_bytes()).unwrap_or_default();
        streams.push(stream);
        std::thread::sleep(length / UNFINISHED_BODIES as u32);
    }
    Ok(format!("{} sent", streams.len()))
}

/// Each request has a source and shoppers of its own, so that none is refused.
fn cpu_per_kilobyte(server: Pid, storefront: &str, build: impl Fn() -> Request) -> Result<f64> {
    let (before, started, mut bytes) = (server.cpu_seconds()?, Instant::now(), 0);
    while started.elapsed() < CPU_ROUND {
        let request = build();
        ensure!(Client::new(storefront).is_served(&request)?, "{:.60} was refused", request.path);
        bytes += request.bytes;
    }
    // Ranking counts a batch after it has been acknowledged.
    std::thread::sleep(CPU_ROUND / 4);
    Ok((server.cpu_seconds()? - before) * 1e9 / bytes as f64)
}
