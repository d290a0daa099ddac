//! Parses numbers as people write them: `1,234.50`, `1.234,50 €`, `(6)`.

use vitrine_domain::Amount;

use crate::conventions::DecimalMark;

const MARKS: [char; 2] = ['.', ','];
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const MINUS: [char; 5] = ['-', '−', '–', '(', ')'];

#[derive(Debug, Clone, Copy)]
pub struct Numeral<'a> {
    /// The text from the first digit to the last, with the separators between them.
    digits: &'a str,
    pub is_negative: bool,
    /// What stands before and after the number, such as a currency's symbol.
    pub units: [&'a str; 2],
}

impl<'a> Numeral<'a> {
    pub fn find(text: &'a str) -> Option<Self> {
        let mut start = text.find(|letter: char| letter.is_ascii_digit())?;
        let end = text.rfind(|letter: char| letter.is_ascii_digit())? + 1;
        // The point of `.99` is part of the number, and that of `Rs.99` is not.
        if text[..start].strip_suffix(MARKS).is_some_and(|before| !before.ends_with(char::is_alphabetic)) {
            start -= 1;
        }
        // `12,-` is a round price.
        let after = &text[end..];
        let after = after.strip_prefix(MARKS).map_or(after, |rest| rest.trim_start_matches(['-', '–']));
        let around = [&text[..start], after];
        let is_padding = |letter: char| letter.is_whitespace() || letter == '+' || MINUS.contains(&letter);
        Some(Self {
            digits: &text[start..end],
            is_negative: around.iter().any(|side| side.contains(MINUS)),
            units: around.map(|side| side.trim_matches(is_padding)),
        })
    }

    /// Whether its one separator may mark either decimals or thousands.
    pub fn is_ambiguous(self) -> bool {
        self.digits
            .split_once(MARKS)
            .is_some_and(|(before, after)| is_leading_group(before) && after.len() == 3 && is_digits(after))
    }

    /// Returns the decimal mark of an ambiguous number, in a currency that is written with so many decimals.
    pub fn mark_for(self, decimals: u32) -> DecimalMark {
        if self.digits.contains('.') == (decimals == 3) { DecimalMark::Point } else { DecimalMark::Comma }
    }

    /// Whether it may be a price of two decimals that a program has padded to three, as in `12.500`.
    pub fn may_be_padded(self) -> bool {
        self.is_ambiguous() && self.digits.ends_with('0') && self.units == ["", ""]
    }

    /// Returns the decimal mark, if this number alone shows which it is.
    pub fn mark(self) -> Option<DecimalMark> {
        if self.is_ambiguous() || !self.digits.contains(MARKS) {
            return None;
        }
        [DecimalMark::Point, DecimalMark::Comma].into_iter().find(|&mark| self.amount(mark).is_some())
    }

    /// Returns the absolute value, or `None` if the digits do not fit `mark`.
    pub fn amount(self, mark: DecimalMark) -> Option<Amount> {
        let (decimal, thousands) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = self.digits.split_once(decimal).unwrap_or((self.digits, "0"));
        if self.digits.contains(['e', 'E']) {
            return self.digits.replace(decimal, ".").parse::<f64>().ok()?.to_string().parse().ok();
        }
        if !is_digits(fraction) {
            return None;
        }
        if is_digits(whole) && mark == DecimalMark::Point {
            return self.digits.parse().ok();
        }
        // Where spaces group the digits, no point or comma does.
        let thousands = whole.chars().find(|letter| SPACERS.contains(letter)).unwrap_or(thousands);
        let groups: Vec<_> = whole.split(thousands).collect();
        let is_well_grouped = match groups[..] {
            // India groups by two, but for the last three digits.
            [first, ref middle @ .., last] => {
                is_leading_group(first)
                    && middle.iter().all(|group| matches!(group.len(), 2 | 3))
                    && last.len() == 3
            }
            _ => true,
        };
        let whole = format!("0{}", groups.concat());
        (is_well_grouped && is_digits(&whole)).then(|| format!("{whole}.{fraction}").parse().ok())?
    }
}

fn is_leading_group(group: &str) -> bool {
    group.len() <= 3 && is_digits(group) && !group.starts_with('0')
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
