//! Moves what only informs, such as a tour of the architecture, to a file that is read when it is needed.
//!
//! A section can have two moves to one file: a ticked one of what is surely no rule, and a larger, doubtful one that
//! takes its place if the person wants.

use std::ops::Range;

use itertools::Itertools;

use super::{
    LoadedFile,
    passages::{self, Daring},
    pointer::{self, Subject},
    scoped::CitedPath,
    staying::Stay,
};
use crate::{
    ops::{
        inbox::{Move, MoveKind},
        restructure::placing::{
            Addition, Homes,
            cut::{Cut, Leaving, cut, tokens},
        },
    },
    sys::{display::count, error::Result},
    text::{
        document::{Document, force::is_firm},
        lexicon::{STRUCTURE, WordList},
    },
};

static HOW_TO_HEADINGS: WordList = STRUCTURE.list("how_to_headings");

/// Less than this is not worth a file, and the line that points to it.
const MIN_TOKENS: usize = 130;
/// A section of less than this shares a file with the others on its subject.
const MIN_OWN_FILE: usize = 400;
/// A doubtful move saves at least so much more than the sure one.
const MIN_GAIN: usize = 60;
const MIN_SKILL: usize = 250;
const MIN_STEPS: usize = 3;

/// Sections that go to one file.
type Bundle = Vec<Range<usize>>;

pub fn moves(file: LoadedFile, stays: &[Stay], cited: &[CitedPath], homes: &mut Homes) -> Result<Vec<Move>> {
    let LoadedFile { origin, document, .. } = file;
    let (mut moves, mut sections) = (Vec::new(), Vec::new());
    for section in document.main_sections() {
        match skill(file, &section, stays, cited, homes)? {
            Some(found) => moves.push(found),
            None => sections.push(section),
        }
    }
    for bundle in bundles(document, sections, stays) {
        let [sure, doubtful] = [Daring::Sure, Daring::Doubtful].map(|daring| {
            let each = bundle.iter().map(|section| passages::leaving(document, section, stays, daring));
            each.fold(Leaving::default(), |mut all, own| {
                all.blocks.extend(own.blocks);
                all.gists.extend(own.gists);
                all
            })
        });
        let (safe, most) = (sure.saving(document), doubtful.saving(document));
        let has_sure = safe >= MIN_TOKENS;
        let has_doubtful = most >= if has_sure { safe + MIN_GAIN } else { MIN_TOKENS };
        if !has_sure && !has_doubtful {
            continue;
        }
        let title = document.blocks[bundle[0].start].words();
        let shared_name = Subject::of(title).filter(|_| bundle.len() > 1).map(|subject| subject.name.to_owned());
        let name = shared_name.unwrap_or_else(|| pointer::short(title));
        let home = homes.reference(origin, &origin.qualified(&name), false)?;
        let way = Way { file, bundle: &bundle, cited, home: &home };
        if has_sure {
            moves.push(way.moving(&sure, "Reference matter; no rule goes with it".into(), homes)?);
        }
        if has_doubtful {
            let one = way.doubting(&doubtful, "Reference matter", homes)?;
            moves.push(if has_sure {
                Move { title: one.title.replacen("Move", "Move more of", 1), ..one }
            } else {
                one
            });
        }
    }
    Ok(moves)
}

/// Each small section joins the first one on its subject.
fn bundles(document: &Document, sections: Vec<Range<usize>>, stays: &[Stay]) -> Vec<Bundle> {
    let subject = |section: &Range<usize>| Subject::of(document.blocks[section.start].words()).map(|one| one.name);
    let size = |section: &Range<usize>| passages::leaving(document, section, stays, Daring::Doubtful).saving(document);
    let mut found: Vec<(Bundle, usize)> = Vec::new();
    for section in sections {
        let (own, tokens) = (subject(&section), size(&section));
        let takes_it =
            |(bundle, so_far): &&mut (Bundle, usize)| subject(&bundle[0]) == own && tokens.min(*so_far) < MIN_OWN_FILE;
        match own.and_then(|_| found.iter_mut().find(takes_it)) {
            _ if tokens == 0 => {}
            Some((bundle, so_far)) => {
                bundle.push(section);
                *so_far += tokens;
            }
            None => found.push((vec![section], tokens)),
        }
    }
    found.into_iter().map(|(bundle, _)| bundle).collect()
}

