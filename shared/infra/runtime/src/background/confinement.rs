//! The priority and the processors of background threads.

use std::io;

use rustix::process::{Pid, getpid, getpriority_process, setpriority_process};
use rustix::thread::{CpuSet, gettid, sched_getaffinity, sched_setaffinity};
use uapi::c;

/// Against a thread that answers pages, so much more niceness leaves a tenth of a processor.
const EXTRA_NICENESS: i32 = 10;
const MOST_NICENESS: i32 = 19;

/// The main thread has that of the threads that answer pages.
pub fn foreground_niceness() -> i32 {
    getpriority_process(Some(getpid())).unwrap_or_default()
}

pub fn background_niceness() -> i32 {
    (foreground_niceness().max(0) + EXTRA_NICENESS).min(MOST_NICENESS)
}

/// Returns what each new thread does to itself. The threads that libraries start from it inherit both limits.
pub fn on_thread_start() -> impl Fn() + Send + Sync {
    let processors = sched_getaffinity(None).map(|mut allowed| {
        spare_processor(&allowed).into_iter().for_each(|spare| allowed.unset(spare));
        allowed
    });
    move || {
        let confined = processors.and_then(|processors| sched_setaffinity(None, &processors));
        let lowered =
            setpriority_process(Some(gettid()), background_niceness()).and(confined).map_err(io::Error::from);
        // The thread that started this one may have been idle at that moment.
        let woken = if has_ordinary_policy() { set_idle(gettid(), false) } else { Ok(()) };
        if let Err(error) = lowered.and(woken) {
            tracing::debug!(%error, "cannot confine a background thread");
        }
    }
}

/// The choice varies by process, so that several on one machine do not crowd the same processors.
pub fn spare_processor(allowed: &CpuSet) -> Option<usize> {
    let numbers: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|number| allowed.is_set(*number)).collect();
    (numbers.len() > 1).then(|| numbers[std::process::id() as usize % numbers.len()])
}

/// The main thread is never made idle, so it has the policy that the process was started with.
pub fn has_ordinary_policy() -> bool {
    uapi::sched_getscheduler(getpid().as_raw_pid()) == Ok(c::SCHED_OTHER)
}

pub fn is_idle(thread: Pid) -> bool {
    uapi::sched_getscheduler(thread.as_raw_pid()) == Ok(c::SCHED_IDLE)
}

/// An idle thread runs only when no other wants its processor.
pub fn set_idle(thread: Pid, is_idle: bool) -> io::Result<()> {
    let policy = if is_idle { c::SCHED_IDLE } else { c::SCHED_OTHER };
    uapi::sched_setscheduler(thread.as_raw_pid(), policy, &uapi::pod_zeroed())?;
    Ok(())
}
