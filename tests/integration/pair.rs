//! Two people on one project.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};

use crate::run::*;

pub const FACTS: &str = "projects/shop/facts.md";

pub struct Sent {
    pub code: String,
    pub file: String,
    pub report: Value,
}

pub fn person(name: &str, facts: &str) -> Home {
    let home = Home::with(&[(FACTS, facts)]);
    home.write(home.dir.join(".gitconfig"), format!("[user]\nname = {name}\nemail = x@example.com\n"));
    home
}

impl Home {
    pub fn share_with(&self, more: &[&str]) -> Sent {
        let file = self
            .dir
            .join(format!("bundle-{}", std::fs::read_dir(&self.dir).unwrap().count()))
            .to_str()
            .unwrap()
            .to_owned();
        let report = self.ok(&[&["knit", "share", "shop", "--yes", "--file", &file], more].concat());
        Sent { code: report["code"].as_str().unwrap().into(), file, report }
    }

    pub fn share(&self) -> Sent {
        self.share_with(&[])
    }

    #[track_caller]
    pub fn pull(&self, sent: &Sent) -> Value {
        self.ok(&["knit", "pull", &sent.code, "--file", &sent.file])
    }

    /// Pulls, answers the conflicts in order, and applies.
    #[track_caller]
    pub fn absorb(&self, sent: &Sent, answers: &[&str]) -> Value {
        let pulled = self.pull(sent);
        let conflicts = column(&pulled["conflicts"], "id");
        assert_eq!(conflicts.len(), answers.len(), "{pulled}");
        conflicts.iter().zip(answers).for_each(|(id, keep)| _ = self.ok(&["knit", "resolve", id, "--keep", keep]));
        self.ok(&["inbox", "accept", pulled["proposal"].as_str().unwrap()]);
        pulled
    }
}

impl Sent {
    /// Opens the bundle by the documented format, without the program's help.
    pub fn decrypted(&self) -> String {
        let sealed = std::fs::read_to_string(&self.file).unwrap();
        let bytes = BASE64_STANDARD.decode(sealed.strip_prefix("brain-knit 1\n").unwrap().replace('\n', "")).unwrap();
        let key: [u8; 32] =
            BASE64_URL_SAFE_NO_PAD.decode(self.code.strip_prefix("knit1-file-").unwrap()).unwrap().try_into().unwrap();
        let (nonce, msg) = bytes.split_first_chunk::<24>().unwrap();
        String::from_utf8(
            XChaCha20Poly1305::new(&key.into())
                .decrypt(&(*nonce).into(), Payload { msg, aad: b"brain-knit 1" })
                .unwrap(),
        )
        .unwrap()
    }
}
