//! The answers of the Notes tab's jobs.

use super::{
    reader::RenderedNote,
    tree::{Order, TreeRow},
};
use crate::{ops::restructure::organise::relocate::MovePlan, text::note::NoteId, tui::view::Row};

/// How a note is first shown.
#[derive(Default)]
pub struct Opening {
    pub line: Option<usize>,
    /// To be marked.
    pub words: Vec<String>,
}

pub enum Message {
    Rendered(Box<RenderedNote>, Opening),
    SortBy(Order),
    Highlighted(NoteId, Option<Vec<Row>>),
    /// The names that match, and the key of the row to keep selected.
    Found(Vec<TreeRow>, Option<String>),
    ReadToCopy(String),
    MovePlanned(Box<MovePlan>),
    /// With the note to show, and what to say.
    Organised(Option<NoteId>, String),
}
