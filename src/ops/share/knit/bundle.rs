//! The bundle: the frontmatter that travels in it, its sealed form, and the code that opens it.

use std::{collections::HashSet, fmt};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    checks::secrets::Outgoing,
    store::{
        knit::Shared,
        sharing::{is_plain_name, may_travel},
    },
    sys::{
        display::one_line,
        error::{Code, Error, Result},
        files,
        hash::random,
        ids::{SenderId, ShareId},
    },
    text::{document::frontmatter::quote, note::Note},
};

const MAGIC: &str = "brain-knit";
const FORMAT: u32 = 1;
const CODE_PREFIX: &str = "knit1-";
/// The most that a gist serves without being cloned is 10 MB.
pub const MAX_SEALED: usize = 9 << 20;
const MAX_FILES: usize = 20_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sender {
    /// Random, and the same in every bundle from one installation.
    pub id: SenderId,
    /// As they claim it.
    pub name: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Bundle {
    pub id: ShareId,
    pub sender: Sender,
    pub project: String,
    /// Counts this sender's shares.
    pub sequence: u64,
    pub created: Timestamp,
    pub expires: Timestamp,
    /// The ids of the bundles that the sender has pulled and settled.
    pub absorbed: Vec<ShareId>,
    pub files: Vec<Shared>,
}

/// What a teammate needs. It has no `Debug`, so that the key cannot slip into a log.
pub struct ShareCode {
    /// `None` for a bundle that travels as a file.
    pub gist: Option<String>,
    key: [u8; 32],
}

impl ShareCode {
    pub fn fresh() -> Result<Self> {
        Ok(Self { gist: None, key: random()? })
    }

    pub fn parse(typed: &str) -> Result<Self> {
        let parse = || {
            // Chat programs wrap a long code, and people copy the command or quotes around it.
            let joined: String = typed[typed.find(CODE_PREFIX)? + CODE_PREFIX.len()..].split_whitespace().collect();
            let (place, rest) = joined
                .split_once('-')
                .filter(|(place, _)| !place.is_empty() && place.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
            let key = BASE64_URL_SAFE_NO_PAD.decode(rest.get(..43)?).ok()?.try_into().ok()?;
            Some(Self { gist: (place != "file").then(|| place.to_owned()), key })
        };
        parse().ok_or_else(|| {
            let hint = format!("Copy all of it again; it starts with {CODE_PREFIX}");
            Error::new(Code::Invalid, "that is not a whole share code", hint)
        })
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.key.into())
    }
}

impl fmt::Display for ShareCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{CODE_PREFIX}{}-{}", self.gist.as_deref().unwrap_or("file"), BASE64_URL_SAFE_NO_PAD.encode(self.key))
    }
}

pub fn is_sealed(text: &str) -> bool {
    text.trim_start().starts_with(MAGIC)
}

pub fn too_large() -> Error {
    let message = format!("the bundle is larger than the limit of {} MB", MAX_SEALED >> 20);
    Error::new(Code::TooLarge, message, "Wash or split the project, and share it again.")
}

impl Bundle {
    pub fn seal(bundle: &Outgoing<Self>, code: &ShareCode) -> Result<String> {
        let header = format!("{MAGIC} {FORMAT}");
        let nonce = random::<24>()?;
        let payload = Payload { msg: &files::to_json(bundle)?, aad: header.as_bytes() };
        let sealed = code.cipher().encrypt(&nonce.into(), payload).map_err(|_| too_large())?;
        let all = [&nonce[..], &sealed].concat();
        let mut text = header + "\n";
        // 57 bytes make a line of 76 characters, which mail and chat leave whole.
        for chunk in all.chunks(57) {
            text += &BASE64_STANDARD.encode(chunk);
            text.push('\n');
        }
        if text.len() > MAX_SEALED { Err(too_large()) } else { Ok(text) }
    }

    /// Opens a bundle and checks all of it: it comes from outside, even with the right key.
    pub fn open(text: &str, code: &ShareCode, now: Timestamp) -> Result<Self> {
        let invalid =
            |cause: &str| Error::new(Code::Invalid, cause, "Ask the sender to share again. Nothing was changed.");
        if text.len() > MAX_SEALED + MAX_SEALED / 8 {
            return Err(too_large());
        }
        let mut words = text.split_whitespace();
        match words.next().filter(|word| *word == MAGIC).and_then(|_| words.next()?.parse::<u32>().ok()) {
            Some(FORMAT) => {}
            Some(later) if later > FORMAT => {
                let message = format!("the bundle is in format {later}");
                return Err(Error::new(Code::TooNew, message, "Install a newer brain."));
            }
            _ => return Err(invalid("that is not a knit bundle")),
        }
        let damaged = || invalid("the bundle is damaged");
        let bytes = BASE64_STANDARD.decode(words.collect::<String>()).map_err(|cause| damaged().with_source(cause))?;
        let (nonce, sealed) = bytes.split_first_chunk::<24>().ok_or_else(damaged)?;
        let header = format!("{MAGIC} {FORMAT}");
        // The cipher gives no reason, by design.
        let plain =
            code.cipher().decrypt(&(*nonce).into(), Payload { msg: sealed, aad: header.as_bytes() }).map_err(|_| {
                invalid("the code does not open this bundle: it is the wrong code, or the bundle is damaged")
            })?;
        let bundle: Self = serde_json::from_slice(&plain)
            .map_err(|cause| invalid("the bundle's content is damaged").with_source(cause))?;
        if bundle.expires < now {
            return Err(Error { code: Code::Expired, ..invalid(&format!("the share expired at {}", bundle.expires)) });
        }
        if bundle.files.len() > MAX_FILES {
            return Err(too_large());
        }
        let is_note = |file: &Shared| may_travel(&file.path) && !file.text.contains('\0');
        if !is_plain_name(&bundle.project) || !bundle.files.iter().all(is_note) {
            let error = invalid("the bundle holds something other than notes inside one project");
            return Err(Error { code: Code::OutsideRoot, ..error });
        }
        Ok(bundle)
    }
}

