//! Progress bars. They draw on stderr, and only if it is a terminal.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

static IS_HIDDEN: AtomicBool = AtomicBool::new(false);

/// Hides all bars. A server calls this, because its stderr is its log.
pub fn hide() {
    IS_HIDDEN.store(true, Ordering::Relaxed);
}

pub fn bytes(message: String, total: u64) -> ProgressBar {
    bar(message, total, "{msg} {wide_bar} {bytes}/{total_bytes} {eta}")
}

pub fn rows(message: &str, total: u64) -> ProgressBar {
    bar(message.into(), total, "{msg} {wide_bar} {human_pos}/{human_len} rows {eta}")
}

pub fn waiting(message: &str) -> ProgressBar {
    let spinner = bar(message.into(), 0, "{msg} {spinner} {elapsed}");
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

fn bar(message: String, total: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates above are valid");
    let is_hidden = IS_HIDDEN.load(Ordering::Relaxed);
    let target = if is_hidden { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
    ProgressBar::with_draw_target(Some(total), target)
        .with_style(style)
        .with_message(message)
        .with_finish(ProgressFinish::AndClear)
}
