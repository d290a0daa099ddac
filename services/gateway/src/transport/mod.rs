//! Turns bytes into messages and back, so that gRPC and JSON share each call's one handler.

pub mod grpc;
mod handler;
pub mod json;
mod limits;
mod page;
pub mod parse;
mod protocol;
mod report;

pub use handler::{Handler, Input, Reply};
pub use limits::{PUBLIC_MESSAGE_BYTES, body_limit};
pub use page::PageReply;
pub use protocol::Protocol;
pub use report::{Amounts, ReportReply, ReportTable};
