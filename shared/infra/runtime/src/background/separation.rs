//! Gives pages the spare processor to themselves, while background work occupies all the others.
//!
//! A page that wakes on a busy processor waits for the scheduler's next tick, and so does one whose processor
//! another program has taken for want of a free one. So pages are held to the spare processor, and background threads
//! become idle ones, whose processors the kernel offers to other programs as free.
//!
//! It ends once pages need more room, or background work has finished or is starving. `docs/performance.md` has
//! the gain.

use std::time::{Duration, Instant};
use std::{fs, io, thread};

use foldhash::HashMap;
use rustix::process::{Pid, getpid, getpriority_process, setpriority_process};
use rustix::thread::{CpuSet, gettid, sched_getaffinity, sched_setaffinity};
use tokio::runtime::RuntimeMetrics;

use super::confinement::{self, foreground_niceness, set_idle, spare_processor};

const PERIOD: Duration = Duration::from_millis(100);
/// With less work than this in a period, there is no tail to keep short.
const LEAST_PAGE_WORK: Duration = Duration::from_millis(2);
/// Pages fit one processor up to this load, and a background processor counts as free from it.
const ONE_PROCESSOR: f64 = 0.75;
/// More must be free to end a separation than to prevent one, since work such as an export comes in bursts.
const FREE_AGAIN: f64 = 0.9;
/// With more threads than this running or waiting on average, pages are queueing.
const QUEUEING: f64 = 1.25;
/// A thread that starts while a separation ends may inherit it, so it is ended in this many periods.
const ENDING_PERIODS: u8 = 2;

/// Does nothing in a process that could not make its threads ordinary again, which takes `RLIMIT_NICE` or
/// `CAP_SYS_NICE`, or in one whose operator has chosen another scheduling policy.
pub fn start(foreground: RuntimeMetrics) -> io::Result<()> {
    let watch = move || match thread::spawn(try_both_ways).join() {
        Ok(Ok(())) => watch(&foreground),
        refusal => tracing::debug!(?refusal, "background threads cannot give way to other programs"),
    };
    thread::Builder::new().name("separation".into()).spawn(watch).map(drop)
}

fn try_both_ways() -> io::Result<()> {
    if !confinement::has_ordinary_policy() {
        return Err(io::Error::other("the process has a scheduling policy of its own"));
    }
    setpriority_process(Some(gettid()), confinement::background_niceness())?;
    set_idle(gettid(), true)?;
    set_idle(gettid(), false)
}

fn watch(foreground: &RuntimeMetrics) {
    let mut page_work = Duration::ZERO;
    let mut earlier = None;
    let mut periods_to_end = 0;
    loop {
        thread::sleep(PERIOD);
        let workers = 0..foreground.num_workers();
        let total = workers.map(|worker| foreground.worker_total_busy_duration(worker)).sum();
        let has_pages = total - std::mem::replace(&mut page_work, total) >= LEAST_PAGE_WORK;
        if !has_pages && periods_to_end == 0 {
            continue;
        }
        // The main thread is never held to one processor, so it shows what the operator allows now.
        let (Ok(allowed), Ok(threads)) = (sched_getaffinity(Some(getpid())), threads()) else { continue };
        let sample = Sample::of(&threads);
        let load = earlier.as_ref().map(|earlier| sample.load_since(earlier)).unwrap_or_default();
        if has_pages && load.calls_for_separation(allowed.count(), periods_to_end == ENDING_PERIODS) {
            sample.separate(&allowed);
            periods_to_end = ENDING_PERIODS;
        } else if periods_to_end > 0 {
            end_separation(&threads, &allowed);
            periods_to_end -= 1;
        }
        earlier = Some(sample);
    }
}

/// Returns every thread but the main one.
fn threads() -> io::Result<Vec<Pid>> {
    let entries = fs::read_dir("/proc/self/task")?.collect::<io::Result<Vec<_>>>()?;
    let ids = entries.iter().filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    Ok(ids.filter(|id| *id != getpid()).collect())
}

fn for_pages(allowed: &CpuSet) -> CpuSet {
    let mut spare = CpuSet::new();
    spare_processor(allowed).into_iter().for_each(|processor| spare.set(processor));
    spare
}

/// Goes by each thread's state, since an operator may have changed priorities meanwhile.
fn end_separation(threads: &[Pid], allowed: &CpuSet) {
    let spare = for_pages(allowed);
    // The calls fail only for a thread that has ended.
    for &id in threads {
        if confinement::is_idle(id) {
            let _ = set_idle(id, false);
        } else if sched_getaffinity(Some(id)) == Ok(spare) {
            let _ = sched_setaffinity(Some(id), allowed);
        }
    }
}

