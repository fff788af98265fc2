//! Secrets in a table, which only their column's header gives away.

use std::ops::Range;

const HEADERS: [&str; 7] = ["password", "passwd", "passphrase", "secret", "token", "api key", "credential"];

/// The cells under a header that names a secret.
pub fn suspect_cells(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut columns, mut at) = (Vec::new(), None::<Vec<bool>>, 0);
    // Only lines with a bar matter, so the text is read up to the last of them.
    let end = memchr::memrchr(b'|', text.as_bytes())
        .map_or(0, |bar| text[bar..].find('\n').map_or(text.len(), |end| bar + end));
    for line in text[..end].split_inclusive('\n') {
        let cells = || line.split('|');
        match &columns {
            _ if !line.contains('|') => columns = None,
            None => {
                columns = Some(
                    cells()
                        .map(|cell| {
                            HEADERS.iter().any(|name| cell.trim().to_lowercase().trim_end_matches('s').ends_with(name))
                        })
                        .collect(),
                )
            }
            Some(columns) => {
                let mut start = at;
                for (cell, is_suspect) in cells().zip(columns) {
                    let value = cell.trim().trim_matches('`');
                    let from = start + cell.find(value).unwrap_or(0);
                    found.extend(
                        (*is_suspect && value.len() >= 4 && !value.contains(' ')).then_some(from..from + value.len()),
                    );
                    start += cell.len() + 1;
                }
            }
        }
        at += line.len();
    }
    found
}
