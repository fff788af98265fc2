//! Dates as people write them: the month names, and the one grammar that reads them.
//!
//! A date is year first (`2026-05-03`), all digits with the year last (`03.05.2026`), or has a month's name
//! (`3 May 2026`, `May 3rd`). [`at_start`] reads strictly, for comparing facts, where a false date hides a changed
//! number. [`find_all`] reads loosely, for search, where a missed date hides a note. [`date_in`] reads only the ISO
//! form, for fields and markers that stand for a point in time.

use std::sync::LazyLock;

use foldhash::HashMap;
use jiff::{Timestamp, civil, tz::TimeZone};
use regex::Regex;

use super::lexicon::{DATES, WordList};

/// A date with its time of day, as programs write it and people do not.
pub static MACHINE_TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9:.]{5,}| [0-9:.]{8,}| [0-9:]{5} UTC)").expect("the pattern is valid")
});

static MONTHS: WordList = DATES.list("months");
static ORDINAL_ENDINGS: WordList = DATES.list("ordinal_endings");
static FILLERS: WordList = DATES.list("fillers");
static PREPOSITIONS: WordList = DATES.list("prepositions");

/// Each name of a month, with the month's number and whether the name is English.
static MONTHS_BY_NAME: LazyLock<HashMap<&str, (i8, bool)>> = LazyLock::new(|| {
    let mut by_name = HashMap::default();
    for (language, months) in MONTHS.languages() {
        for (names, month) in months.split('|').zip(1..) {
            for name in names.split_whitespace() {
                by_name.entry(name).or_insert((month, false)).1 |= language == "en";
            }
        }
    }
    by_name
});

/// The parts that were written. They are not checked against the calendar, since a mistyped day is still a date.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WrittenDate {
    pub year: Option<i16>,
    pub month: i8,
    pub day: Option<i8>,
    /// Day and month could be the other way round, as in 01/02/2026.
    pub is_ambiguous: bool,
}

impl WrittenDate {
    fn new(year: Option<i16>, month: i8, day: Option<i8>) -> Self {
        Self { year, month, day, is_ambiguous: false }
    }
}

/// The date that a text starts with, in English or in digits, and the text after it.
pub fn at_start(text: &str) -> Option<(WrittenDate, &str)> {
    Grammar::Strict.date(text)
}

/// Every date in a text, in any of the languages, and every month that is named alone.
pub fn find_all(text: &str) -> Vec<WrittenDate> {
    let mut found = Vec::new();
    let mut previous_word = "";
    let mut rest = Grammar::Loose.skip_gap(text);
    while !rest.is_empty() {
        let (word, mut after) = split_word(rest);
        if let Some((date, after_date)) = Grammar::Loose.date(rest) {
            found.push(date);
            after = after_date;
        } else if is_placed_like_a_month(previous_word, word)
            && let Some((month, _)) = month_named(word)
        {
            found.push(WrittenDate::new(None, month, None));
        }
        previous_word = word;
        rest = Grammar::Loose.skip_gap(after);
    }
    found
}

/// The first date like 2026-03-12 in a text, at noon.
pub fn date_in(text: &str) -> Option<Timestamp> {
    let date = text
        .match_indices('-')
        .find_map(|(at, _)| text.get(at.checked_sub(4)?..at + 6)?.parse::<civil::Date>().ok())?;
    TimeZone::UTC.to_timestamp(date.at(12, 0, 0, 0)).ok()
}

/// Tells "in march" and "March" from the verb, and leaves out "May" at the start of a sentence.
fn is_placed_like_a_month(previous_word: &str, word: &str) -> bool {
    previous_word.len() <= 3 && PREPOSITIONS.contains(&previous_word.to_ascii_lowercase())
        || word.len() > 3 && word.starts_with(char::is_uppercase)
}

/// Each method reads from the start of a text, and returns what it read with the text that is left.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Grammar {
    Strict,
    Loose,
}