/// How many threads there were on average.
#[derive(Debug, Default)]
struct Load {
    pages_running: f64,
    pages_waiting: f64,
    background_running: f64,
}

impl Load {
    fn calls_for_separation(&self, processors: u32, is_separated: bool) -> bool {
        let free = f64::from(processors - 1) - self.background_running;
        processors > 1
            && free < if is_separated { FREE_AGAIN } else { ONE_PROCESSOR }
            && self.pages_running < ONE_PROCESSOR
            && self.pages_running + self.pages_waiting < QUEUEING
    }
}

/// What threads have used up to one moment.
struct Sample {
    at: Instant,
    threads: HashMap<Pid, Usage>,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    is_background: bool,
    running: Duration,
    waiting: Duration,
}

impl Usage {
    fn of(thread: Pid) -> Option<Self> {
        let text = fs::read_to_string(format!("/proc/self/task/{thread}/schedstat")).ok()?;
        let mut times = text.split(' ').map_while(|nanos| nanos.parse().ok()).map(Duration::from_nanos);
        let is_background = getpriority_process(Some(thread)).ok()? > foreground_niceness();
        Some(Self { is_background, running: times.next()?, waiting: times.next()? })
    }
}

impl Sample {
    fn of(threads: &[Pid]) -> Self {
        let threads = threads.iter().filter_map(|id| Some((*id, Usage::of(*id)?)));
        Self { at: Instant::now(), threads: threads.collect() }
    }

    fn load_since(&self, earlier: &Self) -> Load {
        let share = |now: Duration, then| now.saturating_sub(then).div_duration_f64(self.at - earlier.at);
        let mut load = Load::default();
        for (id, usage) in &self.threads {
            let before = earlier.threads.get(id).copied().unwrap_or_default();
            if usage.is_background {
                load.background_running += share(usage.running, before.running);
            } else {
                load.pages_running += share(usage.running, before.running);
                load.pages_waiting += share(usage.waiting, before.waiting);
            }
        }
        load
    }

    fn separate(&self, allowed: &CpuSet) {
        let spare = for_pages(allowed);
        for (id, usage) in &self.threads {
            // It fails only for a thread that has ended since the sample.
            let _ = match usage.is_background {
                true => set_idle(*id, true),
                false => sched_setaffinity(Some(*id), &spare).map_err(io::Error::from),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use uapi::c::{SCHED_IDLE, SCHED_OTHER};
    use vitrine_testing::needs;

    use super::*;

    #[test]
    fn pages_are_separated_only_while_they_fit_one_processor_and_no_other_is_free() {
        let importing = Load { pages_running: 0.5, pages_waiting: 0.3, background_running: 0.9 };
        assert!(importing.calls_for_separation(2, false));
        assert!(!importing.calls_for_separation(1, false));
        assert!(!importing.calls_for_separation(3, true));
        assert!(Load { background_running: 1.8, ..importing }.calls_for_separation(3, false));
        let between_bursts = Load { background_running: 0.2, ..importing };
        assert!(between_bursts.calls_for_separation(2, true));
        assert!(!between_bursts.calls_for_separation(2, false));
        let starving = Load { background_running: 0.01, ..importing };
        let busy = Load { pages_running: 0.9, pages_waiting: 0.0, ..importing };
        let queueing = Load { pages_waiting: 1.4, ..importing };
        for load in [starving, busy, queueing] {
            assert!(!load.calls_for_separation(2, true), "{load:?}");
        }
    }

    #[needs("VITRINE_TEST_NICE")]
    #[test]
    fn threads_are_told_apart_by_their_priority_and_get_back_what_they_had() {
        let runtime = crate::background::build().unwrap();
        let background = runtime.block_on(runtime.spawn(async { gettid() })).unwrap();
        let both = [gettid(), background];
        assert!(both.iter().all(|id| threads().unwrap().contains(id)));
        let allowed = sched_getaffinity(None).unwrap();
        let state = || {
            let policy = |id: Pid| uapi::sched_getscheduler(id.as_raw_pid()).unwrap();
            both.map(|id| (policy(id), sched_getaffinity(Some(id)).unwrap().count()))
        };
        let others = (allowed.count() - 1).max(1);

        Sample::of(&both).separate(&allowed);
        assert_eq!(state(), [(SCHED_OTHER, 1), (SCHED_IDLE, others)]);
        end_separation(&both, &allowed);
        assert_eq!(state(), [(SCHED_OTHER, allowed.count()), (SCHED_OTHER, others)]);
    }
}
