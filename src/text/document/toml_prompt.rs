//! A subagent or command in TOML: some settings, and one string of markdown that is its prompt.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use super::{
    Block, BlockKind, Document,
    markdown::{Lines, line_spans},
};

const PROMPT_KEYS: [&str; 2] = ["prompt", "developer_instructions"];

/// Each value's span includes its quotes.
#[derive(Deserialize)]
pub struct TomlPrompt {
    pub description: Option<Spanned<String>>,
    #[serde(alias = "developer_instructions")]
    prompt: Option<Spanned<String>>,
}

impl TomlPrompt {
    /// `None` if the text is not valid TOML.
    pub fn parse(text: &str) -> Option<Self> {
        toml::from_str(text).ok()
    }

    /// The prompt as it is written, without its quotes.
    fn body(&self, text: &str) -> Option<Range<usize>> {
        let span = self.prompt.as_ref()?.span();
        let quoted = text.get(span.clone())?;
        let quotes = if quoted.starts_with("\"\"\"") || quoted.starts_with("'''") { 3 } else { 1 };
        let inner = quoted.get(quotes..quoted.len().checked_sub(quotes)?)?;
        let end = span.end - quotes;
        Some(end - inner.trim_start_matches(['\r', '\n']).len()..end)
    }
}

/// Why a client could not read these bytes at this path, if that is a TOML file's.
pub fn fault(path: &str, bytes: &[u8]) -> Option<String> {
    let parsed = path.ends_with(".toml").then(|| toml::from_slice::<toml::Table>(bytes))?;
    Some(parsed.err()?.message().to_owned())
}

/// A quick test that spares markdown the TOML parser.
fn sets_a_prompt(text: &str) -> bool {
    let is_set = |key: &str| {
        memchr::memmem::find_iter(text.as_bytes(), key).any(|at| text[at + key.len()..].trim_start().starts_with('='))
    };
    PROMPT_KEYS.into_iter().any(is_set)
}

impl<'a> Document<'a> {
    /// If the text is such a file, makes blocks of its prompt's markdown, and one of each line around that. The facts
    /// stay whole lines, since they are what is merged.
    pub(super) fn read_toml_prompt(&mut self, of_markdown: fn(&'a str) -> Self) -> Option<()> {
        let text = self.text;
        let file = sets_a_prompt(text).then(|| TomlPrompt::parse(text))??;
        let (body, lines) = (file.body(text)?, Lines::new(text));
        let settings = |within: Range<usize>| {
            line_spans(text, within).filter(|span| !text[span.clone()].trim().is_empty()).map(|span| Block {
                kind: BlockKind::Other,
                level: None,
                text: text[span.clone()].trim_end(),
                line: lines.number(span.start),
                span,
                section: None,
                parent: None,
                lead: None,
            })
        };
        let prompt = of_markdown(&text[body.clone()]);
        self.blocks = settings(0..body.start).collect();
        let above = self.blocks.len();
        for block in prompt.blocks {
            let span = block.span.start + body.start..block.span.end + body.start;
            let [section, parent, lead] = [block.section, block.parent, block.lead].map(|at| Some(at? + above));
            self.blocks.push(Block { line: lines.number(span.start), span, section, parent, lead, ..block });
        }
        // Findings go to the last block of their line, so the closing quotes are none.
        let below = text[body.end..].find('\n').map_or(text.len(), |at| body.end + at + 1);
        self.blocks.extend(settings(below..text.len()));
        self.has_title = prompt.has_title;
        // Losing its description must not change the force of its sentences.
        self.kind = "described";
        Some(())
    }
}
