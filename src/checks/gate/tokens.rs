//! Tokens that must survive: links, dates, versions, numbers, code, quotations, paths and frontmatter keys.

use foldhash::{HashMap, HashSet};

use super::{Class, Finding, structure};
use crate::{
    sys::{order::OrderBy, parallel},
    text::{
        claims::{Claim, ClaimKind, Reader, Token, ValueKind},
        document::{Frontmatter, markdown::Lines},
        lexicon::{CLAIMS, WordList},
        similarity::Term,
    },
};

static PROOF: WordList = CLAIMS.list("proof");
static WORDS_FOR_ONE: WordList = CLAIMS.list("words_for_one");

/// How widely one value stands.
#[derive(Default)]
struct Spread<'a> {
    facts: usize,
    /// Counting the items within a fact apart.
    parts: usize,
    mentions: Vec<(&'a Claim, &'a Token)>,
    /// The fact and the part that it was last seen in.
    last: Option<(usize, usize)>,
}

/// Code and quotations are told from the same words in the open, which are a weaker thing.
fn key(token: &Token) -> (Term, bool) {
    (token.term, matches!(token.kind(), Some(ValueKind::Code | ValueKind::Quote)))
}

/// Whether values in quotations and code blocks take part.
#[derive(Clone, Copy, PartialEq, Eq)]
enum QuotedValues {
    Counted,
    Skipped,
}

fn spreads(claims: &[Claim], quoted: QuotedValues) -> HashMap<(Term, bool), Spread<'_>> {
    let mut all = HashMap::<_, Spread>::default();
    let fact_of = |claim: &Claim| (claim.place.file, claim.place.fact, claim.kind == ClaimKind::Label);
    for (fact, claims) in claims.chunk_by(|a, b| fact_of(a) == fact_of(b)).enumerate() {
        let mut count = |key, part, mention| {
            let spread = all.entry(key).or_default();
            spread.facts += usize::from(spread.last.is_none_or(|(last, _)| last != fact));
            spread.parts += usize::from(spread.last.replace((fact, part)) != Some((fact, part)));
            spread.mentions.extend::<Option<_>>(mention);
        };
        for claim in claims {
            let is_code = claim.kind == ClaimKind::Code;
            let counts =
                |token: &&Token| token.kind().is_some() && (quoted == QuotedValues::Counted || !token.is_quoted);
            for token in claim.tokens.iter().filter(counts) {
                count(key(token), claim.place.part, (!is_code).then_some((claim, token)));
            }
            if is_code && quoted == QuotedValues::Counted {
                count((Term::of(claim.text.trim()), true), claim.place.part, None);
            }
        }
    }
    all
}

pub fn values(lost: &[Claim], gained: &[Claim], after: &str, findings: &mut Vec<Finding>) {
    let (old, new) = parallel::join(|| spreads(lost, QuotedValues::Skipped), || spreads(gained, QuotedValues::Counted));
    let claims_proof = std::cell::LazyCell::new(|| {
        let lower = after.to_lowercase();
        PROOF.iter().any(|word| lower.contains(word))
    });
    let mut fresh: Vec<_> = new
        .iter()
        .filter(|(key, _)| !old.contains_key(key))
        .filter_map(|(_, spread)| spread.mentions.first())
        .filter_map(|(claim, token)| amount(claim, token))
        .collect();
    fresh.order_by(f64::total_cmp);
    let nothing = Spread::default();
    for (key, before) in &old {
        let now = new.get(key).unwrap_or(&nothing);
        let (claim, token) = least_kept(&before.mentions, &now.mentions);
        let is_thinner =
            now.parts < before.parts && (now.facts < before.facts || now.mentions.len() < before.mentions.len());
        let is_gone = now.parts == 0;
        let (class, what) = match token.kind() {
            Some(ValueKind::Number)
                if is_gone && amount(claim, token).is_some_and(|exact| is_rounded_to(exact, &fresh)) =>
            {
                (Class::Precision, "precision lost")
            }
            Some(ValueKind::Number) if is_thinner && (!is_gone || !is_said_in_words(claim, token, after)) => {
                (Class::Number, "number lost")
            }
            Some(ValueKind::Spelled) if is_gone && token.unit.is_some() && !is_said_in_words(claim, token, after) => {
                (Class::Number, "number lost")
            }
            Some(ValueKind::Date) if is_thinner => (Class::Date, "date lost"),
            Some(ValueKind::Version) if is_thinner => (Class::Version, "version lost"),
            Some(ValueKind::Wikilink) if is_thinner => (Class::Wikilink, "link lost"),
            Some(ValueKind::Link) if is_thinner => (Class::Link, "link lost"),
            Some(ValueKind::Code) if is_thinner => (Class::Codespan, "code lost"),
            Some(ValueKind::Quote) if is_thinner => (Class::Quote, "quotation lost"),
            Some(ValueKind::Reference | ValueKind::Path) if is_gone && *claims_proof => {
                (Class::Evidence, "evidence lost")
            }
            Some(ValueKind::Reference) if is_gone => (Class::Bare, "reference lost"),
            Some(ValueKind::Path) if is_gone => (Class::Bare, "path lost"),
            Some(ValueKind::Flag) if is_gone => (Class::Bare, "flag lost"),
            Some(ValueKind::Variable) if is_gone => (Class::Bare, "variable lost"),
            Some(ValueKind::Identifier) if is_gone => (Class::Bare, "name lost"),
            _ => {
                findings.extend(unit(before, now));
                continue;
            }
        };
        let what = if is_gone { what.to_owned() } else { format!("{what} from one of its facts") };
        findings.push(Finding::new(class, &what, claim.written(token), claim.line_of(token), &claim.text));
    }
}

