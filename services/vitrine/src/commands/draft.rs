//! A file that is being written, which only its owner can read. If the command is killed, the next run removes it.

use std::path::Path;

use anyhow::Result;
use tempfile::NamedTempFile;
use vitrine_runtime::scratch::Scratch;

pub struct Draft {
    pub file: NamedTempFile,
    _folder: Scratch,
}

impl Draft {
    pub fn beside(path: &Path) -> Result<Self> {
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folder = Scratch::inside(parent)?;
        Ok(Self { file: NamedTempFile::new_in(folder.path())?, _folder: folder })
    }
}
