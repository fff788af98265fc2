//! The lanes on which jobs run, and which of them are busy.

/// Each lane is one worker thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// Writes and reloads. Every job runs, in order.
    Disk,
    /// Short reads that a key needs, such as a note to edit. They do not queue behind a reload.
    Read,
    /// Calls to a model or a server, which may take long.
    Network,
    /// On this lane and those below, a newer job replaces the waiting ones, and an older one's result is dropped.
    Search,
    Detail,
    Highlight,
    /// Reads conversations, to count what they used.
    Usage,
    Check,
    /// Reads the agents' transcripts.
    Conversations,
    /// Reads repositories' histories for the checks, which never wait for it.
    History,
}

pub const LANES: usize = Lane::History as usize + 1;

impl Lane {
    pub fn runs_every_job(self) -> bool {
        matches!(self, Self::Disk | Self::Read | Self::Network)
    }

    /// Whether later keys wait for a job's answer, since it may open the screen that they were typed for.
    pub fn holds_input(self) -> bool {
        matches!(self, Self::Disk | Self::Read)
    }
}

/// Numbers the jobs of each lane, to tell whether the latest has been answered.
#[derive(Default)]
pub struct Tickets {
    issued: [u64; LANES],
    answered: [u64; LANES],
}

impl Tickets {
    pub fn issue(&mut self, lane: Lane) -> u64 {
        self.issued[lane as usize] += 1;
        self.issued[lane as usize]
    }

    pub fn answer(&mut self, lane: Lane, ticket: u64) {
        self.answered[lane as usize] = ticket;
    }

    pub fn is_busy(&self, lane: Lane) -> bool {
        self.answered[lane as usize] < self.issued[lane as usize]
    }

    pub fn is_idle(&self) -> bool {
        self.answered == self.issued
    }
}
