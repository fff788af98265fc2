//! When two texts count as the same. A fact's key is stored in ledgers, choices and bundles, so [`normalise`] must not change.

use unicode_normalization::UnicodeNormalization;

use super::{
    BlockKind,
    markdown::{is_fence, strip_bullet},
};
use crate::sys::display::one_line;

/// The same for two sentences that differ only in case, spacing, wrapping, emphasis or bullet.
pub fn sentence_key(words: &str) -> String {
    normalise(&one_line(&words.replace("**", "")), BlockKind::Paragraph)
}

/// The same for two headings or lead-ins that differ only in case, emphasis or the closing colon.
pub fn label_key(words: &str) -> String {
    sentence_key(
        strip_bullet(words).trim_end().trim_end_matches(['*', '_', ' ', ':', '：']).trim_start_matches(['*', '_']),
    )
}

/// A fact's text with case, spacing, bullets and the final full stop evened out. Code and addresses stay as typed.
pub fn normalise(text: &str, kind: BlockKind) -> String {
    if kind == BlockKind::Code {
        return text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    }
    let composed;
    let text = if text.is_ascii() || unicode_normalization::is_nfc(text) {
        text
    } else {
        composed = text.nfc().collect::<String>();
        &composed
    };
    let mut normal = String::with_capacity(text.len());
    let (mut fence_indent, mut in_span) = (None, false);
    for (number, line) in text.lines().enumerate() {
        let bare = if number == 0 || kind == BlockKind::Item { strip_bullet(line) } else { line.trim_start() };
        let is_fence = is_fence(bare);
        if is_fence {
            fence_indent = fence_indent.xor(Some(line.len() - bare.len()));
        } else if let Some(indent) = fence_indent {
            let blank = line.len() - line.trim_start_matches([' ', '\t']).len();
            normal.extend(["\n", line[blank.min(indent)..].trim_end()]);
            continue;
        }
        push_space(&mut normal);
        for (at, piece) in bare.trim_end().split('`').enumerate() {
            if at > 0 {
                // A run of backticks opens or closes a span as one.
                in_span ^= !normal.ends_with('`') && !is_fence;
                normal.push('`');
            }
            if in_span { normal.push_str(piece) } else { push_prose(&mut normal, piece) }
        }
    }
    if kind == BlockKind::Row {
        normal = normal.split('|').map(str::trim).collect::<Vec<_>>().join("|").trim_matches('|').to_owned();
    }
    let end = normal.trim_end();
    let end = if fence_indent.is_some() { end } else { end.strip_suffix(['.', '。']).unwrap_or(end) };
    normal.truncate(end.len());
    normal
}

fn push_space(normal: &mut String) {
    if !normal.is_empty() && !normal.ends_with(' ') {
        normal.push(' ');
    }
}

fn push_prose(normal: &mut String, prose: &str) {
    for (at, word) in prose.split(char::is_whitespace).enumerate() {
        if at > 0 {
            push_space(normal);
        }
        // Case tells apart `-v` and `-V`, and two paths or addresses.
        if word.starts_with(['-', '/', '$']) || word.contains("://") || is_bit_unit(word) {
            normal.push_str(word);
        } else if word.is_ascii() {
            normal.extend(word.chars().map(|c| c.to_ascii_lowercase()));
        } else {
            normal.extend(word.chars().flat_map(char::to_lowercase));
        }
    }
}

/// `Mb` is an eighth of `MB`.
fn is_bit_unit(word: &str) -> bool {
    matches!(
        word.trim_matches(|c: char| !c.is_ascii_alphabetic()).as_bytes(),
        [b'K' | b'M' | b'G' | b'T', b'b'] | [b'K' | b'M' | b'G' | b'T', b'b', b'/', b's']
    )
}
