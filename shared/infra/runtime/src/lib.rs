//! What every process needs: its runtimes and tasks, listeners' plumbing, secrets and temporary files.

mod accept;
mod agenda;
pub mod background;
mod certificates;
pub mod changes;
mod outdated;
mod rebuild;
mod retry;
pub mod scratch;
mod secret;
mod shedding;
mod stalls;
mod tasks;

pub use crate::accept::{Connection, accept};
pub use crate::agenda::{Agenda, SHOPS_AT_ONCE};
pub use crate::background::blocking;
pub use crate::certificates::{MutualTlsSettings, reloading};
pub use crate::outdated::Outdated;
pub use crate::rebuild::{rebuild, rest_after};
pub use crate::retry::{Backoff, persist};
pub use crate::secret::Secret;
pub use crate::shedding::Shedder;
pub use crate::stalls::{Obstacle, Stall};
pub use crate::tasks::Tasks;
