//! Generates the same notes on every run.

use std::{fs, path::PathBuf};

use crate::home::Home;

const NOTE_BYTES: usize = 2_048;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn word(&mut self) -> String {
        const SYLLABLES: [&str; 16] =
            ["ka", "re", "mo", "ti", "lu", "sen", "dor", "pa", "vi", "gal", "ne", "bro", "shu", "fe", "zan", "op"];
        let mut rank = 50_000_f64.powf(self.below(10_000) as f64 / 10_000.0) as usize;
        let mut word = String::new();
        while rank > 0 {
            word += SYLLABLES[rank % 16];
            rank /= 16;
        }
        word
    }

    fn words(&mut self, count: usize) -> String {
        (0..count).map(|_| self.word()).collect::<Vec<_>>().join(" ")
    }
}

pub fn path(number: usize) -> String {
    format!("projects/p{:03}/note-{number}.md", number / 100)
}

fn markdown_below(folder: &str) -> Vec<String> {
    let (mut files, mut dirs) = (Vec::new(), vec![PathBuf::from(folder)]);
    while let Some(dir) = dirs.pop() {
        for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() { dirs.push(path) } else { files.push(path) }
        }
    }
    files.sort();
    files
        .iter()
        .filter(|file| file.extension().is_some_and(|ending| ending == "md"))
        .flat_map(fs::read_to_string)
        .collect()
}

/// Fills the trunk, and returns the words of a query that has results.
pub fn generate(home: &Home, notes: usize, source: Option<&String>) -> Vec<String> {
    let (mut random, real) = (Random(1), source.map(|folder| markdown_below(folder)).unwrap_or_default());
    for number in 0..notes {
        let mut text = format!(
            "---\nname: note-{number}\ndescription: {}\n---\nSee [[note-{}]].\n\n",
            random.words(8),
            random.below(notes)
        );
        while text.len() < NOTE_BYTES {
            text += &match real.len() {
                0 => format!("## {}\n\n{}.\n\n- {}\n\n", random.words(3), random.words(50), random.words(12)),
                count => real[random.below(count)].clone() + "\n",
            };
        }
        home.write(path(number), &text[..text.floor_char_boundary(NOTE_BYTES)]);
    }
    let words = if real.is_empty() { ["dorti", "lumore", "senre"] } else { ["commit", "branch", "rebase"] };
    words.map(String::from).into()
}
