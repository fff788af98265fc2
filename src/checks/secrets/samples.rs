//! Recognises sample secrets, which doctor does not report. They are still masked, and still kept from leaving.

use super::{
    Secret, keywords,
    value::{Look, is_listed, is_word, look, runs},
};
use crate::text::{
    document::{BlockKind, Document, Fact},
    lexicon::{SECRETS, WordList, words},
};

const MADE_UP: [&str; 4] = ["fake", "dummy", "sample", "mypass"];
const MIN_PASSWORD: usize = 8;
/// What stands in for the body of a private key is no longer than this, and has no longer word.
const MAX_REMARK: usize = 200;
const MAX_WORD: usize = 15;
/// A shorter value before three dots only shows how a token begins.
const MAX_OPENING: usize = 32;
/// A password that only repeats words from within this many bytes is named after the project.
const NEAR: usize = 2_000;

static STOCK_WORDS: WordList = SECRETS.list("stock_words");
static MISTAKE_WORDS: WordList = SECRETS.list("mistake_words");
static ID_LABELS: WordList = SECRETS.list("id_labels");
static PUBLIC_KEY_LABELS: WordList = SECRETS.list("public_key_labels");
static SECRET_TOKEN_PREFIXES: WordList = SECRETS.list("secret_token_prefixes");
static TEST_HEADINGS: WordList = SECRETS.list("test_headings");
static PRODUCTION_WORDS: WordList = SECRETS.list("production_words");

pub fn is_sample(secret: &Secret, text: &str, document: &Document) -> bool {
    let (value, after) = (&text[secret.span.clone()], &text[secret.span.end..]);
    if secret.is_certain {
        // AWS ends the keys in its documentation so.
        return is_key_without_body(value) || value.ends_with("EXAMPLE");
    }
    let before = &text[text.ceil_char_boundary(secret.span.start.saturating_sub(100))..secret.span.start];
    let before = before.rsplit('\n').next().unwrap_or_default();
    let label = &before[before.ceil_char_boundary(before.len().saturating_sub(40))..];
    let label = words(label.rsplit(". ").next().unwrap_or_default());
    let is_key = matches!(secret.kind, "token" | "credential");
    if is_template_or_code(value, after)
        || is_key && is_id_or_public(value, &label)
        || secret.kind == "token" && !is_called_a_secret(value, before)
    {
        return true;
    }
    let (host, fact) = (host_of(before, after), document.fact_at(secret.span.start));
    let heading = fact.and_then(|fact| fact.headings.last()).map_or("", String::as_str);
    let opens_a_server = host.contains('.') && !host.starts_with("127.") && !host.starts_with("0.");
    let is_for_production = [&label.join(" "), host, heading].iter().any(|place| PRODUCTION_WORDS.is_in(place));
    if is_for_production || opens_a_server && !has_word(host, &["example"]) {
        return false;
    }
    // Nearly every weak password in notes opens a developer's own database, or nothing.
    !is_strong(value) && !opens_a_server
        || says_it_is_made_up(value)
        || fact.is_some_and(|fact| is_fixture_or_warning(fact) || is_about_finding_secrets(fact))
        || is_predictable(value, around(secret, text))
}

/// The secret, with the text near it.
fn around<'a>(secret: &Secret, text: &'a str) -> &'a str {
    let start = text.ceil_char_boundary(secret.span.start.saturating_sub(NEAR));
    &text[start..text.floor_char_boundary(secret.span.end + NEAR)]
}

/// The first and last lines of a private key, with only dots or a short remark between them.
fn is_key_without_body(value: &str) -> bool {
    let ["", _, body, _, ""] = value.split("-----").collect::<Vec<_>>()[..] else { return false };
    let mut runs = body.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
    body.len() <= MAX_REMARK && runs.all(|run| run.len() <= MAX_WORD) && super::scan(body).is_empty()
}

/// Where the password is sent: the host of its address, or the one after `-h` in its command.
fn host_of<'a>(before: &'a str, after: &'a str) -> &'a str {
    match after.strip_prefix('@') {
        Some(rest) => rest.split(['/', ' ', '\n']).next().unwrap_or_default(),
        None => before.split(' ').skip_while(|word| !matches!(*word, "-h" | "--host")).nth(1).unwrap_or_default(),
    }
}

