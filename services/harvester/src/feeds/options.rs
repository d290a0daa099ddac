//! Turns the options of a feed or an upload into an import's.

use clap::{Args, FromArgMatches};
use vitrine_api::feeds::{ImportOptions, Kind};
use vitrine_domain::{Error, Result};

use crate::Options;
use crate::mapping::Pairs;
use crate::source::Schema;

/// Parses the options of a feed or an upload with the command line's
/// parser, so that the same rules apply.
pub fn parse_options(kind: Kind, given: &ImportOptions) -> Result<Options> {
    let command = Options::augment_args(clap::Command::new("import").no_binary_name(true));
    let parsed = command.try_get_matches_from(arguments(given)).and_then(|it| Options::from_arg_matches(&it));
    let mut options = parsed.map_err(|error| {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        Error::invalid(format!("{:.600}", cause.split_whitespace().collect::<Vec<_>>().join(" ")))
    })?;
    [options.map, options.set, options.types] =
        [&given.map, &given.set, &given.types].map(|pairs| vec![Pairs(pairs.clone().into_iter().collect())]);
    options.ignore.clone_from(&given.ignore);
    options.mapping.get_or_insert_default().clean.extend_from_slice(&given.clean);
    Schema::of(kind, &options).map(|_| options)
}

fn arguments(given: &ImportOptions) -> Vec<String> {
    let flags = [
        ("dry-run", given.dry_run),
        ("full", given.full),
        ("no-final-newline", given.no_final_newline),
        ("fill-catalog", given.fill_catalog),
        ("short-rows", given.short_rows),
    ];
    let max_loss = given.max_loss.map(|percent| percent.to_string()).unwrap_or_default();
    let values = [
        ("mapping", &given.mapping),
        ("category-separator", &given.category_separator),
        ("locale", &given.locale),
        ("market", &given.market),
        ("max-loss", &max_loss),
        ("currency", &given.currency),
        ("timezone", &given.timezone),
        ("date-order", &given.date_order),
        ("decimal", &given.decimal),
        ("encoding", &given.encoding),
    ];
    let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| format!("--{name}"));
    let values = values.into_iter().filter(|(_, value)| !value.is_empty());
    flags.chain(values.map(|(name, value)| format!("--{name}={value}"))).collect()
}
