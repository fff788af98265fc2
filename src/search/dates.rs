//! Dates as terms of the index, so that "3 May 2026" in a query meets 2026-05-03 in a note.

use crate::text::dates::WrittenDate;

/// No word starts with it, so a note's dates can stand among its terms.
pub const MARK: &str = "\u{1}";

pub fn term(date: WrittenDate) -> String {
    format!("{MARK}{:04}{:02}{:02}", date.year.unwrap_or(0), date.month, date.day.unwrap_or(0))
}

/// 1 for the very day and half for a day of the month that was asked for. A day nearby counts for less, since things
/// are written down a little later.
pub fn closeness(asked: WrittenDate, term: &str) -> f64 {
    let number: i32 = term.trim_start_matches(MARK).parse().unwrap_or(0);
    let (year, month, day) = (number / 10_000, number / 100 % 100, number % 100);
    let months = (year - asked.year.map_or(year, i32::from)) * 12 + month - i32::from(asked.month);
    match asked.day.map(|own| (months * 30 + day - i32::from(own)).abs()) {
        Some(days @ ..=31) => 4.0 / f64::from(4 + days),
        None if months == 0 => 0.5,
        _ => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use crate::text::dates::find_all;

    #[test]
    fn a_date_reads_the_same_however_it_is_written() {
        let terms = |text| Vec::from_iter(find_all(text).into_iter().map(|date| super::term(date)[1..].to_owned()));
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
