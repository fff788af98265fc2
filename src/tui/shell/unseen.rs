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
    is_next_row_expected: bool,
    /// The tab whose selected row followed such an action.
    follows_closing: Option<usize>,
    /// How many of the inputs that wait were typed before the latest such row was on screen.
    blind_inputs: usize,
    /// The input that was handled last was one of those, and so chooses nothing.
    is_blind: bool,
    /// The message line shows [`REFUSAL`].
    is_refusing: bool,
}

impl UnseenRows {
    /// Takes note of what a reload did to the selected row. A change that the person made to it is no surprise.
    pub fn compare(&mut self, tab: TabId, rows: [Option<RowMark>; 2], is_own_write: bool, waiting_inputs: usize) {
        let is_unseen = match rows {
            [_, None] => false,
            [None, Some(_)] => true,
            [Some(before), Some(now)] => before.id != now.id || !is_own_write && before.version != now.version,
        };
        if is_unseen {
            self.tabs.insert(tab.0);
            self.blind_inputs = waiting_inputs;
            self.follows_closing = (is_own_write && std::mem::take(&mut self.is_next_row_expected)).then_some(tab.0);
        }
    }

    pub fn expect_next_row(&mut self, is_expected: bool) {
        self.is_next_row_expected = is_expected;
    }

    /// To be called before each input is handled. Says whether it answers a refusal that the person has seen.
    pub fn begin_input(&mut self) -> bool {
        self.is_blind = self.blind_inputs > 0;
        self.blind_inputs = self.blind_inputs.saturating_sub(1);
        std::mem::take(&mut self.is_refusing) && !self.is_blind
    }

    /// The person has gone to the tab's selected row.
    pub fn choose(&mut self, tab: TabId) {
        if !self.is_blind {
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
