//! What tabs and flows are written with. Each imports all of it, and names only its own operations and types.

pub use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};

pub use super::{
    command::{Command, Destination, Opening, TabId},
    edit::EditorChoice,
    jobs::Lane,
    keys::{Binding, KeyHints, Motion, Navigation, Pointer, bind},
    snapshot::{Context, Snapshot, Touches},
    tab::{Draw, Key, RowMark, Tab, TabKeys, TabStatus, WaitsFor},
    theme::Theme,
    view::{
        Completion, Dialog, Emphasis, Field, List, Pager, Panes, Row, Screen, bar, cut_bottom, cut_left, cut_right,
        cut_top, explain, fit, raw, split, spread, text, tick_box,
    },
};
