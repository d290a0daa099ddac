//! Turns fjall's errors into messages for an operator.

use vitrine_domain::Error;

pub fn store_error(error: fjall::Error) -> Error {
    Error::unavailable(match error {
        fjall::Error::Poisoned => "a write to the data folder has failed, and it takes no more: \
            make room on its disk, or mend the disk, and then restart Vitrine"
            .into(),
        fjall::Error::Io(error) => format!("the data folder cannot be read or written: {error}"),
        error => format!("the data folder cannot be read or written: {error}"),
    })
}

pub fn io_error(error: std::io::Error) -> Error {
    store_error(error.into())
}