/// Of a value's mentions, the one whose sentence has least in common with those that remain.
fn least_kept<'a>(before: &[(&'a Claim, &'a Token)], now: &[(&Claim, &Token)]) -> (&'a Claim, &'a Token) {
    if before.len() == 1 || now.len() >= before.len() {
        return before[0];
    }
    let remaining: HashSet<_> = now.iter().flat_map(|(claim, _)| &claim.terms).collect();
    let kept = |claim: &Claim| {
        claim.terms.iter().filter(|term| remaining.contains(term)).count() * 100 / claim.terms.len().max(1)
    };
    before
        .iter()
        .copied()
        .min_by_key(|(claim, token)| (token.kind() == Some(ValueKind::Spelled), kept(claim)))
        .unwrap_or(before[0])
}

/// "1" may fairly become "one", "once" or "hourly".
fn is_said_in_words(claim: &Claim, token: &Token, after: &str) -> bool {
    let is_one = token.term == Term::of("1") && claim.text.len() < 2_000 && after.len() < 100_000;
    is_one && WORDS_FOR_ONE.is_in(after)
}

fn amount(claim: &Claim, token: &Token) -> Option<f64> {
    let written = claim.written(token).replace(',', "");
    let digits = written.trim_start_matches(['$', '€', '£']);
    let (number, suffix) =
        digits.split_at(digits.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(digits.len()));
    let scale = [("k", 1e3), ("K", 1e3), ("M", 1e6), ("million", 1e6)]
        .iter()
        .find(|(name, _)| *name == suffix.trim())
        .map_or(1.0, |(_, scale)| *scale);
    if token.kind() != Some(ValueKind::Number) {
        return None;
    }
    Some(number.parse::<f64>().ok()? * scale)
}

fn is_rounded_to(exact: f64, sorted: &[f64]) -> bool {
    let is_there = |value: f64| {
        sorted
            .get(sorted.partition_point(|other| *other < value - 1e-9))
            .is_some_and(|other| (other - value).abs() < 1e-9)
    };
    let steps = (-4..10).map(|power| 10_f64.powi(power)).filter(|step| *step <= exact);
    steps.flat_map(|step| [(exact / step).round() * step, (exact / step).floor() * step]).any(is_there)
}

fn unit(before: &Spread, now: &Spread) -> Option<Finding> {
    let units = |spread: &Spread| spread.mentions.iter().map(|(_, token)| token.unit).collect::<HashSet<_>>();
    before.mentions.iter().find(|(_, token)| token.unit.is_some())?;
    let (old, new) = (units(before), units(now));
    let (claim, token) =
        before.mentions.iter().find(|(_, token)| token.unit.is_some() && !new.contains(&token.unit))?;
    let what = match now.mentions.iter().find(|(_, token)| token.unit.is_some() && !old.contains(&token.unit)) {
        Some((claim, token)) => format!("unit changed to {}", claim.written(token)),
        // The unit may have moved to the end of a range, or to a table's header.
        None if now.mentions.iter().take(8).any(|(claim, _)| {
            !claim.context.is_empty() && claim.text.contains('|')
                || claim.tokens.iter().any(|other| other.unit == token.unit)
        }) =>
        {
            return None;
        }
        None if now.mentions.is_empty() => return None,
        None => "unit lost".into(),
    };
    Some(Finding::new(Class::Unit, &what, claim.written(token), claim.line_of(token), &claim.text))
}

