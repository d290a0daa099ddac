//! Load: a closed loop for CPU and throughput, and an open one for latency.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::future::try_join_all;
use tokio::sync::mpsc::unbounded_channel;

use crate::process::Pid;
use crate::target::Target;

const CALLERS: usize = 32;
pub const ROUND: Duration = Duration::from_secs(4);
const ROUNDS: usize = 5;

#[derive(Clone, Default)]
pub struct Usage {
    pub calls: usize,
    pub seconds: f64,
    /// The CPU time of each process.
    pub cpu_seconds: Vec<f64>,
}

impl Usage {
    pub fn micros_per_call(&self) -> f64 {
        self.cpu_seconds.iter().sum::<f64>() * 1e6 / self.calls as f64
    }

    pub fn rate(&self) -> f64 {
        self.calls as f64 / self.seconds
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:6.1} µs of CPU, {:6.0} a second", self.micros_per_call(), self.rate())
    }
}

pub async fn closed_loop(target: &Target, servers: &[Pid], length: Duration) -> Result<Usage> {
    let cpu = || servers.iter().map(|server| server.cpu_seconds()).collect::<Result<Vec<_>>>();
    let (before, started) = (cpu()?, Instant::now());
    let caller = |target: Target| async move {
        let mut calls = 0;
        while started.elapsed() < length {
            target.served().await?;
            calls += 1;
        }
        anyhow::Ok(calls)
    };
    let callers = try_join_all((0..CALLERS).map(|_| tokio::spawn(caller(target.clone())))).await?;
    Ok(Usage {
        calls: callers.into_iter().sum::<Result<_>>()?,
        seconds: started.elapsed().as_secs_f64(),
        cpu_seconds: cpu()?.iter().zip(before).map(|(after, before)| after - before).collect(),
    })
}

/// Returns each target's median round, after one round to warm up. The targets alternate, so that changes in
/// the machine's load affect all alike.
pub async fn in_turns<const N: usize>(targets: [(&Target, &[Pid]); N]) -> Result<[Usage; N]> {
    let mut rounds: [Vec<Usage>; N] = std::array::from_fn(|_| Vec::new());
    for round in 0..=ROUNDS {
        for ((target, servers), own) in targets.iter().zip(&mut rounds) {
            let usage = closed_loop(target, servers, ROUND).await?;
            own.extend((round > 0).then_some(usage));
        }
    }
    Ok(rounds.map(|mut own| {
        own.sort_by(|a, b| a.micros_per_call().total_cmp(&b.micros_per_call()));
        own.swap_remove(ROUNDS / 2)
    }))
}

/// Sorted latencies. Each counts from when its call was due, so a stall hides no slow call.
#[derive(Default)]
pub struct Latencies(pub Vec<Duration>);

impl Latencies {
    pub fn percentile(&self, percent: f64) -> Duration {
        let rank = (self.0.len() as f64 * percent / 100.0).ceil() as usize;
        self.0.get(rank.saturating_sub(1)).copied().unwrap_or_default()
    }
}

impl fmt::Display for Latencies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [p50, p99, p999] = [50.0, 99.0, 99.9].map(|percent| self.percentile(percent).as_secs_f64() * 1e3);
        write!(f, "p50 {p50:.2} ms, p99 {p99:.2} ms, p99.9 {p999:.2} ms of {}", self.0.len())
    }
}

#[derive(Default)]
pub struct Answers {
    pub served: Latencies,
    pub refused: Latencies,
}

pub async fn seconds(count: u64) -> Result<()> {
    tokio::time::sleep(Duration::from_secs(count)).await;
    Ok(())
}

/// Calls at an even rate, however the server is doing, for as long as `during` lasts.
pub async fn open_loop(
    target: &Target,
    rate: f64,
    during: impl Future<Output = Result<()>>,
) -> Result<Answers> {
    let (is_over, (answered, mut answers)) = (Arc::new(AtomicBool::new(false)), unbounded_channel());
    let (runtime, target, stop) = (tokio::runtime::Handle::current(), target.clone(), is_over.clone());
    // A thread schedules the calls, since tokio's timers are a millisecond apart.
    std::thread::spawn(move || {
        let started = Instant::now();
        for nth in (0u32..).take_while(|_| !stop.load(Ordering::Relaxed)) {
            let due = started + Duration::from_secs_f64(f64::from(nth) / rate);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            let (target, answered) = (target.clone(), answered.clone());
            runtime.spawn(async move {
                answered.send(target.call().await.map(|it| (it.is_some(), due.elapsed())))
            });
        }
    });
    let outcome = during.await;
    is_over.store(true, Ordering::Relaxed);
    let mut all = Answers::default();
    while let Some((is_served, latency)) = answers.recv().await.transpose()? {
        if is_served { &mut all.served } else { &mut all.refused }.0.push(latency);
    }
    all.served.0.sort();
    all.refused.0.sort();
    outcome.map(|()| all)
}
