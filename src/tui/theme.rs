//! Themes: a style for each role, from a small TOML file.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use itertools::Itertools;
use ratatui::style::{Color, Modifier, Style};

use crate::sys::{
    error::{Code, Error, Result},
    files,
    paths::Paths,
};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");

macro_rules! theme {
    ($($role:ident)*) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        pub struct Theme {
            $(pub $role: Style,)*
        }

        impl Theme {
            fn roles(&mut self) -> impl Iterator<Item = (&'static str, &mut Style)> {
                [$((stringify!($role), &mut self.$role),)*].into_iter()
            }
        }
    };
}

theme!(base accent muted border selection good warn bad added added_word removed removed_word found heading link code
    keyword string number comment);

impl Theme {
    /// A person's own theme, or else the built-in one of that name. Roles that it leaves out are the default's.
    pub fn load(paths: &Paths, name: &str) -> Result<Self> {
        let own = files::read_text(&paths.config.join(format!("themes/{name}.toml")))?;
        let text = own.as_deref().or(built_in(name)).ok_or_else(|| {
            Error::new(Code::Config, format!("there is no theme called `{name}`"), "Use one of these.")
                .with_choices(names(paths))
        })?;
        let hint = "Write each role like accent = \"bold cyan on #102030\".";
        Self::standard()
            .with(text)
            .map_err(|cause| Error::new(Code::Config, format!("the theme `{name}`: {cause}"), hint))
    }

    pub fn standard() -> Self {
        Self::default().with(built_in("default").unwrap_or_default()).unwrap_or_default()
    }

    fn with(mut self, text: &str) -> Result<Self, String> {
        let styles: BTreeMap<String, String> = toml::from_str(text).map_err(|cause| cause.message().to_owned())?;
        for (role, words) in styles {
            *self.roles().find(|(name, _)| *name == role).ok_or(format!("`{role}` is no role"))?.1 = style(&words)?;
        }
        Ok(self)
    }

    /// The theme for `NO_COLOR`: weight, underline and reverse only.
    pub fn colourless() -> Self {
        let mut theme = Self::standard();
        for (_, style) in theme.roles() {
            (style.fg, style.bg) = (None, None);
        }
        (theme.accent, theme.bad, theme.found) = (Style::new().bold(), Style::new().bold(), Style::new().reversed());
        [theme.added_word, theme.removed_word] = [Style::new().bold().underlined(); 2];
        (theme.muted, theme.border) = (Style::new().dim(), Style::new().dim());
        theme
    }
}

fn built_in(name: &str) -> Option<&'static str> {
    BUILT_IN.get_file(format!("{name}.toml"))?.contents_utf8()
}

pub fn names(paths: &Paths) -> Vec<String> {
    let built_in = BUILT_IN.files().map(|file| file.path().to_string_lossy().into_owned());
    let all = built_in.chain(files::names_in(&paths.config.join("themes")));
    all.filter_map(|file| Some(file.strip_suffix(".toml")?.to_owned())).sorted().dedup().collect()
}

fn style(words: &str) -> Result<Style, String> {
    let colour = |word: &str| word.parse::<Color>().map_err(|_| format!("`{word}` is no colour or style"));
    let (mut style, mut words) = (Style::new(), words.split_whitespace());
    while let Some(word) = words.next() {
        style = match word {
            "bold" => style.add_modifier(Modifier::BOLD),
            "dim" => style.add_modifier(Modifier::DIM),
            "italic" => style.add_modifier(Modifier::ITALIC),
            "underline" => style.add_modifier(Modifier::UNDERLINED),
            "reverse" => style.add_modifier(Modifier::REVERSED),
            "strike" => style.add_modifier(Modifier::CROSSED_OUT),
            "on" => style.bg(colour(words.next().unwrap_or_default())?),
            _ => style.fg(colour(word)?),
        };
    }
    Ok(style)
}

pub fn check_theme(paths: &Paths, name: &str) -> Result<()> {
    Theme::load(paths, name).map(drop)
}
