//! Dates as people write them, so that "3 May 2026" in a query meets 2026-05-03 in a note.

use std::ops::Range;

/// No word starts with it, so a note's dates can stand among its terms.
pub const MARK: &str = "\u{1}";
/// English, German, French, Spanish, Italian, Portuguese and Dutch.
const MONTHS: [&str; 12] = [
    "january jan januar janvier enero gennaio janeiro januari",
    "february feb februar février febrero febbraio fevereiro februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dicembre dezembro",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Date {
    year: Option<i32>,
    month: i32,
    day: Option<i32>,
}

fn month(word: &str) -> Option<i32> {
    let lower = (3..=10).contains(&word.len()).then(|| word.to_lowercase())?;
    MONTHS
        .iter()
        .zip(1..)
        .find(|(names, _)| names.contains(&lower) && names.split(' ').any(|name| name == lower))
        .map(|(_, month)| month)
}

/// Runs of digits, and runs of letters.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::<(Range<usize>, bool)>::new();
    for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        match spans.last_mut() {
            Some((span, is_number)) if span.end == at && *is_number == c.is_ascii_digit() => span.end += c.len_utf8(),
            _ => spans.push((at..at + c.len_utf8(), c.is_ascii_digit())),
        }
    }
    let is_filler = |span: &Range<usize>| {
        matches!(&text[span.clone()], "st" | "nd" | "rd" | "th" | "er" | "of" | "de" | "年" | "月")
    };
    spans.into_iter().map(|(span, _)| span).filter(|span| !is_filler(span)).collect()
}

pub fn find(text: &str) -> Vec<Date> {
    let spans = tokens(text);
    let word = |at: usize| spans.get(at).map_or("", |span| &text[span.clone()]);
    let number = |at, digits: Range<usize>, values: Range<i32>| {
        word(at).parse().ok().filter(|value| digits.contains(&word(at).len()) && values.contains(value))
    };
    let (year, day) = (|at| number(at, 4..5, 1900..2200), |at| number(at, 1..3, 1..32));
    let follows = |at: usize, marks: &[&str]| {
        spans.get(at + 1).is_some_and(|next| marks.contains(&&text[spans[at].end..next.start]))
    };
    let date_at = |at: usize| {
        let before = at.wrapping_sub(1);
        if let Some(month) = number(at, 1..3, 1..13) {
            return match () {
                () if at > 0 && follows(before, &["-", "/", "年"]) && year(before).is_some() => Some(Date {
                    year: year(before),
                    month,
                    day: day(at + 1).filter(|_| follows(at, &["-", "/", "月"])),
                }),
                () if at > 0 && follows(before, &["."]) && follows(at, &["."]) => {
                    Some(Date { year: Some(year(at + 1)?), month, day: Some(day(before)?) })
                }
                () => None,
            };
        }
        let is_placed = day(before).or(day(at + 1)).or(year(at + 1)).is_some()
            || ["in", "im", "en", "em", "nel"].iter().any(|own| own.eq_ignore_ascii_case(word(before)))
            || word(at).len() > 3 && word(at).starts_with(char::is_uppercase);
        let month = is_placed.then(|| month(word(at))).flatten()?;
        Some(match day(at + 1).filter(|_| day(before).is_none() || year(at + 2).is_some()) {
            Some(day) => Date { year: year(at + 2), month, day: Some(day) },
            None => Date { year: year(at + 1), month, day: day(before) },
        })
    };
    (0..spans.len()).filter_map(date_at).collect()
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
