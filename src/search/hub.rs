//! Fetches a model's file from Hugging Face, and checks that it is the one expected.

use crate::sys::{
    error::{Code, Error, Result},
    hash::Hash,
    net,
};

const MAX_FILE: u64 = 512 << 20;

pub struct HubFile {
    pub model: &'static str,
    pub revision: &'static str,
    pub path: &'static str,
    pub sha256: &'static str,
}

impl HubFile {
    /// `offline` says what to do without a connection.
    pub fn fetch(&self, offline: &str, progress: &dyn Fn(usize, usize)) -> Result<Vec<u8>> {
        let hub = net::variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let url = format!("{}/{}/resolve/{}/{}", hub.trim_end_matches('/'), self.model, self.revision, self.path);
        let bytes = net::download(&url, MAX_FILE, progress)
            .map_err(|error| Error { hint: format!("{} {offline}", error.hint), ..error })?;
        if Hash::of(&bytes).to_string() != self.sha256 {
            let message = format!("{} from {} is not the file that was expected", self.path, net::host(&url));
            return Err(Error::new(Code::Damaged, message, offline));
        }
        Ok(bytes)
    }
}
