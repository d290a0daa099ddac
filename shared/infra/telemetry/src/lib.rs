//! Logs, metrics and traces. Labels and spans hold only names from the code, and shop ids.

mod calls;
mod logs;
mod prometheus;
mod receiver;
mod rpc;
mod sampling;
mod settings;
mod span;
mod traces;

pub use crate::calls::{Meter, Meters, Observation};
pub use crate::logs::start_logs;
pub use crate::prometheus::start_metrics;
pub use crate::receiver::Receiver;
pub use crate::sampling::Source;
pub use crate::settings::{LogFormat, Settings};
pub use crate::span::{Span, propagate};
pub use crate::traces::{Traces, start_traces};
