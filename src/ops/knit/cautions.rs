//! What is no secret, but tells a reader more about a person or their network than they may mean to.

use std::{net::Ipv4Addr, sync::LazyLock};

use regex::Regex;

static HOME_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:\b[a-z]:[\\/]+users[\\/]+|(?:^|[^\w.])(?:/mnt)?(?:/[a-z])?(?-i:/Users/|/home/))([\w.-]+)")
        .expect("the pattern is valid")
});
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:[0-9]{1,3}\.){3}[0-9]{1,3}\b|\b[a-z0-9-]+\.(?:ts\.net|internal|lan|home\.arpa)\b")
        .expect("the pattern is valid")
});
/// Placeholders, and accounts that are nobody's.
const NOBODY: [&str; 12] =
    ["user", "username", "you", "me", "name", "public", "shared", "runner", "ubuntu", "node", "app", "linuxbrew"];

/// The text has the person's own home folder as `~` already.
pub fn of(text: &str) -> Option<String> {
    let mut names = HOME_FOLDER.captures_iter(text).map(|found| found[1].to_owned());
    let name =
        names.find(|name| name.contains(char::is_alphanumeric) && !NOBODY.contains(&name.to_lowercase().as_str()));
    let address = ADDRESS.find_iter(text).map(|found| found.as_str()).find(|address| is_private(address));
    let name = name.map(|name| format!("a user name in a path: {name}"));
    name.or(address.map(|address| format!("a private address: {address}")))
}

fn is_private(address: &str) -> bool {
    let Ok(ip) = address.parse::<Ipv4Addr>() else {
        return address.contains(char::is_alphabetic) && address != "docker.internal";
    };
    // Tailscale uses the range that is kept for carriers.
    ip.is_private() || ip.octets()[0] == 100 && (64..128).contains(&ip.octets()[1])
}
