//! Other processes, and what they have used.

use std::fmt;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy)]
pub struct Pid(pub u32);

pub struct Process(pub Child);

pub struct Memory {
    pub megabytes: u64,
    pub peak: u64,
    /// The part that no file backs, which the system cannot take back.
    pub anonymous: u64,
}

pub fn in_repository(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../..", path].iter().collect()
}

/// Runs the command to its end, and returns its CPU time in seconds.
pub fn run(command: &mut Command) -> Result<f64> {
    let of_children = || Pid(std::process::id()).seconds(13);
    let (before, output) = (of_children()?, command.output()?);
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(of_children()? - before)
}

impl Pid {
    pub fn cpu_seconds(self) -> Result<f64> {
        self.seconds(11)
    }

    /// Returns user plus system time, which the kernel gives in hundredths of a second from `field` on.
    fn seconds(self, field: usize) -> Result<f64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0))?;
        let fields = stat.rsplit_once(") ").context("no fields")?.1.split(' ').skip(field).take(2);
        Ok(fields.map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
    }

    fn status(self, field: &str) -> Result<String> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0))?;
        let value = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next());
        Ok(value.context("no such field")?.into())
    }

    pub fn memory(self) -> Result<Memory> {
        let megabytes = |field| anyhow::Ok(self.status(field)?.parse::<u64>()? * 1_024 / 1_000_000);
        Ok(Memory {
            megabytes: megabytes("VmRSS:")?,
            peak: megabytes("VmHWM:")?,
            anonymous: megabytes("RssAnon:")?,
        })
    }

    /// Pins the process to the cores, and returns those that it had before.
    pub fn pin(self, cores: &str) -> Result<String> {
        let before = self.status("Cpus_allowed_list:")?;
        run(Command::new("taskset").args(["-a", "-c", "-p", cores, &self.0.to_string()])).map(|_| before)
    }

    pub fn signal(self, name: &str) -> Result<()> {
        run(Command::new("kill").args(["-s", name, &self.0.to_string()])).map(drop)
    }

    fn background_thread(self) -> Result<Self> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.0))?;
        let mut threads = threads.filter_map(|it| Some(Pid(it.ok()?.file_name().to_str()?.parse().ok()?)));
        let background = threads.find(|thread| thread.status("Name:").is_ok_and(|name| name == "background"));
        background.context("the server has no background thread")
    }

    /// Work that stands for another machine's runs on these, where it takes nothing from the pages or their callers.
    pub fn background_cores(self) -> Result<String> {
        self.background_thread()?.status("Cpus_allowed_list:")
    }

    /// Keeps this program off the cores of the server's background work, until the result is dropped. Callers stand
    /// for other machines, so their own wait for a core must not count as the server's latency.
    pub fn keep_load_apart(self) -> Result<Apart> {
        let mask =
            |pid: Pid| anyhow::Ok(u128::from_str_radix(&pid.status("Cpus_allowed:")?.replace(',', ""), 16)?);
        let spared = mask(self)? & !mask(self.background_thread()?)?;
        ensure!(spared != 0, "the server needs two cores");
        Pid(std::process::id()).pin(&spared.trailing_zeros().to_string()).map(Apart)
    }
}

/// The cores that this program had before.
pub struct Apart(String);

impl Drop for Apart {
    fn drop(&mut self) {
        if let Err(error) = Pid(std::process::id()).pin(&self.0) {
            println!("PINNING FAILED: {error:#}");
        }
    }
}

impl Process {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        Ok(Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?))
    }

    pub fn pid(&self) -> Pid {
        Pid(self.0.id())
    }

    pub fn memory(&self) -> Result<Memory> {
        self.pid().memory()
    }

    pub fn lines(&mut self) -> Result<impl Iterator<Item = String>> {
        Ok(BufReader::new(self.0.stdout.as_mut().context("no pipe")?).lines().map_while(Result::ok))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // A paused process ends only once it goes on.
            let _ = self.pid().signal("TERM").and_then(|()| self.pid().signal("CONT"));
        }
        let _ = self.0.wait();
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} MB that no file backs; {} resident, and at most {}",
            self.anonymous, self.megabytes, self.peak
        )
    }
}
