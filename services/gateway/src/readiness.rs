//! What `/readyz` and gRPC's health service say.

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Readiness {
    /// The process has caught up, and is not draining.
    pub is_serving: bool,
    /// One of the stalls makes it unfit for its role.
    pub is_failing: bool,
    /// A line for each piece of work that cannot go on.
    pub stalls: Vec<String>,
}

impl Readiness {
    pub fn is_ready(&self) -> bool {
        self.is_serving && !self.is_failing
    }

    pub(crate) fn text(&self) -> String {
        let verdict = if self.is_ready() { "ready" } else { "not ready" };
        self.stalls.iter().fold(format!("{verdict}\n"), |text, stall| text + stall + "\n")
    }
}
