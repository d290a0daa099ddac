//! Reads the passwords and keys that the settings name.

use std::{env, fs};

pub use vitrine_domain::secret::Secret;
use vitrine_domain::{Error, Result};

const MIN_KEY_BYTES: usize = 16;

pub trait ReadSecret {
    /// Space around the secret, such as a file's last newline, is not part of it.
    fn read(&self, setting: &str) -> Result<String>;

    /// Reads a secret that guards Vitrine itself, and so must be too long to guess.
    fn read_key(&self, setting: &str) -> Result<String> {
        Some(self.read(setting)?).filter(|key| key.len() >= MIN_KEY_BYTES).ok_or_else(|| {
            Error::invalid(format!(
                "{setting} is shorter than {MIN_KEY_BYTES} bytes; `openssl rand -hex 32` makes a good one"
            ))
        })
    }
}

impl ReadSecret for Secret {
    fn read(&self, setting: &str) -> Result<String> {
        let refuse = |why: String| Error::invalid(format!("{setting}: {why}"));
        let text = match self {
            Self::Value(value) => value.clone(),
            Self::File { file } => fs::read_to_string(file)
                .map_err(|error| refuse(format!("cannot read {}: {error}", file.display())))?,
            // The error itself would quote the value.
            Self::Variable { env } => {
                env::var(env).map_err(|_| refuse(format!("{env} is not set to text")))?
            }
        };
        Ok(text.trim().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_variable_or_names_the_one_that_is_missing() {
        let read = |env: &str| Secret::Variable { env: env.into() }.read("password");
        assert_eq!(read("CARGO_PKG_NAME").unwrap(), "vitrine-runtime");
        assert_eq!(read("VITRINE_UNSET").unwrap_err().message, "password: VITRINE_UNSET is not set to text");
    }
}
