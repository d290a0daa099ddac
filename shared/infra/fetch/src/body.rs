//! Reads a response's body, decompressed and up to a limit.

use std::io::{self, Write};

use flate2::write::MultiGzDecoder;
use reqwest::header::CONTENT_ENCODING;

use crate::FetchError;

pub async fn read<W: Write + Send + 'static>(
    response: reqwest::Response,
    sink: W,
    limit: u64,
) -> Result<W, FetchError> {
    if response.content_length().is_some_and(|length| length > limit) {
        return Err(FetchError::TooLarge(limit));
    }
    let sink = Limited { sink, left: limit };
    let encoding =
        response.headers().get(CONTENT_ENCODING).map(|value| value.as_bytes().to_ascii_lowercase());
    let filled = match encoding.as_deref() {
        Some(b"gzip" | b"x-gzip") => {
            let decoder = write_chunks(response, MultiGzDecoder::new(sink), limit).await?;
            decoder.finish().map_err(|error| failure(&error, limit))?
        }
        Some(b"br" | b"zstd" | b"deflate" | b"compress") => {
            return Err(FetchError::Refused("the answer is compressed in a way that was not asked for"));
        }
        _ => write_chunks(response, sink, limit).await?,
    };
    Ok(filled.sink)
}

async fn write_chunks<W: Write + Send + 'static>(
    mut response: reqwest::Response,
    mut sink: W,
    limit: u64,
) -> Result<W, FetchError> {
    while let Some(chunk) = response.chunk().await? {
        let written = tokio::task::spawn_blocking(move || sink.write_all(&chunk).map(|()| sink)).await;
        sink = written.map_err(io::Error::other).flatten().map_err(|error| failure(&error, limit))?;
    }
    Ok(sink)
}

fn failure(error: &io::Error, limit: u64) -> FetchError {
    match error.kind() {
        io::ErrorKind::FileTooLarge => FetchError::TooLarge(limit),
        _ => FetchError::Failed(format!("the answer cannot be unpacked or kept: {error}")),
    }
}

struct Limited<W> {
    sink: W,
    left: u64,
}

impl<W: Write> Write for Limited<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.left = self.left.checked_sub(bytes.len() as u64).ok_or(io::ErrorKind::FileTooLarge)?;
        self.sink.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
