//! Pages while the server has other work, for a long time, and far too many of them.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;
use tokio::task::spawn_blocking;

use crate::load::{Answers, Latencies, ROUND, closed_loop, open_loop, seconds};
use crate::pages::{RATE, of_visitors, over_grpc};
use crate::peak::Peak;
use crate::process::{Pid, Process, run};
use crate::shop::Shop;
use crate::target::send;
use crate::traffic::Traffic;
use crate::vitrine::{BINARY, Server};

const QUIET_SECONDS: u64 = 5;
/// Work that can be paused goes on for this long at a time.
const BUSY_SECONDS: u64 = 10;
/// Short work is done this many times.
const REPEATS: usize = 3;
/// A tail depends on how busy the server is, so a fixed rate would measure something else on each machine.
const SHARE_OF_PEAK: f64 = 0.25;
const OVERLOAD_SECONDS: u64 = 15;

async fn await_pages(server: &Server) -> Result<()> {
    send("POST", format!("{}/v1/pages/await", server.listeners.admin), "{}").await.map(drop)
}

/// Prints the latencies during `work` against those of the quiet before and after each of its turns. It returns
/// whether it wants another. Taking turns lets the machine's own changes affect both alike.
async fn tail(
    what: &str,
    server: &Server,
    shop: &Shop,
    mut work: impl AsyncFnMut(usize) -> Result<bool>,
) -> Result<()> {
    let pages = &over_grpc(&server.listeners.storefront, shop);
    let rate = closed_loop(pages, &[], ROUND).await?.rate() * SHARE_OF_PEAK;
    let _apart = server.process.pid().keep_load_apart()?;
    let mut quiet = open_loop(pages, rate, seconds(QUIET_SECONDS)).await?.served;
    let mut busy = Latencies::default();
    let mut all_refused = 0;
    for turn in 1.. {
        let mut goes_on = false;
        let own_turn = async { work(turn).await.map(|wanted| goes_on = wanted) };
        let Answers { served, refused } = open_loop(pages, rate, own_turn).await?;
        busy.0.extend(served.0);
        all_refused += refused.0.len();
        quiet.0.extend(open_loop(pages, rate, seconds(QUIET_SECONDS)).await?.served.0);
        if !goes_on {
            break;
        }
    }
    quiet.0.sort();
    busy.0.sort();
    let ratio = busy.percentile(99.0).div_duration_f64(quiet.percentile(99.0));
    println!("during {what}, at {rate:.0} a second: {busy}, {all_refused} refused");
    println!("  {ratio:.2}x the p99 when quiet: {quiet}");
    Ok(())
}

pub async fn tail_while_harvesting_and_importing(server: &Server, shop: &Shop) -> Result<()> {
    let admin = &server.listeners.admin;
    let control = async |turn| another_programs_work(server).await.map(|()| turn < REPEATS);
    tail("another program's work", server, shop, control).await?;

    let harvest = async |turn| {
        let row = json!({"id": "edited", "title": format!("Edited {}", rand::random::<u32>())});
        send("POST", format!("{admin}/v1/products"), json!({"products": [row]}).to_string()).await?;
        await_pages(server).await.map(|()| turn < REPEATS)
    };
    tail("harvests", server, shop, harvest).await?;

    let feeds = (0..REPEATS).map(|nth| shop.feed(nth)).collect::<Result<Vec<_>>>()?;
    let import = async |turn: usize| {
        let mut import = remote_command(server)?;
        import.args(["import", "catalog", "--to", admin]).arg(&feeds[turn - 1]);
        spawn_blocking(move || run(&mut import)).await?.map(|_| turn < REPEATS)
    };
    tail("a feed import", server, shop, import).await
}

/// Keeps the background's cores busy from outside. What this does to the tail is the machine's doing, and no
/// isolation within the server can do better.
async fn another_programs_work(server: &Server) -> Result<()> {
    let cores = server.process.pid().background_cores()?;
    let _busy =
        Process::spawn(Command::new("taskset").args(["-c", &cores, "nice", "sha256sum", "/dev/zero"]))?;
    seconds(BUSY_SECONDS).await
}

/// The command stands for one on another machine, so it gives way to the server.
pub fn remote_command(server: &Server) -> Result<Command> {
    let mut command = Command::new("taskset");
    command.args(["-c", &server.process.pid().background_cores()?, "chrt", "--idle", "0", BINARY]);
    Ok(command)
}

