//! What each part of the fold needs in order to count an action.

use foldhash::HashMap;
use vitrine_domain::engagement::{ContextKey, Increment, IncrementKind, Measurement};
use vitrine_domain::shopper::message::{Action, IdKind, Line};
use vitrine_domain::{ProductKey, Subject, Time};

/// An action that is known to be new, in a shop that records engagement.
pub struct MeasuredAction<'a> {
    pub action: &'a Action,
    pub measurement: &'a Measurement,
    pub context: Option<ContextKey>,
    pub arrived: Time,
    /// The first line of each product, for an action with too many lines to search.
    lines: Option<HashMap<ProductKey, &'a Line>>,
}

const FEW_LINES: usize = 16;

impl<'a> MeasuredAction<'a> {
    pub fn new(action: &'a Action, measurement: &'a Measurement, arrived: Time) -> Self {
        let context = measurement.showing.as_ref().and_then(|showing| showing.context.key());
        let by_product = || action.lines.iter().rev().map(|line| (line.product, line)).collect();
        let lines = (action.lines.len() > FEW_LINES).then(by_product);
        Self { action, measurement, context, arrived, lines }
    }

    pub fn increment(
        &self,
        subject: Subject,
        listed: bool,
        kind: IncrementKind,
        affects_ranking: bool,
    ) -> Increment {
        let Action { time, origin, .. } = *self.action;
        let verified = listed || origin.is_trusted();
        Increment {
            time,
            day: self.measurement.day,
            origin,
            subject,
            verified,
            context: self.context,
            kind,
            affects_ranking,
            is_unconfirmed: false,
        }
    }

    fn line_of(&self, product: ProductKey) -> Option<&Line> {
        match &self.lines {
            Some(lines) => lines.get(&product).copied(),
            None => self.action.lines.iter().find(|line| line.product == product),
        }
    }

    pub fn is_listed(&self, product: ProductKey) -> bool {
        self.line_of(product).is_some_and(|line| !matches!(line.id_kind, IdKind::Unlisted(_)))
    }
}
