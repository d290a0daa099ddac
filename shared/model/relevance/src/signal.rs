//! The names under which explanations group the model's features.

/// One reason for which a product may suit a shopper.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Signal {
    pub name: &'static str,
    pub reason: &'static str,
}
