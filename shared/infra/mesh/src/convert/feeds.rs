//! Converts feeds and uploads.

use vitrine_api::feeds::{CleanRule, FeedStatus, Import, ImportOptions, Kind, Run, RunOutcome, Upload};

enumeration!(Kind => FeedKind { Catalog, Events });
message!(ImportOptions => ImportOptions {
    dry_run, map, set, types, clean, mapping, category_separator, locale, full, max_loss, no_final_newline,
    fill_catalog, currency, timezone, date_order, decimal, short_rows, encoding,
});
message!(CleanRule => CleanRule { column, replace, with, default, drop, keep });
message!(Upload => Upload { kind, name, modified_at, options });
message!(FeedStatus => FeedStatus {
    name, kind, source, period, is_running, last_run, succeeded_at, imported_at, due_at,
});
message!(Run => Run {
    feed, kind, outcome, message, started_at, ended_at, dry_run, read, stored, skipped, imports,
});
enumeration!(RunOutcome => RunOutcome { Imported, Unchanged, Failed });
message!(Import => Import { files, failed, report });
