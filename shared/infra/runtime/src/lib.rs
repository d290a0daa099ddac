//! What every process needs: its runtimes and tasks, listeners' plumbing, secrets and temporary files.

mod accept;
pub mod background;
mod certificates;
pub mod changes;
mod rebuild;
mod retry;
pub mod scratch;
mod secret;
mod shedding;
mod snapshot_watcher;
mod stalls;
mod tasks;
mod work_queue;

pub use crate::accept::{Connection, accept};
pub use crate::background::blocking;
pub use crate::certificates::{MutualTlsSettings, reloading};
pub use crate::rebuild::{pause_after, rebuild};
pub use crate::retry::{Backoff, retry_forever};
pub use crate::secret::{ReadSecret, Secret};
pub use crate::shedding::Shedder;
pub use crate::snapshot_watcher::SnapshotWatcher;
pub use crate::stalls::{Stall, StallReporter};
pub use crate::tasks::Tasks;
pub use crate::work_queue::{SHOPS_AT_ONCE, WorkQueue};
