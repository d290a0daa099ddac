//! Converts feeds and uploads.

use vitrine_api::feeds::{FeedStatus, Import, Run, RunOutcome, Upload};

message!(Upload => Upload { kind, name, modified_at, options });
message!(FeedStatus => FeedStatus {
    name, kind, source, period, is_running, last_run, succeeded_at, imported_at, due_at, incomplete_run, setup,
});
message!(Run => Run {
    feed, kind, outcome, message, started_at, ended_at, dry_run, read, stored, skipped, imports,
});
enumeration!(RunOutcome => RunOutcome { Imported, Unchanged, Failed, Incomplete });
message!(Import => Import { files, failed, report });
