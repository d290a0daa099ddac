//! The same shop in a mesh of one replica a role, with Aerospike if `VITRINE_TEST_AEROSPIKE` names an empty one.

use std::process::Command;

use anyhow::{Context, Result};

use crate::load::{Usage, in_turns, open_loop, seconds};
use crate::pages::{RATE, over_grpc};
use crate::process::{Pid, Process, in_repository, run};
use crate::shop::Shop;
use crate::target::send;
use crate::traffic::{Traffic, views};
use crate::vitrine::{BINARY, Listeners, command};

const PORT: u16 = 24_000;
const KAFKA_PORT: u16 = PORT + 100;

pub async fn measure(shop: &Shop) -> Result<()> {
    let scratch = tempfile::tempdir_in(&shop.folder)?;
    let (folder, brokers) = (scratch.path(), format!("127.0.0.1:{KAFKA_PORT}"));
    let aerospike = std::env::var("VITRINE_TEST_AEROSPIKE").ok();
    let kafka = || Command::new(in_repository(".ci/services/kafka"));
    run(kafka().arg("install"))?;
    let _broker = Process::spawn(kafka().arg(folder.join("kafka")).arg(KAFKA_PORT.to_string()))?;

    run(command().arg("backup").arg(folder.join("backup")).arg("--data").arg(shop.data()))?;
    let mut restore = command();
    restore.arg("restore").arg(folder.join("backup")).arg("--data").arg(folder.join("profile-0"));
    restore.env("VITRINE__KAFKA__BROKERS", &brokers).env("VITRINE__KAFKA__REPLICATION_FACTOR", "1");
    restore.env("VITRINE__SNAPSHOTS__FOLDER", folder.join("snapshots"));
    run(restore.envs(aerospike.iter().map(|hosts| ("VITRINE__AEROSPIKE__HOSTS", hosts))))?;

    let mut start = Command::new(in_repository("deploy/local-mesh"));
    start.arg(folder).envs([
        ("VITRINE", BINARY),
        ("REPLICAS", "1"),
        ("KAFKA", &brokers),
        ("PORT", &PORT.to_string()),
    ]);
    let mut mesh = Process::spawn(start.envs(aerospike.iter().map(|hosts| ("AEROSPIKE", hosts))))?;
    let member = |line: String| {
        let words: Vec<_> = line.split_whitespace().collect();
        Ok((words[0].to_owned(), Pid(words.get(2).context("no pid")?.parse()?)))
    };
    let members: Vec<(String, Pid)> =
        mesh.lines()?.take_while(|line| !line.is_empty()).map(member).collect::<Result<_>>()?;
    println!("the mesh, with profiles in {}:", if aerospike.is_some() { "Aerospike" } else { "a folder" });
    report(shop, &members).await
}

async fn report(shop: &Shop, members: &[(String, Pid)]) -> Result<()> {
    let pids: Vec<Pid> = members.iter().map(|(_, pid)| *pid).collect();
    let [storefront, admin] = [PORT, PORT + 1].map(|port| format!("http://127.0.0.1:{port}"));
    // Pages are degraded until the composer has the first signals.
    send("POST", format!("{admin}/v1/pages/await"), "{}").await?;
    let to_be_ready = pids.iter().map(|pid| pid.cpu_seconds()).collect::<Result<Vec<_>>>()?;
    let listeners = Listeners { storefront, admin };
    let (_traffic, pages) = (Traffic::start(&listeners, shop), over_grpc(&listeners.storefront, shop));
    let [page, event] = in_turns([(&pages, &pids), (&views(&listeners, shop, 1), &pids)]).await?;
    println!("  all roles {page}; {}", open_loop(&pages, RATE / 2.0, seconds(10)).await?.served);
    for (nth, (name, pid)) in members.iter().enumerate() {
        let micros = |usage: &Usage| usage.cpu_seconds[nth] * 1e6 / usage.calls as f64;
        println!(
            "  {name:11} {:4.0} µs a page, {:4.0} µs a lone event, {:5.1} s of CPU to be ready, {}",
            micros(&page),
            micros(&event),
            to_be_ready[nth],
            pid.memory()?
        );
    }
    Ok(())
}