impl Grammar {
    fn date(self, text: &str) -> Option<(WrittenDate, &str)> {
        if let Some((year, rest)) = self.year(text) {
            self.after_year(year, rest)
        } else if let Some((number, rest)) = self.day(text) {
            self.named_month_after_day(number, rest).or_else(|| self.digits_with_year_last(number, rest))
        } else {
            let (month, rest) = self.month_name(text)?;
            self.after_month_name(month, rest)
        }
    }

    /// `2026-05-03`, `2026-05` or `2026年5月3日`.
    fn after_year(self, year: i16, text: &str) -> Option<(WrittenDate, &str)> {
        // Loosely, the year could be the end of a version or of another date, so dots do not count.
        let skip_separator = |text, unit: char| match self {
            Self::Strict => str::strip_prefix(text, ['-', '/', '.', unit]),
            Self::Loose => str::strip_prefix(text, ['-', '/', unit]),
        };
        let (month, rest) = self.day(skip_separator(text, '年')?).filter(|(month, _)| *month <= 12)?;
        if let Some((day, rest)) = skip_separator(rest, '月').and_then(|rest| self.day(rest)) {
            let rest = rest.strip_prefix(['T', '日']).unwrap_or(rest);
            return Some((WrittenDate::new(Some(year), month, Some(day)), rest));
        }
        let is_iso_month = text.starts_with('-') && text.len() - rest.len() == "-05".len();
        (is_iso_month || self == Self::Loose).then_some((WrittenDate::new(Some(year), month, None), rest))
    }

    /// `3 May` or `3rd of May, 2026`.
    fn named_month_after_day(self, day: i8, text: &str) -> Option<(WrittenDate, &str)> {
        let (month, rest) = self.month_name(self.skip_gap(text))?;
        // In "step 1: May 3, 2026", the first number is no day.
        if self == Self::Loose
            && let Some((date, rest)) = self.after_month_name(month, rest)
            && date.day.is_some()
            && date.year.is_some()
        {
            return Some((date, rest));
        }
        Some(self.with_optional_year(month, day, rest))
    }

    /// `03.05.2026`. Strictly also `25/12/2026` and `12/25/2026`, since the caller can keep an unclear order apart.
    fn digits_with_year_last(self, first: i8, text: &str) -> Option<(WrittenDate, &str)> {
        let separators: &[char] = if self == Self::Strict { &['.', '/'] } else { &['.'] };
        let (second, rest) = self.day(text.strip_prefix(separators)?)?;
        let (year, rest) = self.year(rest.strip_prefix(separators)?)?;
        if self == Self::Loose && second > 12 {
            return None;
        }
        let (day, month) = if first <= 12 && second > 12 { (second, first) } else { (first, second) };
        Some((WrittenDate { year: Some(year), month, day: Some(day), is_ambiguous: day <= 12 }, rest))
    }

    /// `May 2026`, `May 3` or `May 3rd, 2026`.
    fn after_month_name(self, month: i8, text: &str) -> Option<(WrittenDate, &str)> {
        if let Some((year, rest)) = self.year(self.skip_gap(text)) {
            return Some((WrittenDate::new(Some(year), month, None), rest));
        }
        let (day, rest) = self.day(match self {
            Self::Strict => text.strip_prefix(' ')?,
            Self::Loose => self.skip_gap(text),
        })?;
        Some(self.with_optional_year(month, day, rest))
    }

    fn with_optional_year(self, month: i8, day: i8, text: &str) -> (WrittenDate, &str) {
        let (year, rest) = self.year(self.skip_gap(text)).unzip();
        (WrittenDate::new(year, month, Some(day)), rest.unwrap_or(text))
    }

    fn year(self, text: &str) -> Option<(i16, &str)> {
        let (digits, rest) = split_digits(text);
        let years = if self == Self::Strict { 1900..2100 } else { 1900..2200 };
        let year = digits.parse().ok()?;
        (digits.len() == 4 && years.contains(&year)).then_some((year, rest))
    }