const COMMENT_MARKS: [&str; 6] = [" # ", " // ", " -- ", " /* ", " <!-- ", " ← "];

/// A line without what only draws or aligns it: the branches of a tree, and runs of spaces after its indent.
fn code_key(line: &str) -> String {
    let line = line.replace(['├', '└', '│', '─'], " ");
    let indent = line.chars().take_while(|c| c.is_whitespace()).count();
    " ".repeat(indent) + &crate::sys::display::one_line(&line)
}

/// Every line of a code block must survive, in order.
pub fn code(lost: &[Claim], gained: &[Claim], findings: &mut Vec<Finding>) {
    let is_code = |claim: &&Claim| claim.kind == ClaimKind::Code;
    let mut places = HashMap::<String, std::collections::VecDeque<usize>>::default();
    for (at, line) in gained.iter().filter(is_code).enumerate() {
        let key = code_key(&line.text);
        // A line to which a comment was added is still there.
        let comments = COMMENT_MARKS.iter().filter_map(|mark| key.find(mark));
        for without in comments.map(|comment| &key[..comment]).filter(|code| !code.trim().is_empty()) {
            places.entry(without.to_owned()).or_default().push_back(at);
        }
        places.entry(key).or_default().push_back(at);
    }
    let spans = gained.iter().flat_map(|claim| &claim.tokens);
    let spans: HashSet<_> =
        spans.filter(|token| token.kind() == Some(ValueKind::Code)).map(|token| token.term).collect();
    for block in Vec::from_iter(lost.iter().filter(is_code)).chunk_by(|a, b| a.place.part == b.place.part) {
        let mut previous = None;
        for Claim { text: line, line: number, .. } in block {
            let left = places.get_mut(&code_key(line)).filter(|left| !left.is_empty());
            match left.map(|left| {
                left.remove(left.partition_point(|at| Some(*at) < previous)).ok_or_else(|| left.pop_front())
            }) {
                Some(Ok(at)) => previous = Some(at),
                Some(Err(_)) => findings.push(Finding::new(Class::Fence, "code line out of order", line, *number, "")),
                None if block.len() == 1 && spans.contains(&Term::of(line)) => {}
                None => findings.push(Finding::new(Class::Fence, "code line lost", line, *number, "")),
            }
        }
    }
}

/// Keys must survive. A description may be reworded freely, but not turned round.
pub fn frontmatter(before: &str, after: &str, findings: &mut Vec<Finding>) {
    let (old, new) = (Frontmatter::parse(before), Frontmatter::parse(after));
    let (kept, lines): (HashSet<_>, _) = (
        structure::entries(&new.entries, "").into_iter().map(|(path, _)| path).collect(),
        Lines::new(&before[..old.end]),
    );
    if let (Some(entry), Some(was), Some(is)) =
        (old.get("description"), old.text("description"), new.text("description"))
    {
        let [was_read, is_read] =
            [was, is].map(|text| Reader::default().sentences(text, 0).into_iter().next().unwrap_or_default());
        if was_read.is_negated() != is_read.is_negated() && was_read.terms == is_read.terms {
            findings.push(Finding::new(
                Class::Negation,
                "description turned round",
                was,
                lines.number(entry.span.start),
                "",
            ));
        }
    }
    // Claude Code moves keys under `metadata` when it saves a note.
    let is_kept = |path: &String| {
        let bare = path.strip_prefix("metadata.").unwrap_or(path);
        kept.contains(bare)
            || kept.contains(&format!("metadata.{bare}"))
            || crate::text::note::CLIENT_STAMPS.contains(&bare)
    };
    for (path, entry) in structure::entries(&old.entries, "").into_iter().filter(|(path, _)| !is_kept(path)) {
        findings.push(Finding::new(
            Class::Frontmatter,
            "frontmatter key lost",
            &path,
            lines.number(entry.span.start),
            "",
        ));
    }
}
