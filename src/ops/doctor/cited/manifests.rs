//! The targets and versions that a checkout's manifests declare.

use std::collections::BTreeMap;

use crate::{
    store::past::WorkingCopy,
    sys::encoding,
    text::code::{
        is_manifest,
        targets::{Runner, Targets},
        versions::{self, Version},
    },
};

/// A repository with more is not judged by them, since one that was left unread might have the thing.
const MAX_MANIFESTS: usize = 2_000;

/// What all the manifests of a checkout declare, each with its path. The top folder's come first.
#[derive(Default)]
pub struct Manifests {
    pub targets: BTreeMap<Runner, Vec<(String, Targets)>>,
    pub versions: BTreeMap<String, Vec<(String, Version)>>,
    pub is_incomplete: bool,
}

impl Manifests {
    pub fn read(copy: &WorkingCopy) -> Self {
        let mut paths: Vec<_> = copy.files.iter().filter(|path| is_manifest(path)).collect();
        paths.sort_by_key(|path| path.matches('/').count());
        let mut all = Self { is_incomplete: paths.len() > MAX_MANIFESTS, ..Self::default() };
        for path in paths.into_iter().take(MAX_MANIFESTS) {
            let Some(bytes) = copy.read(path) else {
                all.is_incomplete |= copy.has(path);
                continue;
            };
            let text = encoding::decode(&bytes);
            if let Some(runner) = Runner::of_manifest(path) {
                all.targets.entry(runner).or_default().push((path.clone(), Targets::parse(runner, &text)));
            }
            for version in versions::parser_for(path).map(|parse| parse(&text)).unwrap_or_default() {
                all.versions.entry(version.package.clone()).or_default().push((path.clone(), version));
            }
        }
        all
    }
}
