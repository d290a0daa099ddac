//! A feed as an admin sets it up.

use vitrine_api::feeds::{CleanRule, DEFAULT_FILES, DEFAULT_PERIOD, DEFAULT_QUIET, FeedSetup, ImportOptions};
use vitrine_domain::Result;
use vitrine_proto::v1 as pb;

use super::feeds::{kind, read_kind};
use super::{read_seconds, seconds};

pub fn read(setup: pb::FeedSetup) -> Result<FeedSetup> {
    Ok(FeedSetup {
        kind: read_kind(setup.kind)?,
        source: setup.source.trim().into(),
        source_secret: setup.source_secret,
        files: if setup.files.is_empty() { DEFAULT_FILES.into() } else { setup.files },
        newest_only: setup.newest_only,
        every: read_seconds(Some(setup.period_seconds).filter(|seconds| *seconds > 0), DEFAULT_PERIOD),
        quiet: read_seconds(setup.quiet_seconds, DEFAULT_QUIET),
        username: setup.username,
        password_secret: setup.password_secret,
        private_key_secret: setup.private_key_secret,
        host_key: setup.host_key,
        header_secrets: setup.header_secrets.into_iter().collect(),
        options: read_options(setup.options.unwrap_or_default()),
    })
}

pub fn write(setup: FeedSetup) -> pb::FeedSetup {
    pb::FeedSetup {
        kind: kind(setup.kind),
        source: setup.source,
        source_secret: setup.source_secret,
        files: setup.files,
        newest_only: setup.newest_only,
        period_seconds: seconds(setup.every),
        quiet_seconds: Some(seconds(setup.quiet)),
        username: setup.username,
        password_secret: setup.password_secret,
        private_key_secret: setup.private_key_secret,
        host_key: setup.host_key,
        header_secrets: setup.header_secrets.into_iter().collect(),
        options: Some(options(setup.options)),
    }
}

/// Copies the options into the other side's type, whose fields have the same names.
macro_rules! copy_options {
    ($from:ident => $($options:ident)::+ with $($rule:ident)::+ $(, $extra:ident: $value:expr)?) => {
        $($options)::+ {
            dry_run: $from.dry_run,
            map: $from.map.into_iter().collect(),
            set: $from.set.into_iter().collect(),
            types: $from.types.into_iter().collect(),
            clean: Vec::from_iter($from.clean.into_iter().map(|rule| $($rule)::+ {
                column: rule.column,
                replace: rule.replace,
                with: rule.with,
                default: rule.default,
                drop: rule.drop,
                keep: rule.keep,
            })),
            ignore: $from.ignore,
            category_separator: $from.category_separator,
            locale: $from.locale,
            market: $from.market,
            full: $from.full,
            max_loss: $from.max_loss,
            no_final_newline: $from.no_final_newline,
            fill_catalog: $from.fill_catalog,
            currency: $from.currency,
            timezone: $from.timezone,
            date_order: $from.date_order,
            decimal: $from.decimal,
            short_rows: $from.short_rows,
            encoding: $from.encoding,
            $($extra: $value,)?
        }
    };
}

/// No caller may name a mapping file, since it is a path on the harvester's machine.
fn read_options(given: pb::ImportOptions) -> ImportOptions {
    copy_options!(given => ImportOptions with CleanRule, mapping: String::new())
}

fn options(saved: ImportOptions) -> pb::ImportOptions {
    copy_options!(saved => pb::ImportOptions with pb::CleanRule)
}
