//! Tokens of providers that we do not know: a short prefix, then a long random tail.

use super::{
    Secret,
    value::{is_among, is_placeholder, is_random, is_uuid, is_word},
};

const MAX_PREFIX: usize = 16;
const MIN_TAIL: usize = 20;

/// Prefixes that say that the tail is a digest or a record's id, which is no secret.
const PUBLIC: &str = "sha sha1 sha256 sha384 sha512 md5 h1 hash commit rev id uuid session ses msg req resp call toolu run job \
    task thread file batch chatcmpl org team user prj proj dpl price prod plan acct evt sub pi pk pub";

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub fn find(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let length = bytes[at..].iter().take_while(|byte| is_token_byte(**byte)).count();
        if length > MIN_TAIL + 2 {
            // Underscores around it are italics.
            let word = text[at..at + length].trim_start_matches(['_', '-']);
            let start = at + length - word.len();
            let word = word.trim_end_matches(['_', '-']);
            if is_token(word, &text[..start]) && !names_a_picture(&text[start + word.len()..]) {
                let end = start + word.len();
                found.push(Secret::likely("token", start..end + base64_rest(&text[end..])));
            }
        }
        at += length + 1;
    }
    found
}

/// Uploaded pictures are named by their digest.
fn names_a_picture(after: &str) -> bool {
    [".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg"].iter().any(|ending| after.starts_with(ending))
}

/// A tail in base64 goes on past a `+` or `/`, and may be padded.
fn base64_rest(after: &str) -> usize {
    let rest = &after
        [..after.bytes().take(512).take_while(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte)).count()];
    if rest.contains(['+', '=']) || is_random(&rest.replace('/', "")) { rest.len() } else { 0 }
}

fn is_token(word: &str, before: &str) -> bool {
    let Some((first, _)) = word.split_once(['_', '-']) else { return false };
    let has_one_case = !first.contains(char::is_uppercase) || !first.contains(char::is_lowercase);
    let is_prefix = (2..=10).contains(&first.len()) && first.starts_with(char::is_alphabetic) && has_one_case;
    if !is_prefix || is_among(PUBLIC, first) || is_placeholder(word) || before.ends_with('+') {
        return false;
    }
    let is_in_address = before.ends_with(['/', '@', ':', '#']);
    let mut splits = word.match_indices(['_', '-']).map(|(at, _)| at + 1).take_while(|at| *at <= MAX_PREFIX);
    splits.any(|at| {
        let (prefix, tail) = word.split_at(at);
        // The name of a branch or a page: `claude/fix-login-<id>`.
        let is_title = is_in_address && prefix.ends_with('-') && prefix.split_terminator('-').all(is_word);
        !is_title && is_random_tail(tail, prefix.ends_with('-'), is_in_address)
    })
}

fn is_random_tail(tail: &str, follows_dash: bool, is_in_address: bool) -> bool {
    let packed = tail.replace(['_', '-'], "");
    if packed.len() < MIN_TAIL || tail.get(..36).is_some_and(is_uuid) {
        return false;
    }
    if packed.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let is_digest = is_in_address || follows_dash && matches!(tail.len(), 40 | 64);
        return packed.len() >= 32 && !is_digest && is_random(&packed);
    }
    // A tail may have separators of its own, by chance or by design, but it is no row of words and numbers.
    let random: usize = tail.split(['_', '-']).filter(|part| is_random(part)).map(str::len).sum();
    let has_digit = packed.contains(|c: char| c.is_ascii_digit());
    random * 3 >= packed.len() * 2 && (has_digit || packed.len() >= 30)
}
