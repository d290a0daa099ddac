//! The conventions in which writers of numbers and dates differ.

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
    /// Year, month, day
    Ymd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum DecimalMark {
    /// 1,234.50
    #[value(alias = ".")]
    Point,
    /// 1.234,50
    #[value(alias = ",")]
    Comma,
}

/// What the values seen so far show of a convention.
#[derive(Debug, Clone, Copy)]
pub enum Evidence<T> {
    Absent,
    For(T),
    Conflicting,
}

impl<T: Copy + PartialEq> Evidence<T> {
    pub fn with(self, seen: T) -> Self {
        match self {
            Self::Absent => Self::For(seen),
            Self::For(earlier) if earlier == seen => self,
            _ => Self::Conflicting,
        }
    }

    pub fn verdict(self) -> Option<T> {
        if let Self::For(verdict) = self { Some(verdict) } else { None }
    }
}
