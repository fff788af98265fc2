//! Keeps a deciding key from acting on a row that came under the cursor by itself.
//!
//! A key may close its row, and a reload may replace or change one. The next key was then meant for what was there
//! before, however long after it comes. So the new row takes no decision until the person has chosen it. Only a
//! row that follows a key such as accept, which always closes its own, counts as chosen once it has been drawn.

use std::collections::HashSet;

use crate::tui::{command::TabId, tab::RowMark};

pub const REFUSAL: &str =
    "This is not the row that you chose, or it has changed. Read it, and press enter to choose it.";

#[derive(Default)]
pub struct UnseenRows {
    /// The tabs whose selected row the person did not choose.
    tabs: HashSet<usize>,
    /// The last action was one that closes its row.
    pub is_next_row_expected: bool,
    /// The tab whose selected row took the place of a row that was closed.
    follows_closing: Option<usize>,
    /// How many of the waiting inputs were typed before the latest unchosen row was on screen.
    early_inputs: usize,
    /// The current input was typed before that row was on screen, and so cannot choose it.
    is_input_early: bool,
    /// The message line shows [`REFUSAL`].
    is_refusing: bool,
}

impl UnseenRows {
    /// Records whether a reload replaced or changed the selected row. The person's own change to it does not count.
    pub fn compare(&mut self, tab: TabId, rows: [Option<RowMark>; 2], is_own_write: bool, waiting_inputs: usize) {
        let is_unseen = match rows {
            [_, None] => false,
            [None, Some(_)] => true,
            [Some(before), Some(now)] => before.id != now.id || !is_own_write && before.version != now.version,
        };
        if is_unseen {
            self.tabs.insert(tab.0);
            self.early_inputs = waiting_inputs;
            self.follows_closing = (is_own_write && std::mem::take(&mut self.is_next_row_expected)).then_some(tab.0);
        }
    }

    /// To be called before each input is handled. Says whether it answers a refusal that the person has seen.
    pub fn begin_input(&mut self) -> bool {
        self.is_input_early = self.early_inputs > 0;
        self.early_inputs = self.early_inputs.saturating_sub(1);
        std::mem::take(&mut self.is_refusing) && !self.is_input_early
    }

    /// The person has gone to the tab's selected row.
    pub fn choose(&mut self, tab: TabId) {
        if !self.is_input_early {
            self.tabs.remove(&tab.0);
        }
    }

    /// Whether a decision about the tab's selected row must be refused.
    pub fn refuses(&mut self, tab: TabId) -> bool {
        if self.follows_closing == Some(tab.0) {
            self.choose(tab);
        }
        self.is_refusing = self.tabs.contains(&tab.0);
        self.is_refusing
    }
}
