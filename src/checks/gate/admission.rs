//! Admission: whether a proposal may rewrite or delete a file at all. What cannot be read for sure is refused.

use crate::text::{
    document::{
        Frontmatter,
        frontmatter::{is_block_scalar, is_false, split_key},
    },
    note::Source,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Admission {
    Admitted,
    /// This file is left alone, and the rest goes on.
    Refused(String),
    /// The whole proposal stops.
    Pinned,
}

/// Damage this early suggests that the whole file was decoded wrongly.
const HEAD: usize = 64;

pub fn admit(source: &Source) -> Admission {
    if is_pinned(source.text()) {
        return Admission::Pinned;
    }
    readable(source.bytes()).map_or_else(Admission::Refused, |()| Admission::Admitted)
}

/// Looks both through the parser and line by line, so that a pin holds in a block that is otherwise unreadable.
fn is_pinned(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}');
    if !text.starts_with("---") {
        return false;
    }
    let block = text.split(['\n', '\r']).skip(1).take_while(|line| !matches!(line.trim_end(), "---" | "..."));
    let is_pin = |line: &str| {
        let value =
            |colon: usize| line[colon..].split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        split_key(line).is_some_and(|(key, colon)| key.eq_ignore_ascii_case("pinned") && !is_false(value(colon)))
    };
    let frontmatter = Frontmatter::parse(text);
    let is_set = |entry: &crate::text::document::frontmatter::HeaderField| !matches!(&entry.values[..], [only] if is_false(only.text.split(" #").next().unwrap_or_default().trim()));
    block.into_iter().any(is_pin) || frontmatter.all("pinned").any(is_set)
}

/// Why these bytes cannot be read for sure.
pub fn readable(bytes: &[u8]) -> Result<(), String> {
    let line_at = |offset: usize| memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1;
    let text = std::str::from_utf8(bytes).map_err(|cause| {
        format!("it is not valid UTF-8 (line {}); save it as UTF-8 first", line_at(cause.valid_up_to()))
    })?;
    if let Some(at) = text.find('\0') {
        return Err(format!("it holds a NUL byte (line {})", line_at(at)));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match text.chars().take(HEAD).find(|c| matches!(c, '\u{fffd}' | '\u{feff}')) {
        Some('\u{fffd}') => return Err("it opens with U+FFFD, the mark of a wrong decoding".into()),
        Some(_) => return Err("it has a second byte order mark".into()),
        None => {}
    }
    let mut lines = text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line));
    let opening = lines.next().unwrap_or_default();
    if !opening.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{200b}').starts_with("---") {
        return Ok(());
    }
    if opening.trim_end_matches([' ', '\t']) != "---" {
        return Err("its opening frontmatter fence is malformed".into());
    }
    let is_closing = |line: &str| matches!(line.trim_end_matches([' ', '\t']), "---" | "...");
    if !lines.clone().any(is_closing) {
        return Err("its frontmatter is never closed".into());
    }
    let mut block = YamlNesting::default();
    for (line, number) in lines.take_while(|line| !is_closing(line)).zip(2..) {
        block.read(line).map_err(|why| format!("its frontmatter cannot be read for sure: line {number} {why}"))?;
    }
    Ok(())
}

#[derive(Default)]
struct YamlNesting {
    /// The indent of each open level of keys.
    levels: Vec<usize>,
    /// Within a block scalar: the indent of its key.
    scalar: Option<usize>,
}

impl YamlNesting {
    fn read(&mut self, line: &str) -> Result<(), &'static str> {
        if line.contains('\r') {
            return Err("has a bare carriage return");
        }
        let content = line.trim_start_matches(' ');
        let mut indent = line.len() - content.len();
        if content.trim().is_empty() || self.scalar.is_some_and(|key| indent > key) {
            return Ok(());
        }
        self.scalar = None;
        match content.as_bytes() {
            [b'\t', ..] => return Err("is indented with a tab"),
            [b'#', ..] => return Ok(()),
            _ if self.levels.first().is_some_and(|top| indent < *top) => return Err("is outdented"),
            [b'-'] | [b'-', b' ', ..] if self.levels.is_empty() => return Err("is a list item under no key"),
            [b'-'] | [b'-', b' ', ..] => {
                let item = content[1..].trim_start();
                self.scalar = is_block_scalar(item).then_some(indent);
                indent += content.len() - item.len();
                self.levels.retain(|level| *level < indent);
                self.levels.push(indent);
                self.scalar = self
                    .scalar
                    .or(split_key(item).filter(|(_, colon)| is_block_scalar(item[*colon..].trim())).map(|_| indent));
                return Ok(());
            }
            [
                b'{' | b'}' | b'[' | b']' | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' | b'?' | b',' | b':'
                | b'<' | b'-',
                ..,
            ] => {
                return Err("opens with a YAML indicator");
            }
            _ => {}
        }
        let is_spaced = |(_, colon): &(&str, usize)| content[*colon..].chars().next().is_none_or(char::is_whitespace);
        let (key, colon) = split_key(content).filter(is_spaced).ok_or("is no key, comment or list item")?;
        if !key.is_ascii() || key.contains('\\') {
            return Err("has a key that is not plain ASCII");
        }
        if self.levels.last().is_some_and(|last| indent < *last) && !self.levels.contains(&indent) {
            return Err("is outdented");
        }
        self.levels.retain(|level| *level < indent);
        self.levels.push(indent);
        self.scalar = is_block_scalar(content[colon..].trim()).then_some(indent);
        Ok(())
    }
}
