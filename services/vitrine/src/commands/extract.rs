//! `vitrine extract`: what a collector would make of a saved page.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use config::{Config, FileFormat};
use vitrine_extract::{Extractor, PAGE_BYTES, Rules, decode};

#[derive(Debug, clap::Args)]
pub struct Extract {
    /// A saved page of HTML
    page: PathBuf,

    /// Where the page came from
    #[arg(long)]
    url: String,

    /// Selectors, required fields and out-of-stock words, as TOML
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,

    /// The page's encoding, as an HTTP header would name it [default: the page's own, or utf-8]
    #[arg(long, value_name = "NAME")]
    charset: Option<String>,

    /// Fail if a collector would refuse the item
    #[arg(long)]
    strict: bool,
}

impl Extract {
    pub fn run(self) -> Result<()> {
        let rules = self.rules.as_deref().map(read_rules).transpose()?;
        let extractor = Extractor::new(rules.unwrap_or_default())?;
        let page = read_page(&self.page).with_context(|| format!("cannot read {}", self.page.display()))?;
        let item = extractor.extract(&decode(&page, self.charset.as_deref()), &self.url)?;
        writeln!(io::stdout(), "{}", serde_json::Value::from(item.columns()))?;
        match extractor.check(&item) {
            Err(reasons) if self.strict => bail!("a collector would refuse this item: {reasons}"),
            Err(reasons) => eprintln!("warning: a collector would refuse this item: {reasons}"),
            Ok(()) => {}
        }
        Ok(())
    }
}

fn read_page(path: &Path) -> Result<Vec<u8>> {
    let mut page = Vec::new();
    File::open(path)?.take(PAGE_BYTES as u64 + 1).read_to_end(&mut page)?;
    ensure!(page.len() <= PAGE_BYTES, "it is longer than the limit of {PAGE_BYTES} bytes");
    Ok(page)
}

fn read_rules(path: &Path) -> Result<Rules> {
    let file = Config::builder().add_source(config::File::from(path).format(FileFormat::Toml)).build();
    file.and_then(Config::try_deserialize)
        .with_context(|| format!("cannot read the rules in {}", path.display()))
}
