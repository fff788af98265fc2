//! The hourly timer that drains the queue: a systemd user unit, or a launchd agent.

use std::{path::PathBuf, process::Command, time::Duration};

use crate::{
    agents,
    sys::{installation::Layout, log::OrLog, paths::Paths, process},
};

const LABEL: &str = "brain.drain";
const UNIT: &str = "brain-drain";
/// A timer starts with a bare environment, so these and the agents' own are written into it, if they are set. A proxy's
/// address may hold a password, so only its owner can read the file.
const PASSED_VARIABLES: &str = "XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_CONFIG_HOME PATH \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO";

pub fn manager() -> &'static str {
    if cfg!(target_os = "macos") { "launchctl" } else { "systemctl" }
}

pub fn files(paths: &Paths) -> Vec<(PathBuf, Vec<u8>)> {
    let program = Layout::of(paths).program().to_string_lossy().into_owned();
    let names = PASSED_VARIABLES.split_whitespace().chain(agents::folder_variables());
    let variables = names.filter_map(|name| Some((name, std::env::var(name).ok()?)));
    if cfg!(target_os = "macos") {
        let xml = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;");
        let variables: String =
            variables.map(|(name, value)| format!("<key>{name}</key><string>{}</string>", xml(&value))).collect();
        let program = xml(&program);
        let plist = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n<key>Label</key><string>{LABEL}</string>\n\
             <key>ProgramArguments</key><array><string>{program}</string><string>drain</string></array>\n\
             <key>StartInterval</key><integer>3600</integer>\n\
             <key>EnvironmentVariables</key><dict>{variables}</dict>\n</dict></plist>\n"
        );
        return vec![(paths.home.join(format!("Library/LaunchAgents/{LABEL}.plist")), plist.into())];
    }
    let quoted = |text: &str| {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%").replace('\n', "\\n"))
    };
    let variables: String =
        variables.map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}")))).collect();
    let dir = paths.config.with_file_name("systemd/user");
    let head = "[Unit]\nDescription=Work through the queue of brain\n\n";
    let service = format!("{head}[Service]\nType=oneshot\n{variables}ExecStart={} drain\n", quoted(&program));
    let timer = format!("{head}[Timer]\nOnCalendar=hourly\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n");
    vec![(dir.join(format!("{UNIT}.service")), service.into()), (dir.join(format!("{UNIT}.timer")), timer.into())]
}

fn run_manager(args: &[&str]) -> bool {
    process::run(Command::new(manager()).args(args), "", Duration::from_secs(10))
        .or_log("run the service manager")
        .is_some_and(|finished| finished.succeeded)
}

pub fn is_running() -> bool {
    if cfg!(target_os = "macos") {
        run_manager(&["list", LABEL])
    } else {
        run_manager(&["--user", "is-active", &format!("{UNIT}.timer")])
    }
}

/// The first of [`files`]. It exists while the timer is installed.
pub fn main_file(paths: &Paths) -> PathBuf {
    files(paths).remove(0).0
}

/// Returns whether the service manager did it.
pub fn set_running(paths: &Paths, is_on: bool) -> bool {
    let (launchd_verb, systemd_verb) = if is_on { ("load", "enable") } else { ("unload", "disable") };
    if cfg!(target_os = "macos") {
        return run_manager(&[launchd_verb, &main_file(paths).to_string_lossy()]);
    }
    run_manager(&["--user", "daemon-reload"])
        && run_manager(&["--user", systemd_verb, "--now", &format!("{UNIT}.timer")])
}