/// The frontmatter that travels: only what names and describes the note.
pub fn preface(note: &Note, mut allows: impl FnMut(&str, &str) -> bool) -> String {
    let fields = &note.frontmatter;
    let tags = fields.list("tags").collect::<Vec<_>>().join(", ");
    let values = [
        ("name", fields.text("name")),
        ("description", fields.text("description")),
        ("type", fields.text("type")),
        ("tags", Some(&*tags)),
    ];
    let given = values.into_iter().filter_map(|(key, value)| Some((key, one_line(value?))));
    let given: Vec<_> = given.filter(|(_, value)| !value.is_empty()).collect();
    let allowed: Vec<_> = given.iter().filter(|(key, value)| allows(key, value)).collect();
    let written = note.text()[fields.inner.clone()].replace("\r\n", "\n");
    let block = if allowed.len() == given.len() && is_plain(&written) {
        written
    } else {
        allowed.iter().map(|(key, value)| format!("{key}: {}\n", quote(value))).collect()
    };
    if block.is_empty() { block } else { format!("---\n{block}---\n") }
}

/// Whether each line of a frontmatter holds one of the fields that travel, and nothing else, so that the block can go as it was written.
fn is_plain(lines: &str) -> bool {
    let mut keys = HashSet::new();
    lines.lines().all(|line| {
        let key = line.split(':').next().unwrap_or_default();
        let is_known =
            ["name", "description", "type", "tags", "  type"].contains(&key) || line.trim_end() == "metadata:";
        is_known && keys.insert(key.trim()) && !line.contains('#')
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::note::tests::seeded;

    fn sealed(project: &str, path: &str, code: &ShareCode) -> String {
        let (sender, files) =
            (Sender { id: "s".into(), name: "Sam".into() }, vec![Shared { path: path.into(), text: "- x\n".into() }]);
        let bundle = Bundle {
            id: "b".into(),
            sender,
            project: project.into(),
            sequence: 1,
            created: Timestamp::MIN,
            expires: Timestamp::MAX,
            absorbed: vec![],
            files,
        };
        Bundle::seal(&crate::checks::secrets::Masker::default().release(bundle).unwrap(), code).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn a_mangled_bundle_or_code_opens_unchanged_or_not_at_all(path in "(\\.|/|\\\\|a|é|\\.md| |~){1,7}", at in 0..400_usize, cut in 0..3_usize, typed in "\\PC{0,3}") {
            let code = ShareCode::fresh().unwrap();
            let mangle = |text: &str| [&text[..at % text.len()], &typed, text.get(at % text.len() + cut..).unwrap_or("")].concat();
            let sealed = sealed("shop", &path, &code);
            let open = |text: &str, code: &str| Bundle::open(text, &ShareCode::parse(code)?, Timestamp::UNIX_EPOCH);
            let (whole, code) = (&sealed, &code.to_string());
            for opened in [open(whole, code), open(&mangle(whole), code), open(whole, &mangle(code))].into_iter().flatten() {
                let is_below = |part| matches!(part, std::path::Component::Normal(_));
                prop_assert_eq!(&opened.files[0].path, &path);
                prop_assert!(std::path::Path::new(&path).components().all(is_below));
            }
        }
    }

    #[test]
    fn a_bundle_can_name_only_markdown_inside_its_project() {
        let code = ShareCode::fresh().unwrap();
        let open = |project, path| {
            Bundle::open(&sealed(project, path, &code), &code, Timestamp::UNIX_EPOCH).map_err(|error| error.code).err()
        };
        assert_eq!(open("shop", "deep/facts.md"), None);
        for path in
            ["../x.md", "/x.md", "a//x.md", "..\\x.md", ".git/x.md", ".claude/rules/x.md", "x.sh", "log/x.md", "a\n.md"]
        {
            assert_eq!(open("shop", path), Some(Code::OutsideRoot), "{path}");
        }
        assert_eq!(open("../life", "x.md"), Some(Code::OutsideRoot));
    }
}
