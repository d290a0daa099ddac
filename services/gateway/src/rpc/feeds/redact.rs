//! Removes the quoted cells from the report of a feed's run.
//!
//! In a broken row a cost or a supplier can slip into any column, so no quoted cell is known to be harmless.

use vitrine_api::feeds::Run;

use crate::auth::Caller;

/// Redacts the run for a caller who may not see cost. Line numbers, columns and reasons stay.
pub fn redacted(mut run: Run, caller: Caller) -> Run {
    if !caller.sees_cost() {
        let reports = run.imports.iter_mut().map(|import| &mut import.report);
        for text in reports.chain([&mut run.message]) {
            *text = text.lines().map(without_quotations).collect::<Vec<_>>().join("\n");
        }
    }
    run
}

/// Drops everything from the first quote to the last, or to the end if the line was cut short in a quotation.
fn without_quotations(line: &str) -> String {
    let Some((before, rest)) = line.split_once('"') else { return line.into() };
    // A cell is trimmed, so a space never follows the quote that opens it.
    let is_closed = |(inside, after): &(&str, &str)| !inside.ends_with('\\') && after.starts_with(' ');
    let after = rest.rsplit_once('"').filter(is_closed).map_or("", |(_, after)| after);
    format!("{before}\"…\"{after}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_cell_is_left_wherever_the_line_is_cut() {
        let line = format!("a\"b.csv, line 3: cost {:?} is negative", "-7.77 for 7\" 77");
        assert_eq!(without_quotations(&line), "a\"…\" is negative");
        for end in 0..line.len() {
            assert!(!without_quotations(&line[..end]).contains('7'), "{}", &line[..end]);
        }
        assert_eq!(without_quotations("line 3: title is missing"), "line 3: title is missing");
    }
}
