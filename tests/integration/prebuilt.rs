//! Installing and updating from a signed binary. A loopback server plays the forge, with git's plain HTTP protocol.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    engine::Site,
    server::{Response, Server, reply},
};

const TOP: &str = env!("CARGO_MANIFEST_DIR");
/// It stands for `brain`, and notes each command that it is given.
const BINARY: &str = "#!/bin/sh\necho \"$*\" >>\"$HOME/prebuilt-calls\"\necho '{\"version\": \"9.0.0\"}'\n";

struct Forge {
    site: Site,
    url: String,
    downloads: PathBuf,
}

fn binary_name() -> String {
    let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
    format!("brain-9.0.0-{}-{system}", std::env::consts::ARCH)
}

impl Forge {
    /// With the tag v9.0.0, and as yet no binary.
    fn new() -> Self {
        let site = Site::signed();
        site.release("9.0.0", "good", "");
        site.git(&["update-server-info"]);
        let served = site.home.dir.join("source/.git");
        let downloads = served.join("releases/download/v9.0.0");
        let server = Server::start(move |request, _| {
            let path = request.head.split([' ', '?']).nth(1).unwrap().trim_start_matches("/sam/brain");
            // The server hands over a request in lower case.
            let path = path.replace("sha256sums", "SHA256SUMS").replace("/head", "/HEAD");
            fs::read(served.join(path.trim_start_matches(".git").trim_start_matches('/')))
                .map_or(reply(404, ""), Response::Bytes)
        });
        let url = format!("{}/sam/brain.git", server.url);
        site.home.ok(&["install", "--yes", "--source", &url]);
        Self { site, url, downloads }
    }

    fn publish(&self, name: &str, key: &str) {
        let home = &self.site.home;
        home.write(self.downloads.join(name), BINARY);
        home.write(home.dir.join("signers"), format!("sam {}", home.read(home.dir.join(format!("{key}.pub")))));
        let signed =
            home.program(Path::new(TOP).join(".ci/sign-release")).arg(&self.downloads).args([key, "signers"]).output();
        assert!(signed.unwrap().status.success());
    }

    fn calls(&self) -> String {
        fs::read_to_string(self.site.home.dir.join("prebuilt-calls")).unwrap_or_default()
    }

    /// In a checkout of the release, with no compiler on the PATH. Returns whether it succeeded, and what it said.
    fn run_installer(&self) -> (bool, String) {
        let (home, checkout) = (&self.site.home, self.site.home.dir.join("checkout"));
        if !checkout.exists() {
            home.git_in(&home.dir, &["clone", "-q", &self.url, "checkout"]);
            fs::copy(Path::new(TOP).join("install.sh"), checkout.join("install.sh")).unwrap();
            fs::copy(home.dir.join("good.pub"), checkout.join(".allowed_signers")).unwrap();
        }
        let output = home
            .program("sh")
            .arg(checkout.join("install.sh"))
            .arg("--yes")
            .env("PATH", "/usr/bin:/bin")
            .output()
            .unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    }
}

#[test]
fn a_signed_binary_is_installed_without_building() {
    let forge = Forge::new();
    forge.publish(&binary_name(), "good");
    assert!(forge.run_installer().0);
    assert!(forge.calls().lines().any(|call| call.starts_with("install --from") && call.ends_with("--yes")));

    forge.site.update(0, "--yes");
    assert_eq!(forge.site.version(), "9.0.0");
    assert!(forge.calls().contains("selftest"));
    assert!(!forge.site.home.dir.join(".cache/brain/update/target").exists());
}

#[test]
fn a_bad_signature_or_checksum_changes_nothing_and_runs_nothing() {
    let forge = Forge::new();
    for (key, complaint) in [("evil", "not signed by a pinned signer"), ("good", "checksum that was signed")] {
        forge.publish(&binary_name(), key);
        if key == "good" {
            forge.site.home.write(forge.downloads.join(binary_name()), format!("{BINARY}# More\n"));
        }
        let (has_succeeded, said) = forge.run_installer();
        assert!(!has_succeeded, "{said}");
        assert!(said.contains(complaint), "{said}");
        assert!(forge.site.update(4, "--yes").to_string().contains(complaint));
        assert_eq!((forge.site.version(), forge.calls()), ("first".into(), String::new()));
    }
}

#[test]
fn without_a_binary_for_this_version_and_system_it_is_built() {
    let forge = Forge::new();
    assert!(forge.run_installer().1.contains("built here"));
    // The list is rightly signed, but for an older release.
    forge.publish(&binary_name().replace("9.0.0", "8.0.0"), "good");
    assert!(forge.run_installer().1.contains("built here"));
    forge.site.update(0, "--yes");
    assert_eq!((forge.site.version(), forge.calls()), ("9.0.0".into(), String::new()));
}