/// Exports every event, and prints the most memory that the server and the command had in each third of the time.
pub async fn tail_while_exporting(server: &Server, shop: &Shop) -> Result<()> {
    let folder = tempfile::tempdir_in(&shop.folder)?;
    let mut export = remote_command(server)?;
    export
        .args(["export", "events", "--to", &server.listeners.admin])
        .arg(folder.path().join("events.parquet"));
    let before = server.process.memory()?.megabytes;
    let mut samples = Vec::new();
    let mut command = Process::spawn(&mut export)?;
    command.pid().signal("STOP")?;
    let watch = async |_| {
        command.pid().signal("CONT")?;
        for _ in 0..BUSY_SECONDS {
            seconds(1).await?;
            if command.0.try_wait()?.is_some() {
                return Ok(false);
            }
            samples.extend(
                command.memory().and_then(|own| Ok([server.process.memory()?.megabytes, own.megabytes])),
            );
        }
        command.pid().signal("STOP").map(|()| true)
    };
    tail("an export", server, shop, watch).await?;
    ensure!(command.0.wait()?.success(), "the export has failed");
    let said: String = command.lines()?.collect();
    let thirds = |which: usize| {
        Vec::from_iter(
            samples
                .chunks(samples.len().div_ceil(3))
                .filter_map(|part| part.iter().map(|it| it[which]).max()),
        )
    };
    println!(
        "  {said:.24} in {} s; server {before} MB, then {:?}; command {:?}",
        samples.len(),
        thirds(0),
        thirds(1)
    );
    Ok(())
}

/// By default a shop this large trains only every six hours.
pub async fn tail_while_training(shop: &Shop) -> Result<()> {
    let server = Server::start(shop, &[("VITRINE__RANKING__TRAINING", "30s")]).await?;
    let _traffic = Traffic::start(&server.listeners, shop);
    let runs = async || server.metric("vitrine_training_seconds_count").await;
    let train = async |_| {
        let before = runs().await?;
        for _ in 0..30 {
            await_pages(&server).await?;
            if runs().await? > before {
                break;
            }
        }
        ensure!(runs().await? > before, "the shop has not trained");
        Ok(false)
    };
    let _peak = Peak::watch(server.process.pid(), "training");
    tail("training", &server, shop, train).await
}

pub async fn soak(server: &Server, minutes: u32) -> Result<()> {
    let pages = of_visitors(&server.listeners.storefront, |_| format!("new-{}", rand::random::<u64>()));
    let mut by_minute = Vec::new();
    let watch = async {
        for _ in 0..minutes {
            let mut samples = Vec::new();
            for _ in 0..60 {
                seconds(1).await?;
                samples.push(server.process.memory()?.anonymous);
            }
            samples.sort_unstable();
            by_minute.push(samples[30]);
        }
        Ok(())
    };
    let latencies = open_loop(&pages, RATE / 4.0, watch).await?.served;
    println!(
        "soak with ever-new visitors: {latencies}\n  each minute's median, in MB that no file backs: {by_minute:?}"
    );
    Ok(())
}

/// The server and the load get a core each, or the load would take the server's time as it rose.
pub async fn overload(server: &Server, shop: &Shop) -> Result<()> {
    let (ours, load) = (server.process.pid(), Pid(std::process::id()));
    let cores = (ours.pin("0")?, load.pin("1")?);
    let pages = over_grpc(&server.listeners.storefront, shop);
    let mut peak = 0f64;
    for _ in 0..3 {
        peak = peak.max(closed_loop(&pages, &[ours], ROUND).await?.rate());
    }
    let pages = pages.over_connections(32);
    let _peak = Peak::watch(ours, "overload");
    let started = std::time::Instant::now();
    let flood = open_loop(&pages, 3.0 * peak, seconds(OVERLOAD_SECONDS)).await?;
    let kept = flood.served.0.len() as f64 / started.elapsed().as_secs_f64() / peak;
    let after = open_loop(&pages, RATE, seconds(5)).await?;
    println!("offered 3x its peak of {peak:.0} a second on one core, it keeps {:.0}%", 100.0 * kept);
    println!("  served  {}\n  refused {}", flood.served, flood.refused);
    println!("  then    {}, {} refused", after.served, after.refused.0.len());
    ours.pin(&cores.0).and(load.pin(&cores.1)).map(drop)
}
