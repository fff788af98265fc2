//! Fits the classifier of rules to the labelled sentences.

use std::{hint::black_box, path::Path, time::Instant};

use serde::Deserialize;

use crate::{
    Result,
    corpus::{self, SentenceLabel as Label},
    fit::{self, Example, FOLDS, Plan, fold_of},
    labels::{self, Source},
    share,
    text::document::{
        Document, Force,
        force::{Setting, WEIGHT_UNIT, Weights, each_feature, tokens},
    },
};

const PLAN: Plan = Plan { rounds: 12, rate: 0.1, penalty: 0.005, min_repositories: 3 };
/// Each sentence is also learned with no setting, as a description or a one-line note has none. That counts for less.
const WEIGHT_WITHOUT_SETTING: f64 = 0.3;

struct Labelled<'a> {
    repository: &'a str,
    source: Source,
    text: &'a str,
    setting: Setting<'a>,
    /// It stands under a lead-in that makes it a rule, whatever the classifier says.
    is_demanded: bool,
    label: Label,
}

/// A line of `written.jsonl`: a sentence that was made up to teach a kind which the repositories have too few of.
/// These are learned from, and never scored.
#[derive(Deserialize)]
struct Written {
    text: String,
    label: Label,
}

pub fn run(clones: &Path) -> Result<()> {
    let files = labels::load(clones)?;
    let mut all = Vec::new();
    for file in &files {
        let document = Document::of(&file.text);
        for (span, label) in &file.sentences {
            let Some(at) = document.block_at(span.start) else { continue };
            let (setting, is_demanded) = (document.setting_of(at), document.is_demanded(at));
            let text = &file.text[span.clone()];
            all.push(Labelled {
                repository: &file.repository,
                source: file.source,
                text,
                setting,
                is_demanded,
                label: *label,
            });
        }
    }
    let from = |source| Vec::from_iter(all.iter().filter(|it| it.source == source));
    let own = from(Source::Fitted);
    let examples = Vec::from_iter(own.iter().flat_map(|sentence| examples_of(sentence)));
    let written = written_examples()?;
    let outside = |fold| examples.iter().filter(move |it| fold_of(&it.repository) != fold).chain(&written);
    let by_fold = Vec::from_iter((0..FOLDS).map(|fold| Weights::from_bytes(&fitted(outside(fold)))));
    report("Cross-validated", &own, |sentence| &by_fold[fold_of(sentence.repository) as usize]);
    let bytes = fitted(examples.iter().chain(&written));
    let weights = Weights::from_bytes(&bytes);
    report("Held out", &from(Source::HeldOut), |_| &weights);
    report("Unseen", &from(Source::Unseen), |_| &weights);

    let start = Instant::now();
    all.iter().for_each(|it| _ = black_box(weights.judge(it.text, &it.setting)));
    println!(
        "{} weights; {:?} for each of {} sentences",
        bytes.len() / 6,
        start.elapsed() / all.len() as u32,
        all.len()
    );
    crate::write("src/text/document/force/weights.bin", &bytes)
}

fn examples_of(sentence: &Labelled) -> [Example<u32, 3>; 2] {
    let bare = Setting { shape: sentence.setting.shape, ..Setting::default() };
    [(sentence.setting, 1.0), (bare, WEIGHT_WITHOUT_SETTING)].map(|(setting, weight)| Example {
        weight,
        ..example(sentence.repository, sentence.text, &setting, sentence.label)
    })
}

/// Each is half an item and half a paragraph. It counts as a repository of its own, so a word that three share gets a weight.
fn written_examples() -> Result<Vec<Example<u32, 3>>> {
    let in_both_shapes = |Written { text, label }| {
        ["item", "paragraph"].map(|shape| Example {
            weight: 0.5,
            ..example(&text, &text, &Setting { shape, ..Setting::default() }, label)
        })
    };
    Ok(corpus::read("../training/written.jsonl")?.into_iter().flat_map(in_both_shapes).collect())
}

fn example(repository: &str, text: &str, setting: &Setting, label: Label) -> Example<u32, 3> {
    let wanted = match label {
        Label::Rule => [1.0, 0.0, 0.0],
        Label::Step => [0.0, 1.0, 0.0],
        Label::Fact => [0.0, 0.0, 1.0],
        Label::Unsure => [0.5, 0.0, 0.5],
    };
    let mut features = Vec::new();
    each_feature(&Vec::from_iter(tokens(text)), setting, &mut |hash, value| features.push((hash, value)));
    Example { repository: repository.to_owned(), features, wanted, weight: 1.0 }
}

/// The weights as they are stored. Those that would hardly matter are left out.
fn fitted<'a>(examples: impl Iterator<Item = &'a Example<u32, 3>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (hash, [rule, step, fact]) in fit::fit(examples, &PLAN) {
        let weights = [rule, step].map(|weight| ((weight - fact) / f64::from(WEIGHT_UNIT)).round() as i8);
        if weights.iter().any(|weight| weight.unsigned_abs() >= 2) {
            bytes.extend(hash.to_le_bytes().into_iter().chain(weights.map(i8::cast_unsigned)));
        }
    }
    bytes
}

/// Steps, and sentences that the labeller was unsure of, are not counted.
fn report<'a>(name: &str, sentences: &[&Labelled], weights_for: impl Fn(&Labelled) -> &'a Weights) {
    let force =
        |it: &Labelled| if it.is_demanded { Force::Firm } else { weights_for(it).judge(it.text, &it.setting).force };
    let of_label = |label| Vec::from_iter(sentences.iter().filter(|it| it.label == label).map(|it| force(it)));
    let (rules, facts) = (of_label(Label::Rule), of_label(Label::Fact));
    let [found, mistaken] = [&rules, &facts].map(|forces| forces.iter().filter(|force| force.is_rule()).count());
    let not_dismissed = rules.iter().filter(|force| **force > Force::Fact).count();
    println!(
        "{name}: precision {}, recall {}, rules taken for rules or unsure {}",
        share(found, found + mistaken),
        share(found, rules.len()),
        share(not_dismissed, rules.len())
    );
}
