//! How much a value looks like a secret by itself, whatever stands around it.

use super::STAND_IN;
use crate::text::lexicon::{SECRETS, WordList};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Look {
    /// A placeholder, path, address, version, amount, technical term or piece of code.
    Harmless,
    /// Letters only, which read as a word.
    Word,
    /// Words and numbers with separators, such as `blue-moon-77`. Most are names.
    Joined,
    Digits,
    /// A hash or a UUID, or else a key.
    Hex,
    /// A word with digits or a symbol, as a person makes up a password.
    Chosen,
    Random,
}

static PLACEHOLDERS: WordList = SECRETS.list("placeholders");
static UNITS: WordList = SECRETS.list("units");
const PLACEHOLDER_PARTS: [&str; 8] = ["your_", "your-", "xxxx", "...", "_here", "-here", "replace-", "replace_"];

/// Names with a digit in them, which notes about secrets are full of.
const TERMS: &str = "sha1 sha2 sha3 sha224 sha256 sha384 sha512 md5 blake2 blake3 crc32 base32 base58 base62 base64 utf8 \
    utf16 aes128 aes192 aes256 rsa2048 rsa3072 rsa4096 hs256 hs384 hs512 rs256 rs384 rs512 es256 es384 ps256 ed25519 \
    x25519 curve25519 secp256k1 secp256r1 nistp256 p256 p384 x509 pkcs1 pkcs8 pkcs11 pkcs12 argon2id argon2i argon2 \
    pbkdf2 chacha20 poly1305 oauth1 oauth2 auth0 saml2 fido2 wpa2 wpa3 1password 2fa http2 http3 ipv4 ipv6 ec2 s3 \
    route53 k8s i18n l10n a11y e2e uuid4 uuid7 uuidv4 uuidv7 int32 int64 float32 float64 win32 x86 amd64 arm64 aarch64 \
    log4j neo4j sqlite3 python3 psycopg2 boto3 iso8601";

/// The pairs of consonants that words have. A run of letters with many others is no word.
const CLUSTERS: &str = "bb bl br bs ch ck cl cr cs ct cc dd dg dl dm dr ds ff fl fr ft gg gh gl gn gr gs ht kn ks lb lc \
    ld lf lk ll lm lp ls lt lv mb mm mn mp ms nc nd nf ng nk nl nn ns nt nv ph pl pp pr ps pt rb rc rd rf rg rk rl rm rn \
    rp rr rs rt rv sc sh sk sl sm sn sp ss st sw tc th tl tr ts tt tw wh wn wr ws xp xt zz";

const SYMBOLS: [char; 8] = ['!', '@', '#', '$', '%', '^', '&', '*'];

/// Whether a list of words, separated by spaces, holds this one in any case.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// The same, for a list of the lexicon.
pub fn is_listed(list: &WordList, word: &str) -> bool {
    list.contains(&word.to_ascii_lowercase())
}

pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_bracketed = value.starts_with(['<', '{', '[', '('])
        && (value.ends_with(['>', '}', ']', ')']) || value.len() < 3 || !has_digit(value));
    let is_constant = value.contains('_') && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    value.strip_prefix('$').is_some_and(is_variable)
        || is_bracketed
        || is_constant
        || value.starts_with("#{")
        || value.starts_with('%') && (value.ends_with('%') || value.len() == 2)
        || value.chars().all(|c| "xX*.•…_-".contains(c))
        || value.contains(STAND_IN)
        || PLACEHOLDERS.contains(&lower)
        || PLACEHOLDER_PARTS.iter().any(|part| lower.contains(part))
        || ["_…", "-…", "_xxx", "-xxx"].iter().any(|ending| lower.ends_with(ending))
        || value.starts_with([')', '\\'])
}

/// What follows the `$` of a shell's or a template's variable.
fn is_variable(name: &str) -> bool {
    let bare = name.trim_end_matches([')', '}']);
    name.starts_with(['{', '('])
        || bare.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        || name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit()) && has_digit(text) && !is_digits(text)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