/// Most random names with a prefix are the ids of records. A key says what it is, or the words before it do.
fn is_called_a_secret(value: &str, before: &str) -> bool {
    SECRET_TOKEN_PREFIXES.is_in(value) || !keywords::find(value).is_empty() || !keywords::find(before).is_empty()
}

fn has_word(text: &str, wanted: &[&str]) -> bool {
    words(text).iter().any(|word| wanted.contains(&word.as_str()))
}

/// Whether it holds nothing but stock words, words from the text around it, and counting: `Password123!`, `shop_dev`.
fn is_predictable(value: &str, around: &str) -> bool {
    let nearby = words(&around.replace(value, " "));
    let is_known = |run: &str| {
        "01234567890".starts_with(run)
            || "1234567890".starts_with(run)
            || is_listed(&STOCK_WORDS, run)
            || run.len() >= 3 && nearby.contains(&run.to_lowercase())
    };
    let mut parts = value.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let is_known_as_a_whole = |part: &str| {
        let name = part.trim_end_matches(char::is_numeric);
        is_known(name) && is_known(&part[name.len()..])
    };
    value.contains(char::is_alphabetic)
        && parts.all(|part| is_known_as_a_whole(part) || runs(part).into_iter().all(is_known))
}

/// Only a generated password holds a quote, a bar or a brace. Much code does.
fn is_template_or_code(value: &str, after: &str) -> bool {
    value.starts_with('<')
        || value.starts_with("$env:")
        || value.contains("$(")
        || value.contains("&& ")
        || value.split_once("@^").is_some_and(|(_, version)| !version.contains(char::is_alphabetic))
        || value.contains(['"', '|', '{', '}']) && look(value) != Look::Random
        || (after.starts_with("...") || value.ends_with("...")) && value.len() < MAX_OPENING
}

/// Whether it was generated, or chosen to pass a server's rules: long enough, with a digit and both cases.
fn is_strong(value: &str) -> bool {
    let has = |test: fn(char) -> bool| value.contains(test);
    matches!(look(value), Look::Random | Look::Hex)
        || value.len() >= MIN_PASSWORD && has(char::is_numeric) && has(char::is_uppercase) && has(char::is_lowercase)
}

fn says_it_is_made_up(value: &str) -> bool {
    has_word(value, &["test"]) || MADE_UP.iter().any(|word| value.to_lowercase().contains(word))
}

fn is_id_or_public(value: &str, label: &[String]) -> bool {
    let joined = format!("_{}", label.join("_"));
    ID_LABELS.iter().any(|name| joined.ends_with(&format!("_{name}")))
        || PUBLIC_KEY_LABELS.is_in(&label[label.len().saturating_sub(3)..].join(" "))
        || is_made_of_words(&value.to_lowercase())
}

/// Keys are generated, so `shop-web#260` and `user12:phone7` name something.
fn is_made_of_words(value: &str) -> bool {
    let parts: Vec<_> = value.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let is_plain = |part: &&str| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        part.len() <= 3 || is_word(letters) && part.len() - letters.len() <= 3
    };
    parts.len() > 1 && parts.iter().all(is_plain) && parts.iter().any(|part| part.len() > 3)
}

/// A note on how to find secrets shows made-up ones.
fn is_about_finding_secrets(fact: &Fact) -> bool {
    fact.headings.first().is_some_and(|title| {
        has_word(title, &["scanning", "scanner", "prevention"])
            && has_word(title, &["secret", "secrets", "credential", "credentials"])
    })
}

/// Whether it is code that sets up tests, or code or a row that shows what not to write.
fn is_fixture_or_warning(fact: &Fact) -> bool {
    let above = fact.heading_and_lead();
    // "If you get a wrong password" leads to the right one.
    let is_warning = MISTAKE_WORDS.is_in(&above) && !has_word(&above, &["if", "when", "error", "errors"]);
    match fact.kind {
        BlockKind::Code => {
            is_warning
                || has_word(&above, &["conftest", "fixture", "fixtures"])
                || fact.headings.last().is_some_and(|heading| TEST_HEADINGS.is_in(heading))
        }
        BlockKind::Row => is_warning,
        _ => false,
    }
}