/// A long procedure goes whole, since its steps are for one task. One with a "never" or a "must" stays.
fn skill(
    file: LoadedFile,
    section: &Range<usize>,
    stays: &[Stay],
    cited: &[CitedPath],
    homes: &mut Homes,
) -> Result<Option<Move>> {
    let LoadedFile { origin, document, .. } = file;
    let (title, blocks) = (document.blocks[section.start].words(), &document.blocks[section.clone()]);
    let is_how_to = HOW_TO_HEADINGS.is_in(title)
        && blocks.iter().filter(|block| block.is_numbered()).count() >= MIN_STEPS
        && tokens(document, section.clone()) >= MIN_SKILL;
    let is_held = |at: usize| stays[at] > Stay::Rule || is_firm(document.blocks[at].text);
    if !is_how_to || section.clone().any(is_held) {
        return Ok(None);
    }
    let leaving: Leaving = section.clone().filter(|at| !document.blocks[*at].is_heading()).collect();
    let bundle = std::slice::from_ref(section);
    let (name, task) = (pointer::short(title), pointer::occasion(document, bundle, &leaving.blocks, cited).task);
    let Some(home) = homes.skill(origin, &name, &format!("{name}. Use before you {task}.")) else { return Ok(None) };
    Way { file, bundle, cited, home: &home }.doubting(&leaving, "A how-to, which becomes a skill", homes).map(Some)
}

/// From some sections to their file.
struct Way<'a> {
    file: LoadedFile<'a>,
    bundle: &'a [Range<usize>],
    cited: &'a [CitedPath],
    home: &'a Addition,
}

impl Way<'_> {
    /// The pointer stays under the first heading that loses something.
    fn moving(&self, leaving: &Leaving, reason: String, homes: &mut Homes) -> Result<Move> {
        let LoadedFile { origin, document, .. } = self.file;
        let loses = |section: &&Range<usize>| leaving.blocks.range((*section).clone()).next().is_some();
        let sections = self.bundle.iter().filter(loses).cloned().collect_vec();
        let occasion = pointer::occasion(document, &sections, &leaving.blocks, self.cited);
        let line = origin.pointer_to(&self.home.note, &occasion.task, occasion.topics.as_deref())?;
        let mut all = Cut { edits: Vec::new(), moved: String::new(), linking_lines: [].into() };
        for (number, section) in sections.iter().enumerate() {
            let blocks = leaving.blocks.range(section.clone()).copied().collect();
            let own = Leaving { blocks, gists: leaving.gists.clone() };
            let own = cut(document, origin, section.clone(), &own, (number == 0).then_some(line.as_str()));
            all.moved += &format!("{}\n\n", own.moved.trim_end());
            all.edits.extend(own.edits);
            all.linking_lines.extend(own.linking_lines);
        }
        all.edits.extend(homes.carry(origin, self.home, &all.moved)?);
        let title = sections.iter().map(|section| document.blocks[section.start].words()).join("”, “");
        Ok(all.into_move(origin, MoveKind::Reference, &title, &self.home.note, reason))
    }

    /// A move that starts unticked, with the sentences that may be rules.
    fn doubting(&self, leaving: &Leaving, what: &str, homes: &mut Homes) -> Result<Move> {
        let document = self.file.document;
        let doubts = passages::doubts(document, leaving);
        let mut reason = match doubts.len() {
            0 if leaving.gists.is_empty() => format!("{what}, but it may say how to work"),
            0 => what.to_owned(),
            1 => format!("{what}, but 1 sentence may be a rule"),
            several => format!("{what}, but {} may be rules", count(several, "sentence")),
        };
        if !leaving.gists.is_empty() {
            reason += "; its plain rules stay, without the text around them";
        }
        let one = self.moving(leaving, reason, homes)?;
        if doubts.is_empty() {
            return Ok(Move { skipped: true, ..one });
        }
        let keeping = self.moving(&passages::keeping_doubts(document, leaving), String::new(), homes)?;
        Ok(one.doubted(doubts, Some(keeping).filter(|keeping| keeping.saving > 0)))
    }
}
