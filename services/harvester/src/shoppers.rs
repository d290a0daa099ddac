//! Reads a file that lists shoppers, such as the recipients of an e-mail.

use std::path::PathBuf;

use vitrine_domain::{Result, ShopperId};

use crate::reading::read_file;
use crate::source::Schema;
use crate::{Kind, Options, Report, layouts, traits};

/// Each row names a shopper, as in a file of traits.
pub fn read_shoppers(file: PathBuf) -> Result<(Vec<ShopperId>, Report)> {
    let files = [file];
    let options = Options::default();
    let schema = Schema::of(Kind::Events, &options)?.with(&layouts::TRAITS);
    let mut report = Report::new(&files, "not used");
    let mut shoppers = Vec::new();
    read_file(0, &files, &schema, &options, &mut report, |cells, _| {
        cells.check()?;
        shoppers.push(traits::shopper(cells)?);
        Ok(())
    })?;
    Ok((shoppers, report))
}
