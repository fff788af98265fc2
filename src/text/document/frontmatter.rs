//! Frontmatter, read line by line so that invalid YAML still yields what it plainly says, each part with its span.

use std::ops::Range;

/// Nesting past this is read as text.
const MAX_DEPTH: usize = 16;

#[derive(Debug, Clone, Default)]
pub struct Frontmatter {
    /// The text between the fences.
    pub inner: Range<usize>,
    /// Where the body starts: 0 without frontmatter.
    pub end: usize,
    pub entries: Vec<HeaderField>,
    /// Text in the block that belongs to no key: prose between two rules, or the strings of a JSON object.
    pub loose: String,
}

#[derive(Debug, Clone, Default)]
pub struct HeaderField {
    pub key: String,
    /// The entry's lines, children included.
    pub span: Range<usize>,
    /// One value for a scalar, several for a list.
    pub values: Vec<Scalar>,
    pub children: Vec<HeaderField>,
}

#[derive(Debug, Clone)]
pub struct Scalar {
    pub text: String,
    /// As written, with its quotes.
    pub span: Range<usize>,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    /// Where `text` starts.
    at: usize,
    indent: usize,
    text: &'a str,
}

impl Line<'_> {
    fn end(&self) -> usize {
        self.at + self.text.len()
    }

    fn is_blank(&self) -> bool {
        self.text.is_empty() || self.text.starts_with('#')
    }

    fn is_item(&self) -> bool {
        self.text == "-" || self.text.starts_with("- ")
    }

    fn after(&self, skip: usize) -> Self {
        let text = self.text[skip..].trim_start();
        Self { at: self.end() - text.len(), indent: self.indent, text }
    }
}

impl Frontmatter {
    pub fn parse(text: &str) -> Self {
        let mut rows = text.split_inclusive('\n');
        let Some(opening) = rows.next().filter(|row| row.trim_start_matches('\u{feff}').trim_end() == "---") else {
            return Self::default();
        };
        let (mut lines, mut at) = (Vec::new(), opening.len());
        for row in rows {
            if matches!(row.trim_end(), "---" | "...") {
                let mut block = Self { inner: opening.len()..at, end: at + row.len(), ..Self::default() };
                match serde_json::from_str(&text[block.inner.clone()]) {
                    Ok(object @ serde_json::Value::Object(_)) => collect_strings(&object, &mut block.loose),
                    _ => block.entries = entries(&lines, 0, &mut block.loose),
                }
                return block;
            }
            let indent = row.len() - row.trim_start_matches([' ', '\t']).len();
            lines.push(Line { at: at + indent, indent, text: row[indent..].trim_end() });
            at += row.len();
        }
        Self::default()
    }

    /// The entry at the top level or, as Claude Code nests some keys, under `metadata`.
    pub fn get(&self, key: &str) -> Option<&HeaderField> {
        self.all(key).next()
    }

    pub fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a HeaderField> {
        let metadata = self.entries.iter().filter(|entry| entry.key.eq_ignore_ascii_case("metadata"));
        let nested = metadata.flat_map(|entry| &entry.children);
        self.entries.iter().chain(nested).filter(move |entry| entry.key.eq_ignore_ascii_case(key))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.values.first().map(|value| value.text.as_str()).filter(|text| !text.is_empty())
    }

    pub fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.get(key).into_iter().flat_map(|entry| &entry.values).map(|value| value.text.as_str())
    }

    /// Whether the key is there with any value that is not clearly false.
    pub fn is_set(&self, key: &str) -> bool {
        self.all(key).any(|entry| !matches!(&entry.values[..], [only] if is_false(&only.text)))
    }
}

pub fn is_false(value: &str) -> bool {
    ["false", "no", "off", "0"].iter().any(|word| word.eq_ignore_ascii_case(value))
}

