//! Finds logins, user names and private addresses. They are no sure secrets, but may tell a reader more than the person
//! means to, so a fact with one starts unticked in a share.

use std::{
    net::{Ipv4Addr, Ipv6Addr},
    sync::LazyLock,
};

use regex::Regex;

use super::personal::pattern;
use crate::text::lexicon::{SECRETS, WordList};

static HOME_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:\b[a-z]:[\\/]+users[\\/]+|(?:^|[^\w.])(?:/mnt)?(?:/[a-z])?(?-i:/Users/|[/\\]home[/\\]))([\w.-]+)|(?:^|\s)~([a-z][\w-]+)/",
    )
});
/// `ssh marta@box`, `postgres://marta@db`, `username: marta` and "log in as marta".
static ACCOUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?:\b(?:ssh|scp|sftp|rsync|mosh)\b.{0,60}?\s|://)([\w.-]+)@[\w-]",
        r"|\b(?:user ?name|login name)\s*(?:is\s|[:=])\s*([\w.@-]+)",
        r"|\b(?:log|sign)(?:s|ged|ed)? ?(?:in|on)(?:to)?\b[^.;]{0,60}?\bas\s+(?:user\s+)?([\w.@-]+)",
    ))
});
/// An account together with what may be its password, which is the group that matches.
static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:(?:log|sign)(?:s|ged|ed)? ?(?:in|on)(?:to)?|ssh|connect|authenticate|access)\b.{0,80}?",
        r"\b(?:as|user|username)\s+\S+?,?\s+(?:(?:on|at|to)\s+\S+\s+)?",
        r"(?:(?:with|using|and|/)\s+(?:the\s+)?pass(?:word|phrase|code)?|with|using|/)\s+(\S+)",
        r"|\b(?:logins?|credentials|creds|(?:log|sign) ?in\s.{0,40}?(?:with|using|as))\b",
        // "Login for staging:" and "Login details:" give an account, and "Login flow:" does not.
        r"(?:(?:\s+(?:details|info\w*|data|credentials|creds))?(?:\s*(?:\(|\b(?:for|to|of|on|at|in)\b)[^:=\n]{0,40}?)?",
        r"\s*(?:[:=]|\bis|\bare))?",
        r"\s+[\w.@-]+(?:\s+/\s+|[/:])([^\s/]+)(?:\s|$)",
        r"|\buser(?:name)?\s*[:=]?\s*[\w.@-]+\s*[,;/]?\s+(?:pw|pwd|pass|pin)\s*[:=]?\s+(\S+)",
    ))
});
/// A file, a line of one or a port, which has the form of `name/password` or `name:password`.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"[\w.@/-]+\.(?:[cm]?[jt]sx?|py|r[bs]|go|java|kt|swift|c|cc|cpp|cs|h|php|exs?|vue|svelte|html?|s?css|md|txt",
        r"|json|ya?ml|toml|ini|xml|env|conf|enc|sh|sql)(?::[0-9]+)?(?:[.,;)]*(?:\s|$))",
        r"|\blocalhost:[0-9]+\b|\b(?:src|lib|app|docs|config|tests?)/[a-z_/-]+(?:[.,;)]*(?:\s|$))",
    ))
});
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:[0-9]{1,3}\.){3}[0-9]{1,3}\b|\bf[cde][0-9a-f]{2}:[0-9a-f:]*[0-9a-f]",
        r"|[\w.-]*[a-z0-9]\.(?:ts\.net|internal|intranet|corp|lan|local|localdomain|home\.arpa)\b(?:[.-]\w+)*",
    ))
});
const PRIVATE_DOMAINS: [&str; 8] =
    [".ts.net", ".internal", ".intranet", ".corp", ".lan", ".local", ".localdomain", ".home.arpa"];
static GENERIC_ACCOUNTS: WordList = SECRETS.list("generic_accounts");

/// What the first group of each match holds, unless that is a generic account. Emphasis and code marks are passed over.
fn captured(pattern: &Regex, text: &str) -> Vec<String> {
    let text = text.replace(['`', '*', '"', '\''], "");
    let words = pattern.captures_iter(&text).filter_map(|found| found.iter().skip(1).flatten().next());
    let words = words.map(|word| word.as_str().trim_end_matches(['.', ',', ';', ')']));
    let is_real =
        |word: &&str| word.starts_with(char::is_alphanumeric) && !GENERIC_ACCOUNTS.contains(&word.to_lowercase());
    words.filter(is_real).map(str::to_owned).collect()
}

/// What may be a password, beside an account.
fn passwords(text: &str) -> Vec<String> {
    captured(&LOGIN, &PLACE.replace_all(&text.replace(['`', '*'], ""), "… "))
}

/// Knows the logins of a project, whose passwords may stand again with no hint beside them.
#[derive(Default)]
pub struct Cautions {
    passwords: Vec<String>,
}

impl Cautions {
    pub fn learn(&mut self, text: &str) {
        let is_distinctive = |word: &String| word.len() >= 6 && !word.chars().all(char::is_alphabetic);
        self.passwords.extend(passwords(text).into_iter().filter(is_distinctive));
    }

    /// The text has the person's own home folder as `~` already. The answer never quotes a password.
    pub fn of(&self, text: &str) -> Option<String> {
        if !passwords(text).is_empty() || self.passwords.iter().any(|password| text.contains(password)) {
            return Some("what looks like a login".into());
        }
        let name = |pattern| captured(pattern, text).into_iter().next();
        let address = || ADDRESS.find_iter(text).map(|found| found.as_str()).find(|address| is_private(address));
        (name(&HOME_FOLDER).map(|name| format!("a user name in a path: {name}")))
            .or_else(|| address().map(|address| format!("a private address: {address}")))
            .or_else(|| name(&ACCOUNT).map(|name| format!("a user name: {name}")))
    }
}

fn is_private(address: &str) -> bool {
    if let Ok(ip) = address.parse::<Ipv4Addr>() {
        // Every Android emulator reaches its host at 10.0.2.2. Tailscale uses the range that is kept for carriers.
        return ip.is_private() && address != "10.0.2.2"
            || ip.octets()[0] == 100 && (64..128).contains(&ip.octets()[1]);
    }
    if let Ok(ip) = address.parse::<Ipv6Addr>() {
        return ip.is_unique_local() || ip.is_unicast_link_local();
    }
    // `.env.local` and `settings.local.json` are files, and these two names are the same on every machine.
    let name = address.to_lowercase();
    let is_general =
        name.starts_with('.') || ["docker.internal", "cluster.local"].iter().any(|end| name.ends_with(end));
    !is_general
        && (PRIVATE_DOMAINS.iter().any(|end| name.ends_with(end))
            || name.contains(".internal.") && name.ends_with(".com")
            || name.contains(".corp."))
}
