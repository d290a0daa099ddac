//! Progress bars. They draw on stderr, and only if it is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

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
    ProgressBar::new(total).with_style(style).with_message(message).with_finish(ProgressFinish::AndClear)
}