/// The line of the block, from 1, and the complaint of a strict YAML reader.
pub fn yaml_error(block: &str) -> Option<(usize, String)> {
    // Nearly every block is plain keys and words, which the strict reader need not be started for.
    let is_plain = |line: &str| {
        line.split_once(": ").is_some_and(|(key, value)| {
            !key.is_empty()
                && key.bytes().all(|byte| byte.is_ascii_lowercase())
                && value.starts_with(char::is_alphanumeric)
                && !value.contains([':', '\t', '\r'])
                && block.matches(&line[..=key.len()]).count() == 1
        })
    };
    if block.len() > 1 << 16 || block.lines().all(is_plain) {
        return None;
    }
    let cause = serde_saphyr::from_str::<serde_json::Value>(block).err()?;
    let line = cause.location().map_or(1, |location| location.line() as usize);
    let words = cause.without_snippet().to_string();
    let complaint = words.split(" at line ").next()?.split(", set ").next()?;
    Some((line, complaint.to_owned()))
}

/// Writes text as a YAML scalar, quoted only if it has to be.
pub fn quote(text: &str) -> String {
    let plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with([':', ' '])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(char::is_control)
        && !["true", "false", "yes", "no", "on", "off", "null"].contains(&text.to_lowercase().as_str());
    if plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

/// Splits `key: value` into the key and the offset just past the colon.
pub fn split_key(line: &str) -> Option<(&str, usize)> {
    let ends_key = |at: usize| line[at + 1..].chars().next().is_none_or(char::is_whitespace);
    if let Some(mark @ ('"' | '\'')) = line.chars().next() {
        let close = 1 + line[1..].find(mark)?;
        let colon = line.len() - line[close + 1..].trim_start().len();
        return line[colon..].starts_with(':').then(|| (&line[1..close], colon + 1));
    }
    let colon = line.match_indices(':').map(|(at, _)| at).find(|at| ends_key(*at)).or_else(|| {
        // `type:user`, without the space, is what its writer meant as a key.
        let at = line.find(':')?;
        (line[..at].chars().all(|c| c.is_ascii_alphabetic() || c == '_') && !line[at..].starts_with("://"))
            .then_some(at)
    })?;
    (colon > 0).then(|| (line[..colon].trim_end(), colon + 1))
}

fn entries(mut lines: &[Line], depth: usize, loose: &mut String) -> Vec<HeaderField> {
    let mut found = Vec::new();
    while let [line, rest @ ..] = lines {
        lines = rest;
        if line.is_blank() {
            continue;
        }
        let key = if line.is_item() { None } else { split_key(line.text) };
        let Some((key, colon)) = key else {
            loose.push_str(line.text);
            loose.push('\n');
            continue;
        };
        let value = line.after(colon);
        let belongs = |next: &&Line| {
            next.is_blank() || next.indent > line.indent || (next.indent == line.indent && next.is_item())
        };
        let mut below = &rest[..rest.iter().take_while(belongs).count()];
        while let [kept @ .., last] = below
            && last.is_blank()
            && last.indent <= line.indent
        {
            below = kept;
        }
        lines = &rest[below.len()..];
        let span = line.at..below.last().unwrap_or(line).end();
        let mut entry = HeaderField { key: key.to_owned(), span, ..HeaderField::default() };
        fill(&mut entry, value, below, depth, loose);
        found.push(entry);
    }
    found
}

fn fill(entry: &mut HeaderField, value: Line, below: &[Line], depth: usize, loose: &mut String) {
    let span = value.at..entry.span.end;
    let joined = |lines: &[Line], separator| lines.iter().map(|line| line.text).collect::<Vec<_>>().join(separator);
    let first = below.iter().find(|line| !line.is_blank());
    if is_block_scalar(value.text) {
        let text = joined(below, if value.text.starts_with('|') { "\n" } else { " " });
        entry.values.push(Scalar { text: text.trim().to_owned(), span });
    } else if value.is_blank() && first.is_some_and(Line::is_item) {
        entry.values = below.iter().filter(|line| line.is_item()).map(|line| scalar(line.after(1))).collect();
    } else if value.is_blank() && depth < MAX_DEPTH && first.is_some_and(|line| split_key(line.text).is_some()) {
        entry.children = entries(below, depth + 1, loose);
    } else if is_flow_map(value.text, below) && depth < MAX_DEPTH {
        entry.children = entries(&flow_items(value, below), depth + 1, loose);
    } else if is_flow_list(value.text, below) {
        entry.values = flow_items(value, below).into_iter().map(scalar).collect();
    } else if first.is_some() {
        let text = format!("{} {}", value.text, joined(below, " "));
        entry.values.push(Scalar { text: unquote(text.trim()), span });
    } else if !value.text.is_empty() {
        entry.values.push(scalar(value));
    }
}

pub fn is_block_scalar(value: &str) -> bool {
    let header = value.split(" #").next().unwrap_or(value).trim_end();
    header.strip_prefix(['|', '>']).is_some_and(|rest| rest.chars().all(|c| matches!(c, '+' | '-' | '1'..='9')))
}

/// `{a: b}` is a map, while the pattern `{src,lib}/**` is text.
fn is_flow_map(value: &str, below: &[Line]) -> bool {
    value.starts_with('{') && (value.contains(':') || value == "{}" || !below.is_empty())
}

/// `[a, b]` is a list, while `[[note]]` and `[draft] A title` are text.
fn is_flow_list(value: &str, below: &[Line]) -> bool {
    let last = below.last().map_or(value, |line| line.text);
    let is_wikilink = value.starts_with("[[") && !value.starts_with("[[[") && value.matches("[[").count() == 1;
    value.starts_with('[') && !is_wikilink && last.split(" #").next().is_some_and(|end| end.trim_end().ends_with(']'))
}

/// The comma-separated items between the outer brackets.
fn flow_items<'a>(value: Line<'a>, below: &[Line<'a>]) -> Vec<Line<'a>> {
    let (mut items, mut depth) = (Vec::new(), 0_usize);
    for line in std::iter::once(&value.after(1)).chain(below) {
        let (mut start, mut open_quote) = (0, None);
        for (at, c) in line.text.char_indices().chain([(line.text.len(), '\n')]) {
            match (c, open_quote) {
                (_, Some(mark)) if c != '\n' => open_quote = (c != mark).then_some(mark),
                ('"' | '\'', _) if line.text[start..at].trim_end().chars().last().is_none_or(|c| c == ':') => {
                    open_quote = Some(c);
                }
                ('[' | '{', _) => depth += 1,
                (']' | '}', _) if depth > 0 => depth -= 1,
                (',' | ']' | '}' | '\n', _) if depth == 0 => {
                    let item = Line { text: line.text[..at].trim_end(), indent: 0, ..*line };
                    if item.text.len() > start {
                        items.push(item.after(start));
                    }
                    if matches!(c, ']' | '}') {
                        return items;
                    }
                    start = at + 1;
                }
                _ => {}
            }
        }
    }
    items
}

fn scalar(line: Line) -> Scalar {
    Scalar { text: unquote(line.text), span: line.at..line.end() }
}

fn unquote(raw: &str) -> String {
    let Some(mark) = raw.chars().next().filter(|c| matches!(c, '"' | '\'')) else {
        // "fixed in #12" is kept whole: agents write it without meaning a comment.
        return raw.split(" # ").next().unwrap_or(raw).trim_end().to_owned();
    };
    let inner = raw[1..].strip_suffix(mark);
    match inner {
        Some(inner) if !inner.contains(['\\', mark]) => inner.to_owned(),
        _ => serde_saphyr::from_str(raw).unwrap_or_else(|_| inner.unwrap_or(raw).to_owned()),
    }
}

fn collect_strings(value: &serde_json::Value, into: &mut String) {
    match value {
        serde_json::Value::String(text) => into.extend([text, "\n"]),
        serde_json::Value::Array(items) => {
            for item in items {
                collect_strings(item, into);
            }
        }
        serde_json::Value::Object(fields) => {
            for field in fields.values() {
                collect_strings(field, into);
            }
        }
        _ => {}
    }
}