pub fn look(value: &str) -> Look {
    if is_placeholder(value) || is_location(value) || is_code(value) {
        return Look::Harmless;
    }
    if is_digits(value) {
        return Look::Digits;
    }
    if is_uuid(value) || value.len() >= 7 && is_hex(value.strip_prefix("0x").unwrap_or(value)) {
        return Look::Hex;
    }
    if is_amount(value) {
        return Look::Harmless;
    }
    let parts: Vec<_> = value.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let is_mixed = |part: &&&str| has_digit(part) && !is_digits(part) && !is_term(part);
    let mixed_parts = parts.iter().filter(is_mixed).count();
    let is_random_part = |part: &&str| is_random(part) && (!is_hex(part) || part.len() >= 16 && part.len() != 40);
    if parts.iter().any(is_random_part) || mixed_parts >= 3 && is_random(&parts.concat()) {
        return Look::Random;
    }
    if value.trim_end_matches('!').contains(SYMBOLS) || value.ends_with('!') && has_digit(value) {
        return look_with_symbols(value, &parts);
    }
    match parts[..] {
        [] => Look::Harmless,
        [only] if mixed_parts == 1 && !is_camel_case(only) => Look::Chosen,
        [only] if has_digit(only) => Look::Harmless,
        [_] => Look::Word,
        _ if parts.iter().filter(is_mixed).any(|part| part.len() >= 6 && !is_hex(part)) => Look::Chosen,
        _ if parts.iter().any(|part| is_term(part)) => Look::Harmless,
        _ => Look::Joined,
    }
}

fn look_with_symbols(value: &str, parts: &[&str]) -> Look {
    let has_both_cases = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let symbols = value.matches(SYMBOLS).count();
    // `react@18.2`, `shop#412` and `@types/node` name things.
    let has_only_words = !has_digit(value) && parts.len() > 2;
    let is_reference = symbols == 1 && value.contains(['@', '#']) && (value.contains(['.', '/']) || has_only_words);
    if is_reference {
        Look::Harmless
    } else if value.len() >= 8 && has_digit(value) && (has_both_cases || symbols > 1 || value.ends_with('!'))
        || is_random(&parts.concat())
    {
        Look::Random
    } else {
        Look::Chosen
    }
}

/// A path, a file's or host's name, or an address.
fn is_location(value: &str) -> bool {
    let has_extension = value.rsplit_once('.').is_some_and(|(name, ending)| {
        let ending = ending.split([':', '#', '/']).next().unwrap_or(ending);
        let is_ending = (2..=5).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase());
        is_ending && !name.contains(['!', '#', '$', '%', '^', '&'])
    });
    let is_plain_folder =
        |name: &&str| name.len() >= 2 && name.bytes().all(|byte| byte.is_ascii_lowercase() || b"._-".contains(&byte));
    let is_deep_path =
        value.matches(['/', '\\']).count() >= 2 && value.split(['/', '\\']).filter(is_plain_folder).count() >= 2;
    let is_anchor = value.starts_with('#') && value.contains('-') && !value.contains(char::is_uppercase);
    let is_escaped = value.starts_with('%') && value.matches('%').count() > 1;
    value.contains("://")
        || is_escaped
        || is_anchor
        || value.starts_with("arn:")
        || ["~/", "./", "../", "$HOME"].iter().any(|start| value.starts_with(start))
        || value.starts_with('/') && value[1..].split('/').next().is_some_and(|first| is_plain_folder(&first))
        || value.get(1..3) == Some(":\\")
        || is_deep_path
        || has_extension
}

/// A call, an index, a type, a flag or a pattern.
fn is_code(value: &str) -> bool {
    let opens = value.find(['(', '[', '<', '{']).is_some_and(|at| {
        let head = &value[..at];
        let is_name = head.chars().all(|c| c.is_alphanumeric() || "_.:!&?$@#-".contains(c)) && !is_random(head);
        is_name && (value.ends_with(['(', ')', '[', ']', '>', '}']) || !has_digit(value) || head.contains(['.', '_']))
    });
    opens || value.starts_with("--") || value.contains("::") || value.contains("->") || value.contains("=>")
}

/// A number with a unit or a sign, a date, a time or a version: `$0.25`, `128k`, `12-character`, `v2.1`.
fn is_amount(value: &str) -> bool {
    let rest = value.trim_start_matches(['v', 'V', '$', '€', '£', '~', '^', '#', '<', '>', '=', '+', '-', '≈']);
    let unit = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ".,_:/+%–-".contains(c));
    let number = &rest[..rest.len() - unit.len()];
    let is_plain_unit = unit.chars().all(|c| c.is_alphabetic() || "/-+".contains(c))
        && (unit.len() <= 3 && number.len() <= 5 || !is_digits(number) || is_listed(&UNITS, unit));
    let letters = value.chars().filter(|c| c.is_alphabetic()).count();
    number.starts_with(|c: char| c.is_ascii_digit()) && (is_plain_unit || number.contains('.'))
        || letters < 3 && !value.contains(SYMBOLS) && value.contains(|c: char| !c.is_alphanumeric())
        || letters == 0
}

