//! The widgets that screens are made of. Each keeps its own selection or scroll position and knows nothing of tabs or
//! commands. `diff` and `markdown` turn text into the rows that a `Pager` shows, which is work for a job.

pub mod checklist;
mod completion;
mod dialog;
pub mod diff;
mod field;
mod highlight;
mod list;
pub mod markdown;
mod pager;
mod prompt;
mod screen;
mod sides;
mod spans;

pub use self::{
    completion::Completion,
    dialog::{Dialog, DialogStep},
    field::{Field, edit_by_grapheme},
    highlight::Highlighter,
    list::{List, Panes},
    pager::{Pager, Row, explain},
    screen::{Emphasis, Screen, cut_bottom, cut_left, cut_right, cut_top, split},
    sides::{ComparedText, SideBySide},
    spans::{bar, fit, fuzzy, raw, spread, text, tick_box},
};