    /// A number from 1 to 31, which may also turn out to be a month.
    fn day(self, text: &str) -> Option<(i8, &str)> {
        let (digits, rest) = split_digits(text);
        let day = digits.parse().ok().filter(|day| digits.len() <= 2 && (1..=31).contains(day))?;
        // In the loose reading, the ending is skipped as part of the gap.
        let ending = rest.get(..2).filter(|ending| self == Self::Strict && ORDINAL_ENDINGS.contains(ending));
        Some((day, &rest[ending.map_or(0, str::len)..]))
    }

    fn month_name(self, text: &str) -> Option<(i8, &str)> {
        if self == Self::Loose {
            let (word, rest) = split_word(text);
            return Some((month_named(word)?.0, rest));
        }
        let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
        let month = month_in_english(word)?;
        // The full stop in "Jan. 5" ends no sentence.
        let after_stop = rest
            .strip_prefix('.')
            .filter(|after| word.len() <= 4 && after.trim_start().starts_with(|c: char| c.is_ascii_digit()));
        Some((month, after_stop.unwrap_or(rest)))
    }

    /// Skips what may stand between two parts of a date.
    fn skip_gap(self, text: &str) -> &str {
        if self == Self::Strict {
            let rest = text.strip_prefix([',', '-', '/']).unwrap_or(text).trim_start();
            return rest.strip_prefix("of ").unwrap_or(rest);
        }
        let mut rest = text;
        loop {
            rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
            let (word, after) = split_word(rest);
            if !ORDINAL_ENDINGS.contains(word) && !FILLERS.contains(word) {
                return rest;
            }
            rest = after;
        }
    }
}

/// The full name or its abbreviation. In lower case, "may" is taken for the verb.
fn month_in_english(word: &str) -> Option<i8> {
    month_named(word).filter(|(_, is_english)| *is_english && word != "may").map(|(month, _)| month)
}

fn month_named(word: &str) -> Option<(i8, bool)> {
    (3..=10).contains(&word.len()).then(|| MONTHS_BY_NAME.get(word.to_lowercase().as_str()).copied())?
}

pub fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Splits off a run of digits, or a run of letters.
fn split_word(text: &str) -> (&str, &str) {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return split_digits(text);
    }
    text.split_at(text.find(|c: char| !c.is_alphanumeric() || c.is_ascii_digit()).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const THIRD_OF_MAY: WrittenDate = WrittenDate { year: Some(2026), month: 5, day: Some(3), is_ambiguous: false };

    #[test]
    fn both_readings_agree_on_english_and_iso_dates() {
        for text in ["2026-05-03", "2026/5/3", "2026年5月3日", "3 May, 2026", "3rd of May 2026", "May 3rd 2026"] {
            assert_eq!(at_start(text), Some((THIRD_OF_MAY, "")), "{text}");
            assert_eq!(find_all(text), [THIRD_OF_MAY], "{text}");
        }
    }

    #[test]
    fn only_the_loose_reading_takes_other_languages_and_the_verb() {
        for text in ["3 de mayo de 2026", "3. Mai 2026", "3 may 2026"] {
            assert_eq!(at_start(text), None, "{text}");
            assert_eq!(find_all(text), [THIRD_OF_MAY], "{text}");
        }
        assert_eq!(find_all("step 1: May 3, 2026"), [THIRD_OF_MAY]);
    }

    #[test]
    fn an_unclear_order_of_day_and_month_is_marked() {
        let read = |text| at_start(text).map(|(date, _)| (date.month, date.day, date.is_ambiguous));
        assert_eq!(read("01/02/2026"), Some((2, Some(1), true)));
        assert_eq!(read("25/12/2026"), Some((12, Some(25), false)));
        assert_eq!(read("12/25/2026"), Some((12, Some(25), false)));
    }

    #[test]
    fn a_point_in_time_must_be_on_the_calendar() {
        assert_eq!(date_in("2026-02-30, then 2026-03-12"), "2026-03-12T12:00:00Z".parse().ok());
    }
}