fn is_term(part: &str) -> bool {
    is_among(TERMS, part) || part.strip_prefix(['v', 'V']).is_some_and(is_digits)
}

/// Cuts letters and digits where the kind of character changes: `getS3URLs` is `get S 3 UR Ls`.
pub fn runs(part: &str) -> Vec<&str> {
    let mut runs = Vec::new();
    let mut start = 0;
    let mut characters = part.char_indices().peekable();
    let mut previous: Option<char> = None;
    while let Some((at, c)) = characters.next() {
        let opens_word = c.is_uppercase() && characters.peek().is_some_and(|(_, next)| next.is_lowercase());
        let is_boundary = previous.is_some_and(|previous| {
            previous.is_ascii_digit() != c.is_ascii_digit() || previous.is_lowercase() && c.is_uppercase() || opens_word
        });
        if is_boundary {
            runs.push(&part[start..at]);
            start = at;
        }
        previous = Some(c);
    }
    runs.push(&part[start..]);
    runs
}

fn is_vowel(byte: u8) -> bool {
    b"aeiouy".contains(&byte.to_ascii_lowercase())
}

/// How many neighbouring letters no word would put together.
fn odd_pairs(letters: &str) -> usize {
    let is_odd = |at: &usize| {
        let pair = &letters[*at..at + 2];
        let [first, second] = [pair.as_bytes()[0], pair.as_bytes()[1]].map(|byte| byte.to_ascii_lowercase());
        first == b'q' && second != b'u' || !is_vowel(first) && !is_vowel(second) && !is_among(CLUSTERS, pair)
    };
    (0..letters.len().saturating_sub(1)).filter(is_odd).count()
}

pub fn is_word(run: &str) -> bool {
    if !run.is_ascii() {
        return true;
    }
    run.len() >= 3 && !has_digit(run) && run.bytes().any(is_vowel) && odd_pairs(run) <= run.len() / 6
}

/// How a part divides into words and the rest.
struct Makeup {
    /// Bytes in words and known terms.
    wordy: usize,
    words: usize,
    /// Runs of digits outside known terms.
    numbers: usize,
    runs: usize,
}

impl Makeup {
    fn of(part: &str) -> Self {
        let runs = runs(part);
        let mut makeup = Self { wordy: 0, words: 0, numbers: 0, runs: runs.len() };
        let mut at = 0;
        while at < runs.len() {
            let is_term_of =
                |length: &usize| runs.get(at..at + length).is_some_and(|runs| is_among(TERMS, &runs.concat()));
            let term = (2..=4).rev().find(is_term_of);
            let length = term.unwrap_or(1);
            if term.is_some() || is_word(runs[at]) {
                makeup.wordy += runs[at..at + length].iter().map(|run| run.len()).sum::<usize>();
                makeup.words += 1;
            } else if has_digit(runs[at]) {
                makeup.numbers += 1;
            }
            at += length;
        }
        makeup
    }
}

/// A name in code that has a number in it, such as `getS3Client` or `Step2Handler`.
fn is_camel_case(part: &str) -> bool {
    let makeup = Makeup::of(part);
    let has_inner_number =
        !part.ends_with(|c: char| c.is_ascii_digit()) && part.chars().skip(1).any(char::is_uppercase);
    makeup.numbers == 0 || makeup.words >= 2 && has_inner_number
}

/// Whether a run of letters and digits looks generated.
pub fn is_random(part: &str) -> bool {
    let letters = part.bytes().filter(u8::is_ascii_alphabetic).count();
    if part.len() < 8 || letters < 3 || !part.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return false;
    }
    // The start of a long value tells as much as the whole.
    let part = &part[..part.len().min(64)];
    let makeup = Makeup::of(part);
    match makeup.numbers {
        0 if makeup.runs == 1 => part.len() >= 12 && odd_pairs(part) * 3 > part.len(),
        0 => makeup.runs >= 4 && makeup.wordy * 5 < part.len() * 2,
        1 => makeup.wordy * 2 < part.len() && (makeup.words == 0 || makeup.runs >= 4),
        _ => makeup.words < 3 || makeup.wordy * 3 < part.len() * 2,
    }
}
