//! Work that touches the disk or the network, described as a value for a worker thread to run.

use super::snapshot::{Snapshot, Touches};
use crate::sys::error::Result;

/// Each lane is one worker thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// Writes and reloads. Every job runs, in order.
    Disk,
    /// Short reads that a key needs, such as a note to edit. They do not queue behind a reload.
    Read,
    /// Calls to a model or a server, which may take long.
    Network,
    /// From here on, a newer job replaces those that wait, and the answer to an older one is dropped.
    Search,
    Detail,
    Highlight,
    Check,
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

/// What a job that succeeded answers. The shell shows the error of one that failed.
pub enum Reply<M> {
    /// A sentence for the message line.
    Say(String),
    /// For whoever started the job.
    Message(M),
}

/// Sends a message while the job is still running.
pub type Reporter<'a, M> = &'a (dyn Fn(M) + Sync);

type Work<M> = Box<dyn FnOnce(&Snapshot, Reporter<M>) -> Result<Reply<M>> + Send>;

pub struct Job<M> {
    pub lane: Lane,
    /// What has to be read again afterwards, whether or not it succeeded.
    pub touches: Option<Touches>,
    pub work: Work<M>,
}

impl<M: 'static> Job<M> {
    pub fn new(
        lane: Lane,
        touches: Option<Touches>,
        work: impl FnOnce(&Snapshot, Reporter<M>) -> Result<Reply<M>> + Send + 'static,
    ) -> Self {
        Self { lane, touches, work: Box::new(work) }
    }

    pub fn map<N: 'static>(self, wrap: impl Fn(M) -> N + Send + Sync + 'static) -> Job<N> {
        let work = self.work;
        Job::new(self.lane, self.touches, move |snapshot, report| {
            Ok(match work(snapshot, &|message| report(wrap(message)))? {
                Reply::Say(sentence) => Reply::Say(sentence),
                Reply::Message(message) => Reply::Message(wrap(message)),
            })
        })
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
