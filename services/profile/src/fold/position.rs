//! A message's position in the events log.

use vitrine_domain::Time;

#[derive(Debug, Clone, Copy)]
pub struct LogPosition {
    pub partition: u32,
    pub offset: u64,
    pub arrived: Time,
}
