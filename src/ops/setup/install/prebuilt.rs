//! Fetches a release's binary from where its source publishes it, and checks it against the signed checksums.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use semver::Version;

use super::{Receipt, release::refusal};
use crate::sys::{
    error::{Error, IoContext, Result},
    files::{self, Durability},
    hash::Hash,
    net, process,
};

const CHECKSUMS: &str = "SHA256SUMS";
/// A signature made for anything else, such as a commit, does not count.
const NAMESPACE: &str = "brain-release";
const MAX_LIST: u64 = 1 << 20;
const MAX_BINARY: u64 = 512 << 20;
const TIMEOUT: Duration = Duration::from_secs(60);

/// Where a git remote's releases are, without its user name or password. A folder has none.
fn releases_of(source: &str) -> Option<String> {
    let (scheme, place) = match source.split_once("://") {
        Some((scheme @ ("http" | "https"), place)) => (scheme, place.split_once('/')?),
        Some(("ssh" | "git", place)) => ("ssh", place.split_once('/')?),
        Some(_) => return None,
        None => ("ssh", source.split_once(':').filter(|(host, _)| !host.contains('/'))?),
    };
    let (host, path) = (place.0.rsplit('@').next()?, place.1.trim_matches('/').trim_end_matches(".git"));
    let site =
        if scheme == "ssh" { format!("https://{}", host.split(':').next()?) } else { format!("{scheme}://{host}") };
    Some(format!("{site}/{path}/releases/download"))
}

/// The version is in the name, so that the signed list of an older release cannot pass for this one's.
fn binary_name(version: &Version) -> String {
    let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
    format!("brain-{version}-{}-{system}", std::env::consts::ARCH)
}

/// The verified binary, in `dir`. `None` if there is none to be had, which leaves building. One that is published and
/// fails a check is an error.
pub fn fetch(receipt: &Receipt, version: &Version, dir: &Path, mut say: impl FnMut(String)) -> Result<Option<PathBuf>> {
    let (Some(releases), Some(signers)) = (receipt.source.as_deref().and_then(releases_of), &receipt.signers) else {
        return Ok(None);
    };
    let download = |name: &str, limit| net::download(&format!("{releases}/v{version}/{name}"), limit, &|_, _| {});
    let signed_list =
        download(CHECKSUMS, MAX_LIST).and_then(|list| Ok((list, download(&format!("{CHECKSUMS}.sig"), MAX_LIST)?)));
    let report = |error: &Error| say(format!("No signed binary was found ({}), so it is built here.", error.message));
    let Ok((list, signature)) = signed_list.inspect_err(report) else { return Ok(None) };
    let list = String::from_utf8_lossy(&list);
    let refused = |why: &str| refusal(&format!("the binary of {version}"), why);
    if !is_signed(&list, &signature, signers, dir)? {
        return Err(refused("its checksums are not signed by a pinned signer"));
    }
    let name = binary_name(version);
    let sums = list.lines().filter_map(|line| line.split_once(' '));
    let Some((checksum, _)) = sums.into_iter().find(|(_, file)| file.trim_start_matches([' ', '*']) == name) else {
        say("There is no binary for this system, so it is built here.".into());
        return Ok(None);
    };
    say(format!("Downloading {name}."));
    let bytes = download(&name, MAX_BINARY)?;
    if Hash::of(&bytes).to_string() != checksum {
        return Err(refused("it does not have the checksum that was signed"));
    }
    let file = dir.join("brain");
    files::write_private(&file, &bytes, Durability::Synced)?;
    fs::set_permissions(&file, fs::Permissions::from_mode(0o700)).during("write", &file)?;
    let trial = process::run(Command::new(&file).args(["--json", "version"]), "", TIMEOUT);
    if !trial.is_ok_and(|finished| finished.succeeded) {
        say("That binary does not run on this system, so it is built here.".into());
        return Ok(None);
    }
    Ok(Some(file))
}

fn is_signed(list: &str, signature: &[u8], signers: &str, dir: &Path) -> Result<bool> {
    let (signature_file, signers_file) = (dir.join("signature"), dir.join("signers"));
    files::write_private(&signature_file, signature, Durability::Lazy)?;
    files::write_private(&signers_file, signers.as_bytes(), Durability::Lazy)?;
    let ssh_keygen = |args: &[&str], input: &str| {
        let mut command = Command::new("ssh-keygen");
        process::run(command.args(args).arg("-s").arg(&signature_file).arg("-f").arg(&signers_file), input, TIMEOUT)
    };
    let found = ssh_keygen(&["-Y", "find-principals"], "")?;
    let Some(signer) = found.stdout.lines().next().filter(|_| found.succeeded) else { return Ok(false) };
    Ok(ssh_keygen(&["-Y", "verify", "-n", NAMESPACE, "-I", signer], list)?.succeeded)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_address_comes_from_the_remote() {
        let releases = Some("https://forge.test/sam/brain/releases/download".to_owned());
        for source in [
            "https://sam:pw@forge.test/sam/brain.git",
            "git@forge.test:sam/brain.git",
            "ssh://git@forge.test:22/sam/brain/",
        ] {
            assert_eq!(super::releases_of(source), releases, "{source}");
        }
        assert_eq!(["/home/sam/a:b", "file:///srv/brain"].map(super::releases_of), [None, None]);
    }
}
