//! Puts numbered stand-ins in the place of secrets, and the secrets back in the place of their stand-ins. It also keeps
//! secrets out of names and descriptions, which are copied to places that a note's body never reaches.

use std::{collections::BTreeMap, hash::Hash, ops::Range};

use foldhash::HashMap;

use super::{STAND_IN, Secret, join_overlapping, known::KnownSecrets, scan};
use crate::{
    sys::error::{Code, Error, Result},
    text::note::{Edit, links::edited},
};

/// What a description says in the place of a secret.
const OMITTED: &str = "(secret)";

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

/// Whether a text had a secret, which was masked.
pub fn has_stand_in(text: &str) -> bool {
    stand_ins(text).next().is_some() || text.contains(OMITTED)
}

fn stand_in(number: u64) -> String {
    format!("{STAND_IN}_{number}_END")
}

/// The place and number of each stand-in in a text.
fn stand_ins(text: &str) -> impl Iterator<Item = (Range<usize>, u64)> {
    memchr::memmem::find_iter(text.as_bytes(), STAND_IN).filter_map(|start| {
        let rest = text[start + STAND_IN.len()..].strip_prefix('_')?;
        let digits = rest.bytes().take(15).take_while(u8::is_ascii_digit).count();
        let after = rest[digits..].strip_prefix("_END")?;
        Some((start..text.len() - after.len(), rest[..digits].parse().ok()?))
    })
}

impl Masker {
    /// A masker that knows the secrets of this text.
    pub fn knowing(text: &str) -> Self {
        let mut masker = Self::default();
        masker.learn(text);
        masker
    }

    /// Remembers the secrets of a text, and returns them.
    pub fn learn(&mut self, text: &str) -> Vec<Secret> {
        let found = scan(text);
        self.learn_at(text, found.iter().map(|secret| secret.span.clone()));
        found
    }

    /// As [`Self::learn`], given where a scan of this very text found them.
    pub fn learn_at(&mut self, text: &str, spans: impl IntoIterator<Item = Range<usize>>) {
        self.highest = stand_ins(text).map(|(_, number)| number).fold(self.highest, u64::max);
        for span in spans {
            self.known.add(text, span);
        }
    }

    /// What it has learnt, as an input of the cache.
    pub fn known(&self) -> impl Hash {
        &self.known
    }

    /// Remembers the secrets that another has learnt.
    pub fn learn_from(&mut self, other: Self) {
        self.known.extend(other.known);
    }

    /// The secrets that the text gives away by itself, and those that were learnt from others.
    pub fn find(&self, text: &str) -> Vec<Secret> {
        self.with_known(text, scan(text))
    }

    /// Whether a text holds a secret that was learnt from another. It does not scan the text.
    pub fn recognises(&self, text: &str) -> bool {
        !self.known.find(text).is_empty()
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
        replace_all(text, &self.with_known(text, own), |secret| {
            let number = *self.numbers.entry(secret.to_owned()).or_insert_with(|| {
                self.highest += 1;
                self.highest
            });
            stand_in(number) + &"\n".repeat(line_breaks_after(secret))
        })
    }

    /// Text for a description or a pointer. Clip it afterwards: half a secret has no shape to be found by.
    pub fn describe(&self, text: &str) -> String {
        replace_all(text, &self.find(text), |_| OMITTED.into())
    }

    /// A path that can be shown.
    pub fn describe_name(&self, path: &str) -> String {
        replace_all(path, &self.find_in_name(path), |_| OMITTED.into())
    }

    /// Text to make a name from, with a space in the place of each secret.
    pub fn strip(&self, text: &str) -> String {
        replace_all(text, &self.find_in_name(text), |_| " ".into())
    }

    /// Remembers the secrets in a name or a path.
    pub fn learn_name(&mut self, path: &str) {
        let stem = path.strip_suffix(".md").unwrap_or(path);
        self.learn(stem);
        self.learn(&stem.replace('/', "\n"));
    }

    /// The secrets in a name or a path. To the scanner a whole file name is harmless, so each part is read alone.
    pub fn find_in_name(&self, path: &str) -> Vec<Secret> {
        let stem = path.strip_suffix(".md").unwrap_or(path);
        let mut found = self.find(stem);
        found.extend(self.find(&stem.replace('/', "\n")));
        join_overlapping(found)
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

    /// Masks with a masker that has learnt from other texts. It must not have masked any, since its numbers are taken over.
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
        let mut edits = Vec::new();
        for (span, number) in stand_ins(rewritten) {
            if let Some(secret) = self.secrets.get(&number) {
                edits.push(Edit::new(span, secret));
            } else if !self.own_stand_ins.contains(&number) {
                let message = format!("{} stands for a secret that is not this note's", stand_in(number));
                let hint = "Leave that line out, or ask the user to edit the note.";
                return Err(Error::new(Code::Invalid, message, hint));
            }
        }
        Ok(edited(rewritten, edits))
    }
}

/// The text with what `with` gives in the place of each secret.
fn replace_all(text: &str, secrets: &[Secret], mut with: impl FnMut(&str) -> String) -> String {
    edited(text, secrets.iter().map(|Secret { span, .. }| Edit::new(span.clone(), with(&text[span.clone()]))).collect())
}
