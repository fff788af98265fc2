//! Draws sentences of a repository's memory for a model to label.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use crate::{
    Result,
    clone::GitClone,
    sys::{
        display::{clip, one_line},
        hash::Hash,
    },
    text::document::Document,
};

/// Neighbours are drawn together, since one look at their setting serves them all.
const RUN: usize = 4;

static MEMORY: LazyLock<Regex> = LazyLock::new(|| {
    let files = r"(^|/)(CLAUDE|AGENTS|GEMINI|MEMORY|SKILL|copilot-instructions)\.md$";
    let folders =
        r"(^|/)(memory|memories|memory-bank|agent-memory|\.claude/rules|\.cursor/rules|\.github/instructions)/";
    Regex::new(&format!("{files}|{folders}")).expect("the pattern is a valid literal")
});

/// Prints about `wanted` sentences with what stands above them, each after its byte offsets. Every run draws the same.
pub fn print(name: &str, clone: &GitClone, wanted: usize) -> Result<()> {
    let mut files = Vec::from_iter(clone.markdown("HEAD")?.into_iter().filter(|(path, _)| MEMORY.is_match(path)));
    // Skills are often copied from elsewhere by the hundred, so they only fill the room that is left.
    files.sort_by_key(|(path, blob)| (path.contains("skills/"), path.contains('/'), Hash::of(blob)));
    let texts = files.iter().take(25).map(|(_, blob)| clone.text(blob)).collect::<Result<Vec<_>>>()?;
    let documents = Vec::from_iter(texts.iter().map(|text| Document::of(text)));
    let mut runs = Vec::new();
    for (file, document) in documents.iter().enumerate() {
        let prose = Vec::from_iter((0..document.blocks.len()).filter(|at| document.blocks[*at].is_prose()));
        runs.extend(prose.chunks(RUN).map(|run| (file, run.to_vec())));
    }
    let first_text = |(file, run): &(usize, Vec<usize>)| Hash::of(documents[*file].blocks[run[0]].text);
    runs.sort_by_key(|run| (files[run.0].0.contains("skills/"), first_text(run)));
    runs.dedup_by_key(|run| first_text(run));
    let mut count = 0;
    runs.retain(|(file, run)| {
        let has_room = count < wanted;
        count += run.iter().map(|at| documents[*file].sentences_of(*at).len()).sum::<usize>();
        has_room
    });
    runs.sort();

    for runs in runs.chunk_by(|a, b| a.0 == b.0) {
        let (document, mut shown) = (&documents[runs[0].0], HashSet::new());
        println!("FILE {name} {}", files[runs[0].0].0);
        for &at in runs.iter().flat_map(|(_, run)| run) {
            for above in Vec::from_iter(document.above(at)).into_iter().rev().filter(|above| shown.insert(*above)) {
                println!("ABOVE {}", clip(&one_line(document.blocks[above].text), 120));
            }
            shown.insert(at);
            let block = &document.blocks[at];
            let mut bullet = block.text.strip_suffix(block.words()).unwrap_or_default();
            for sentence in document.sentences_of(at) {
                let text = one_line(sentence.text);
                println!("{} {} {bullet}{}", sentence.span.start, sentence.span.end, clip(&text, 320));
                bullet = "… ";
            }
        }
    }
    Ok(())
}
