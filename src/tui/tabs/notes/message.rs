//! The answers of the Notes tab's jobs.

use super::{reader::RenderedNote, tree::TreeRow};
use crate::{ops::organise::relocate::MovePlan, text::note::NoteId, tui::view::Row};

pub enum Message {
    /// With the line to scroll to.
    Rendered(Box<RenderedNote>, Option<usize>),
    Highlighted(NoteId, Option<Vec<Row>>),
    /// The names that match, and the note to keep selected.
    Found(Vec<TreeRow>, Option<NoteId>),
    ReadToCopy(String),
    MovePlanned(Box<MovePlan>),
    /// With the note to show, and what to say.
    Organised(Option<NoteId>, String),
}
