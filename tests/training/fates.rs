//! Fits the judge of what became of a rule to the labelled fates, by replaying their commits through the gate.

use std::{collections::BTreeMap, path::Path};

use rayon::prelude::*;
use serde::Deserialize;

use crate::{
    Result,
    checks::gate::{
        self, Rewrite,
        losses::{
            self, Destination, Destinations, LossKind,
            fate::{Inquiry, Weights},
            pairing::Pairing,
        },
    },
    clone::GitClone,
    corpus::{self, Fate, Sentence},
    fit::{self, Example, FOLDS, Plan, fold_of},
    labels, share,
    text::{align::FileEdit, claims::Reader, note::Source},
};

const PLAN: Plan = Plan { rounds: 60, rate: 0.2, penalty: 0.0005, min_repositories: 1 };

/// A line of `fates.jsonl`.
#[derive(Deserialize)]
struct Line {
    repo: String,
    #[serde(flatten)]
    sentence: Sentence<Fate>,
    #[serde(skip)]
    source: labels::Source,
}

/// A labelled sentence, and the inquiry into it. There is none if it was taken for a fact, or has simply moved.
struct Case<'a> {
    line: &'a Line,
    inquiry: Option<Inquiry>,
}

impl Case<'_> {
    fn is_lost(&self) -> bool {
        matches!(self.line.sentence.label, Fate::Gone | Fate::Changed)
    }

    fn example(&self) -> Option<Example<&'static str, 2>> {
        let inquiry = self.inquiry.as_ref()?;
        let wanted = if self.is_lost() { [1.0, 0.0] } else { [0.0, 1.0] };
        Some(Example { repository: self.line.repo.clone(), features: inquiry.evidence.clone(), wanted, weight: 1.0 })
    }
}

pub fn run(clones: &Path) -> Result<()> {
    let read = labels::read::<Line>("fates.jsonl")?.into_iter();
    let mut lines = Vec::from_iter(read.map(|(line, source)| Line { source, ..line }));
    for repository in corpus::load()? {
        let (repo, source) = (&repository.name, repository.split().into());
        lines.extend(repository.fates.into_iter().map(|sentence| Line { repo: repo.clone(), sentence, source }));
    }
    let mut by_commit = BTreeMap::<_, Vec<_>>::new();
    for line in &lines {
        by_commit.entry((&line.repo, &line.sentence.commit)).or_default().push(line);
    }
    let replayed = by_commit.into_par_iter().map(|((repo, commit), lines)| replay(clones, repo, commit, &lines));
    let cases = replayed.collect::<Result<Vec<_>>>()?;
    let from = |source| Vec::from_iter(cases.iter().flatten().filter(|case| case.line.source == source));
    let own = from(labels::Source::Fitted);

    let examples = Vec::from_iter(own.iter().filter_map(|case| case.example()));
    let by_fold =
        Vec::from_iter((0..FOLDS).map(|fold| fitted(examples.iter().filter(|it| fold_of(&it.repository) != fold))));
    report("Cross-validated", &own, |case| &by_fold[fold_of(&case.line.repo) as usize]);
    let weights = fitted(examples.iter());
    report("Held out", &from(labels::Source::HeldOut), |_| &weights);
    report("Unseen", &from(labels::Source::Unseen), |_| &weights);
    let rows = String::from_iter(weights.iter().map(|(name, weight)| format!("{name} = {weight:.2}\n")));
    let text = format!("# How much each piece of evidence speaks for a loss. Written by `tests/training`.\n\n{rows}");
    crate::write("src/checks/gate/losses/fate.toml", text.as_bytes())
}

fn fitted<'a>(examples: impl Iterator<Item = &'a Example<&'static str, 2>>) -> Weights {
    let rounded =
        |(name, [lost, kept]): (&str, [f64; 2])| (name.to_owned(), ((lost - kept) * 100.0).round() as f32 / 100.0);
    fit::fit(examples, &PLAN).into_iter().map(rounded).collect()
}

fn replay<'a>(clones: &Path, repo: &str, commit: &str, lines: &[&'a Line]) -> Result<Vec<Case<'a>>> {
    let clone = GitClone::find(clones, repo, commit).map_err(|cause| format!("{repo}: {cause}"))?;
    let (old, new) = (clone.markdown(&format!("{commit}^"))?, clone.markdown(commit)?);
    let mut files = BTreeMap::new();
    for path in old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path)) {
        let read = |blob: Option<&String>| {
            blob.map_or(Ok(String::new()), |blob| clone.text(blob)).map(|text| Source::new(text.into()))
        };
        files.insert(path, (read(old.get(path))?, read(new.get(path))?));
    }
    let destination = |(name, (before, after)): (&&String, &'_ (Source, Source))| {
        (name.to_string(), before.text().to_owned(), after.text().to_owned())
    };
    let texts = Vec::from_iter(files.iter().map(destination));
    let destinations = Destinations::new(
        texts
            .iter()
            .map(|(name, before, after)| Destination { name: name.clone(), before, after, is_memory: true })
            .collect(),
    );
    let rewrites = files.iter().map(|(name, (before, after))| Rewrite {
        name: name.to_string(),
        before: Some(before),
        after: Some(after),
    });
    let verdicts = gate::check(&Vec::from_iter(rewrites));

    let (mut cases, mut reader) = (Vec::new(), Reader::default());
    for ((name, before, after), verdict) in texts.iter().zip(&verdicts) {
        let own = Vec::from_iter(lines.iter().filter(|line| line.sentence.file == *name));
        if own.is_empty() {
            continue;
        }
        let edit = FileEdit::of(before, after);
        let pairing = Pairing::new(name, &edit, &destinations);
        let (findings, _) = losses::place(&pairing, &verdict.findings);
        for line in own {
            let middle = line.sentence.start.midpoint(line.sentence.end);
            let inquiries = pairing
                .before()
                .block_at(middle)
                .map(|at| Inquiry::of_block(&mut reader, &pairing, at, &mut findings[at].clone()));
            cases.push(Case {
                line,
                inquiry: inquiries.into_iter().flatten().find(|it| it.rule.span.contains(&middle)),
            });
        }
    }
    Ok(cases)
}

/// A rule that only got a new value is not counted, since its author may or may not want to hear of that.
fn report<'a>(name: &str, cases: &[&Case], weights_for: impl Fn(&Case) -> &'a Weights) {
    let counted = cases.iter().filter(|case| !matches!(case.line.sentence.label, Fate::Updated));
    let (lost, harmless): (Vec<&Case>, Vec<_>) = counted.partition(|case| case.is_lost());
    let at_least = |cases: &[&Case], kind: LossKind| {
        cases
            .iter()
            .filter(|case| case.inquiry.as_ref().is_some_and(|it| it.verdict_by(weights_for(case)).0 <= kind))
            .count()
    };
    let [right, wrong] = [&lost, &harmless].map(|cases| at_least(cases, LossKind::Changed));
    println!(
        "{name}: \"lost\" is true for {}, and covers {}; losses shown {}; harmless edits shown {}",
        share(right, right + wrong),
        share(right, lost.len()),
        share(at_least(&lost, LossKind::Reworded), lost.len()),
        share(at_least(&harmless, LossKind::Reworded), harmless.len())
    );
}
