//! The most memory that a process takes during some work.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::process::Pid;

const BETWEEN_SAMPLES: Duration = Duration::from_millis(20);

/// Samples the memory that no file backs, and prints the first and the highest sample when it is dropped.
pub struct Peak(Option<(Sender<()>, JoinHandle<()>)>);

impl Peak {
    pub fn watch(process: Pid, work: &'static str) -> Self {
        let (stop, stopped) = mpsc::channel();
        let sampler = std::thread::spawn(move || {
            let sample = || process.memory().map_or(0, |memory| memory.anonymous);
            let first = sample();
            let mut most = first;
            while stopped.recv_timeout(BETWEEN_SAMPLES) == Err(RecvTimeoutError::Timeout) {
                most = most.max(sample());
            }
            println!("memory that no file backs, through {work}: from {first} MB to at most {most}");
        });
        Self(Some((stop, sampler)))
    }
}

impl Drop for Peak {
    fn drop(&mut self) {
        if let Some((stop, sampler)) = self.0.take() {
            drop(stop);
            let _ = sampler.join();
        }
    }
}
