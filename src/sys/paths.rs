//! Where things live. Read from the environment once, then passed down as a value.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use super::error::{Code, Error, IoContext, Result};

/// One value of a variable that moves an agent's folder, as people keep one for each of their accounts.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Account {
    pub variable: String,
    /// `None` if the variable is not set.
    pub folder: Option<PathBuf>,
    /// When it was first watched.
    pub since: jiff::Timestamp,
    /// `brain` has run under it. Otherwise it is watched only while the settings name it.
    pub was_used: bool,
}

#[derive(Debug, Clone)]
pub struct Paths {
    pub home: PathBuf,
    /// Before links were resolved, which is how notes spell it.
    pub home_as_given: PathBuf,
    pub cwd: PathBuf,
    pub data: PathBuf,
    pub state: PathBuf,
    pub cache: PathBuf,
    pub config: PathBuf,
    /// Where the machine's own folders are, such as `etc`.
    pub system: PathBuf,
    /// Those that are watched, which opening a store finds out.
    pub accounts: Arc<[Account]>,
    /// The variables that name an absolute path, by which agents' folders can be moved.
    folders_by_variable: Arc<BTreeMap<OsString, PathBuf>>,
}

impl Paths {
    pub fn from_env() -> Result<Self> {
        let absolute = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let home = absolute("HOME").ok_or_else(|| {
            Error::new(Code::Config, "HOME is not set to an absolute path", "Set HOME, then try again.")
        })?;
        let cwd = env::current_dir().during("find the working directory", Path::new("."))?;
        let mut paths = Self::under(&home, &cwd);
        for (name, path) in [
            ("XDG_DATA_HOME", &mut paths.data),
            ("XDG_STATE_HOME", &mut paths.state),
            ("XDG_CACHE_HOME", &mut paths.cache),
            ("XDG_CONFIG_HOME", &mut paths.config),
        ] {
            if let Some(base) = absolute(name) {
                *path = base.join("brain");
            }
        }
        // Tests must not read the policy of the machine that they run on.
        paths.system = absolute("BRAIN_SYSTEM_ROOT").filter(|_| cfg!(debug_assertions)).unwrap_or("/".into());
        let variables = env::vars_os().map(|(name, value)| (name, PathBuf::from(value)));
        paths.folders_by_variable = Arc::new(variables.filter(|(_, path)| path.is_absolute()).collect());
        Ok(paths)
    }

    /// The default layout below `home`.
    pub fn under(home: &Path, cwd: &Path) -> Self {
        let (home_as_given, home) = (home.to_owned(), real(home));
        Self {
            home_as_given,
            cwd: real(cwd),
            data: home.join(".local/share/brain"),
            state: home.join(".local/state/brain"),
            cache: home.join(".cache/brain"),
            config: home.join(".config/brain"),
            system: home.join("system"),
            accounts: Arc::default(),
            folders_by_variable: Arc::default(),
            home,
        }
    }

    /// The folder that an environment variable names or, if it names none, `usual` in the home folder.
    pub fn movable(&self, variable: &str, usual: &str) -> PathBuf {
        self.folders_by_variable.get(OsStr::new(variable)).cloned().unwrap_or_else(|| self.home.join(usual))
    }

    /// As they would be with an account's variable.
    pub fn under_account(&self, account: &Account) -> Self {
        let mut paths = self.clone();
        let variables = Arc::make_mut(&mut paths.folders_by_variable);
        match &account.folder {
            Some(folder) => variables.insert(account.variable.clone().into(), folder.clone()),
            None => variables.remove(OsStr::new(&account.variable)),
        };
        paths
    }

    pub fn trunk(&self) -> PathBuf {
        self.data.join("trunk")
    }

    /// Where earlier versions cached the pairs. It quotes notes, so it goes when one is forgotten.
    pub fn pairs_cache(&self) -> PathBuf {
        self.cache.join("pairs.json")
    }

    /// The small repository that the demo makes.
    pub fn demo_project(&self) -> PathBuf {
        real(&self.data.join("demo/demo-shop"))
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// Resolves a path as a person types it: `~/x`, absolute, or relative to `base`.
    pub fn expand(&self, typed: &Path, base: &Path) -> PathBuf {
        typed.strip_prefix("~").map_or_else(|_| base.join(typed), |rest| self.home.join(rest))
    }

    /// Shortens a path for display.
    pub fn tilde(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(rest) if rest.as_os_str().is_empty() => "~".into(),
            Ok(rest) => format!("~/{}", rest.display()),
            Err(_) => path.display().to_string(),
        }
    }
}

/// The path with links resolved as far as it exists, so that a folder has one name before and after it is made.
pub fn real(path: &Path) -> PathBuf {
    #[cfg(target_os = "linux")]
    if is_free_of_links(path) {
        return path.components().collect();
    }
    if let Ok(found) = path.canonicalize() {
        return found;
    }
    let mut parts = path.components();
    match parts.next_back() {
        Some(Component::Normal(name)) => real(parts.as_path()).join(name),
        Some(Component::ParentDir) => real(parts.as_path()).parent().map(Path::to_owned).unwrap_or_default(),
        _ => path.to_owned(),
    }
}

/// Asks the kernel once, where `canonicalize` asks about each folder on the way. `false` may also mean unknown.
#[cfg(target_os = "linux")]
fn is_free_of_links(path: &Path) -> bool {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
    let open = || openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS);
    path.is_absolute()
        && !path.components().any(|part| part == Component::ParentDir)
        && matches!(open(), Ok(_) | Err(rustix::io::Errno::NOENT))
}
