//! Whether one text repeats another. A fact repeats another only in the same [`Setting`], and takes that along when it moves.

use std::collections::{HashMap, HashSet};

use super::{excerpt, privacy};
use crate::{
    sys::hash::Hash,
    text::document::{
        Document, Fact,
        keys::label_key,
        setting::{continues, is_link_definition, leads_of_each, may_limit},
    },
};

/// A longer lead-in is known by its end, so that the work stays linear.
const MAX_LEAD_BYTES: usize = 2_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Setting<'a> {
    /// The outermost first.
    pub headings: &'a [String],
    /// The facts that introduce it, the outermost first, each with its position in the document.
    pub leads: Vec<(usize, &'a str)>,
    pub table_head: Option<&'a str>,
    pub is_private: bool,
}

impl<'a> Setting<'a> {
    /// The setting of each fact of a document, in order.
    pub fn of_each(document: &'a Document) -> Vec<Self> {
        let (facts, marked) = (&document.facts, privacy::marked(document));
        let setting = |(at, (fact, leads)): (usize, (&'a Fact, Vec<usize>))| Self {
            headings: &fact.headings,
            leads: leads.into_iter().map(|lead| (lead, facts[lead].text)).collect(),
            table_head: fact.table_head,
            is_private: marked.contains(&at),
        };
        facts.iter().zip(leads_of_each(facts)).enumerate().map(setting).collect()
    }
}

/// What a text says, each fact in its setting. It answers whether text that is to be added there repeats it.
#[derive(Default)]
pub struct Said {
    /// The key of the text's title. Whatever is added stands under it too, so it tells no two facts apart.
    title: Option<String>,
    statements: HashSet<Hash>,
}

impl Said {
    pub fn of(text: &str) -> Self {
        let mut said = Self { title: Document::of(text).title().map(label_key), ..Self::default() };
        said.add(text);
        said
    }

    pub fn add(&mut self, text: &str) {
        let document = Document::of(text);
        let settings = Setting::of_each(&document);
        let statements = self.statements_of(&document, &settings);
        self.statements.extend(with_private_as_one(statements, &settings));
    }

    /// For each fact of another text, whether this one says it already, in the same setting.
    ///
    /// Steps are repeats only if their whole list is. A lead-in is one only if all that it introduces is.
    pub fn repeats(&self, document: &Document) -> Vec<bool> {
        let settings = Setting::of_each(document);
        let statements = with_private_as_one(self.statements_of(document, &settings), &settings);
        let mut repeats: Vec<_> = statements.iter().map(|statement| self.statements.contains(statement)).collect();
        let mut needed = HashSet::new();
        for at in (0..repeats.len()).rev() {
            repeats[at] &= !needed.contains(&statements[at]);
            if !repeats[at] {
                needed.extend(settings[at].leads.iter().map(|(lead, _)| statements[*lead]));
            }
        }
        repeats.iter().zip(&statements).map(|(is_repeat, own)| *is_repeat && !needed.contains(own)).collect()
    }

    /// The body of another text without its repeats, and without the headings and table heads that those leave
    /// empty. Its lines end in LF. It is empty if it says nothing new.
    pub fn without_repeats(&self, text: &str) -> String {
        let document = Document::of(text);
        let repeats = self.repeats(&document);
        let new: Vec<_> =
            document.facts.iter().zip(repeats).map(|(fact, is_repeat)| (!is_repeat).then_some(fact.text)).collect();
        if new.iter().all(Option::is_none) { String::new() } else { excerpt::body(&document, &new, |_| true) }
    }

    /// Whether the result has every fact of these texts in its setting, and in public only what one of them had so.
    pub fn are_kept(&self, texts: &[&str], result: &str) -> bool {
        let is_public = |texts: &[&str]| {
            let mut all = HashMap::<_, bool>::new();
            for text in texts {
                let document = Document::of(text);
                let settings = Setting::of_each(&document);
                for (statement, setting) in self.statements_of(&document, &settings).into_iter().zip(&settings) {
                    *all.entry(statement).or_default() |= !setting.is_private;
                }
            }
            all
        };
        let now = is_public(&[result]);
        is_public(texts).iter().all(|(statement, was)| now.get(statement).is_some_and(|is| *was || !is))
    }

    /// The same for two settings that say the same, apart from whether they are private.
    pub fn key_of(&self, setting: &Setting) -> String {
        let mut headings = setting.headings.iter().filter(|it| may_limit(it)).map(|it| label_key(it)).peekable();
        while headings.next_if(|first| Some(first) == self.title.as_ref()).is_some() {}
        let columns = setting.table_head.and_then(|head| head.lines().next());
        let columns = columns.map(|head| label_key(head).replace(' ', ""));
        let end_of =
            |lead: &str| label_key(&lead[lead.ceil_char_boundary(lead.len().saturating_sub(MAX_LEAD_BYTES))..]);
        let leads = setting.leads.iter().map(|(_, lead)| end_of(lead));
        Vec::from_iter(headings.chain(leads).chain(columns)).join("\n")
    }

    /// A key for each fact. Facts that stand or fall together share one.
    fn statements_of(&self, document: &Document, settings: &[Setting]) -> Vec<Hash> {
        let own = |(fact, setting): (&Fact, &Setting)| {
            let setting = if is_link_definition(fact) { String::new() } else { self.key_of(setting) };
            let words = if fact.is_lead_in() { Hash::of(label_key(fact.text)) } else { fact.key() };
            format!("{setting}\n{words}\0")
        };
        let mut statements = Vec::with_capacity(settings.len());
        for run in document.facts.chunk_by(continues) {
            let together = Hash::of(run.iter().zip(&settings[statements.len()..]).map(own).collect::<String>());
            statements.resize(statements.len() + run.len(), together);
        }
        statements
    }
}

/// A mark may reach over many facts, and must not go while one of them stays.
fn with_private_as_one(mut statements: Vec<Hash>, settings: &[Setting]) -> Vec<Hash> {
    let private: Vec<_> = (0..settings.len()).filter(|at| settings[*at].is_private).collect();
    let together = Hash::of(private.iter().map(|at| statements[*at].to_string()).collect::<String>());
    for at in private {
        statements[at] = together;
    }
    statements
}
