//! Puts numbered stand-ins in the place of secrets, and the secrets back in the place of their stand-ins.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{STAND_IN, Secret, join_overlapping, known::KnownSecrets, scan};
use crate::sys::error::{Code, Error, Result};

/// Masks texts that belong together. A secret that one of them gives away is masked in the others too, by one number.
#[derive(Debug, Clone, Default)]
pub struct Masker {
    known: KnownSecrets,
    numbers: HashMap<String, u64>,
    /// The highest number that was given out, or that a text already had.
    highest: u64,
}

/// One text with its secrets masked, when nothing has to be put back.
pub fn mask(text: &str) -> String {
    Masker::default().mask(text)
}

fn stand_in(number: u64) -> String {
    format!("{STAND_IN}_{number}_END")
}

/// The place and number of each stand-in in a text.
fn stand_ins(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, u64)> {
    memchr::memmem::find_iter(text.as_bytes(), STAND_IN).filter_map(|start| {
        let rest = text[start + STAND_IN.len()..].strip_prefix('_')?;
        let digits = rest.bytes().take(15).take_while(u8::is_ascii_digit).count();
        let after = rest[digits..].strip_prefix("_END")?;
        Some((start..text.len() - after.len(), rest[..digits].parse().ok()?))
    })
}

impl Masker {
    /// One that knows the secrets of this text.
    pub fn knowing(text: &str) -> Self {
        let mut masker = Self::default();
        masker.learn(text);
        masker
    }

    /// Remembers the secrets of a text, and returns them.
    pub fn learn(&mut self, text: &str) -> Vec<Secret> {
        self.highest = stand_ins(text).map(|(_, number)| number).fold(self.highest, u64::max);
        let found = scan(text);
        for secret in &found {
            self.known.add(text, secret.span.clone());
        }
        found
    }

    /// The secrets that the text gives away by itself, and those that were learnt from others.
    pub fn find(&self, text: &str) -> Vec<Secret> {
        self.with_known(text, scan(text))
    }

    fn with_known(&self, text: &str, mut found: Vec<Secret>) -> Vec<Secret> {
        found.extend(self.known.find(text).into_iter().map(|span| Secret::likely("repeated secret", span)));
        join_overlapping(found)
    }

    pub fn mask(&mut self, text: &str) -> String {
        self.replace(text, |_| 0)
    }

    /// As [`Self::mask`], with every line where it was, although a secret took several.
    pub fn mask_keeping_lines(&mut self, text: &str) -> String {
        self.replace(text, |secret| secret.matches('\n').count())
    }

    fn replace(&mut self, text: &str, line_breaks_after: fn(&str) -> usize) -> String {
        let own = self.learn(text);
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for Secret { span, .. } in self.with_known(text, own) {
            let secret = &text[span.clone()];
            let number = *self.numbers.entry(secret.to_owned()).or_insert_with(|| {
                self.highest += 1;
                self.highest
            });
            masked.extend([&text[copied..span.start], &stand_in(number), &"\n".repeat(line_breaks_after(secret))]);
            copied = span.end;
        }
        masked + &text[copied..]
    }
}

/// A text that someone else will rewrite, with the means to put its secrets back afterwards.
#[derive(Debug)]
pub struct Masked {
    pub text: String,
    secrets: BTreeMap<u64, String>,
    /// The stand-ins that the original had as text of its own.
    own_stand_ins: Vec<u64>,
}

impl Masked {
    pub fn new(original: &str) -> Self {
        Self::by(Masker::default(), original)
    }

    /// Masked by one that has learnt from other texts, and masked none.
    pub fn by(mut masker: Masker, original: &str) -> Self {
        let text = masker.mask(original);
        let secrets = masker.numbers.into_iter().map(|(secret, number)| (number, secret)).collect();
        Self { text, secrets, own_stand_ins: stand_ins(original).map(|(_, number)| number).collect() }
    }

    pub fn count(&self) -> usize {
        self.secrets.len()
    }

    /// Whether a rewrite still stands for every secret.
    pub fn is_whole_in(&self, rewritten: &str) -> bool {
        let present: foldhash::HashSet<_> = stand_ins(rewritten).map(|(_, number)| number).collect();
        self.secrets.keys().all(|number| present.contains(number))
    }

    /// A rewrite with its secrets back. A stand-in that is not this text's would replace something unknown for good.
    pub fn unmask(&self, rewritten: &str) -> Result<String> {
        let mut restored = String::with_capacity(rewritten.len());
        let mut copied = 0;
        for (span, number) in stand_ins(rewritten) {
            if let Some(secret) = self.secrets.get(&number) {
                restored.extend([&rewritten[copied..span.start], secret]);
                copied = span.end;
            } else if !self.own_stand_ins.contains(&number) {
                let message = format!("{} stands for a secret that is not this note's", stand_in(number));
                return Err(Error::new(
                    Code::Invalid,
                    message,
                    "Leave that line out, or ask the user to edit the note.",
                ));
            }
        }
        Ok(restored + &rewritten[copied..])
    }
}
