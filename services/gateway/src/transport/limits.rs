//! How large a request may be.

use vitrine_domain::limits;

use crate::auth::Caller;

/// A decoded message can take a hundred times its size, so the public gets a lower limit.
pub const PUBLIC_MESSAGE_BYTES: usize = 2 << 20;

pub fn message_limit(caller: Caller) -> usize {
    match caller {
        Caller::Public => PUBLIC_MESSAGE_BYTES,
        Caller::Trusted(_) => limits::MESSAGE_BYTES,
    }
}

/// Returns the limit on a body with one message, to which gRPC adds a prefix of five bytes.
pub fn body_limit(caller: Caller) -> usize {
    message_limit(caller) + 5
}
