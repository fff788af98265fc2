//! Personal contact details: e-mail addresses and phone numbers, but not what merely looks like them.

use std::sync::LazyLock;

use regex::Regex;

use super::value::{is_among, is_listed};
use crate::text::lexicon::{SECRETS, WordList};

/// Compiles an expression that is part of the program.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a built-in pattern is valid")
}

pub fn has_email(text: &str) -> bool {
    static ROLE_MAILBOXES: WordList = SECRETS.list("role_mailboxes");
    const FILE_ENDINGS: &str = "png jpg jpeg gif svg webp avif ico pdf js mjs ts css json service timer socket tgz";
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"([\p{Latin}0-9._%+-]{1,64})@((?:[\p{Latin}0-9-]+\.)+([A-Za-z]{2,24}))(:[\w~/])?"));
    text.contains('@')
        && ADDRESS.captures_iter(text).any(|found| {
            let before = &text[..found.get_match().start()];
            let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
            let is_login = found.get(4).is_some()
                || word.contains("://") && !word.contains(['?', '=']) && word.matches('/').count() == 2
                || before.ends_with("ssh ");
            !is_login
                && !is_listed(&ROLE_MAILBOXES, &found[1])
                && !is_among(FILE_ENDINGS, &found[3])
                && !found[2].ends_with(".gserviceaccount.com")
                && !is_reserved(&found[2])
        })
}

/// Whether a domain is one that is kept for examples, and so is nobody's.
fn is_reserved(domain: &str) -> bool {
    let domain = format!(".{}", domain.to_ascii_lowercase());
    let reserved = [".example.com", ".example.org", ".example.net", ".example", ".test", ".invalid"];
    reserved.iter().any(|end| domain.ends_with(end))
}

/// Whether the digits are several numbers of one series, or follow a word such as "tickets".
fn is_a_list(before: &str, number: &str) -> bool {
    static COUNTED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\b(?:tickets?|issues?|prs?|bugs?|ids?|builds?|tasks?|migrations?|adrs?)\b[ :*#,0-9-]*$")
    });
    let groups: Vec<_> = number.split([' ', '.', '-']).collect();
    let values: Vec<u64> =
        groups.iter().filter(|group| group.len() == groups[0].len()).flat_map(|group| group.parse()).collect();
    let is_series = groups.len() > 2
        && values.len() == groups.len()
        && groups[0].len() > 2
        && values.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 30);
    !number.starts_with(['+', '('])
        && (is_series || COUNTED.is_match(&before[before.floor_char_boundary(before.len().saturating_sub(80))..]))
}

pub fn has_phone_number(text: &str) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?:^|[^0-9A-Za-z_./:+#=-]|[A-Za-z][:=])(",
            // International, North American, and national with a leading zero.
            r"\+[1-9][0-9]{0,2}(?:[ .-]?\(?[0-9]{1,4}\)?){2,6}",
            r"|(?:1[ .-])?(?:\([2-9][0-9]{2}\) ?[0-9]{3}[ .-]|[2-9][0-9]{2}[ .-][0-9]{3}[.-])[0-9]{4}",
            r"|\(?0[1-9][0-9]{0,3}\)?(?:[ .-][0-9]{2,8}){1,4}",
            r")(?:$|[^0-9A-Za-z_:/-])",
            r"|(?i:\b(?:phone|mobile|cell|tel|whatsapp|call|text)\b)(?: (?:is|at|on|number|no|me|him|her|them|us|[A-Z][a-z]+)){0,3}[ :.*=]{1,5}(\(?[0-9][0-9 ().-]{5,18}[0-9])\b",
        ))
    });
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(?:0[0-7]{3}(?: 0[0-7]{3})+$|[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{2}[.-][0-9]{2}[.-][0-9]{4}|(?:[0-9]{1,3}\.){3}[0-9]{1,3}$)",
        )
    });
    let text = text.replace(['\u{a0}', '\u{202f}'], " ").replace(['‑', '–'], "-");
    NUMBER.captures_iter(&text).any(|found| {
        let (number, fewest) = found.get(1).map_or_else(|| (&found[2], 7), |number| (number.as_str(), 9));
        (fewest..=15).contains(&number.bytes().filter(u8::is_ascii_digit).count())
            && !DATE.is_match(number)
            && !found.get(1).is_some_and(|digits| is_a_list(&text[..digits.start()], number))
    })
}
