//! Dates as terms of the index, so that "3 May 2026" in a query meets 2026-05-03 in a note.

use crate::text::dates::{self, WrittenDate};

/// No word starts with it, so a note's dates can stand among its terms.
pub const MARK: &str = "\u{1}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Date {
    year: Option<i32>,
    month: i32,
    day: Option<i32>,
}

pub fn find(text: &str) -> Vec<Date> {
    dates::find_all(text).into_iter().map(Date::from).collect()
}

impl From<WrittenDate> for Date {
    fn from(date: WrittenDate) -> Self {
        Self { year: date.year.map(i32::from), month: date.month.into(), day: date.day.map(i32::from) }
    }
}

impl Date {
    pub fn is_whole(&self) -> bool {
        self.year.is_some() && self.day.is_some()
    }

    pub fn term(self) -> String {
        format!("{MARK}{:04}{:02}{:02}", self.year.unwrap_or(0), self.month, self.day.unwrap_or(0))
    }

    /// 1 for the very day and half for a day of the month that was asked for. A day nearby counts for less, since
    /// things are written down a little later.
    pub fn closeness(self, term: &str) -> f64 {
        let number: i32 = term.trim_start_matches(MARK).parse().unwrap_or(0);
        let (year, month, day) = (number / 10_000, number / 100 % 100, number % 100);
        let months = (year - self.year.unwrap_or(year)) * 12 + month - self.month;
        match self.day.map(|own| (months * 30 + day - own).abs()) {
            Some(days @ ..=31) => 4.0 / f64::from(4 + days),
            None if months == 0 => 0.5,
            _ => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_date_reads_the_same_however_it_is_written() {
        let terms = |text| super::find(text).into_iter().map(|date| date.term()[1..].to_owned()).collect::<Vec<_>>();
        for text in [
            "2026-05-03T10:00",
            "on 3 May, 2026",
            "May 3rd 2026",
            "the 3rd of May 2026",
            "3. Mai 2026",
            "03.05.2026",
            "2026年5月3日",
        ] {
            assert_eq!(terms(text), ["20260503"], "{text}");
        }
        assert_eq!(terms("in June, or March 2025"), ["00000600", "20250300"]);
        assert_eq!(terms("March standup"), terms("Standup im März"));
        assert!(terms("it may fail 3 times on 1.2.3").is_empty());
    }
}
