//! Precision and recall.

use std::fmt;

/// A build's answer at one labelled place.
pub struct Verdict {
    /// What scores are counted by, such as `is it a rule`.
    pub question: String,
    pub is_true: bool,
    pub is_reported: bool,
}

#[derive(Default)]
pub struct Score {
    true_and_reported: usize,
    reported: usize,
    true_places: usize,
}

impl Score {
    pub fn add(&mut self, verdict: &Verdict) {
        self.true_and_reported += usize::from(verdict.is_true && verdict.is_reported);
        self.reported += usize::from(verdict.is_reported);
        self.true_places += usize::from(verdict.is_true);
    }
}

/// Precision, then recall, as two columns.
impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let share = |whole: usize| match (100 * self.true_and_reported + whole / 2).checked_div(whole) {
            Some(percent) => format!("{}/{whole} {percent:>3}%", self.true_and_reported),
            None => "none".to_owned(),
        };
        write!(out, "{:>15}{:>15}", share(self.reported), share(self.true_places))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precision_is_over_what_is_reported_and_recall_over_what_is_true() {
        let words = |score: &Score| score.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        let mut score = Score::default();
        assert_eq!(words(&score), "none none");
        let answers = [(true, true), (true, true), (false, true), (true, false), (true, false), (false, false)];
        for (is_true, is_reported) in answers {
            score.add(&Verdict { question: String::new(), is_true, is_reported });
        }
        assert_eq!(words(&score), "2/3 67% 2/4 50%");
    }
}
