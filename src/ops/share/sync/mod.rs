//! `push`, `sync` and `leakcheck`: one person's trunk on several machines, through its git remote.
//!
//! A sync has two halves. `receive` fetches and merges, with `merge`, `fields` and `interleave` for a note that both
//! machines changed. `push` checks every outgoing commit with `private` and `leaks`, and sends it. `marks` says what is
//! private, and `listings` which lines of an index give that away. [`SyncPlan`] joins the halves, and stops between them
//! so that the person can be asked before a first push.
//!
//! An agent's own memory goes along as a copy in the trunk, once the person has chosen that in `opting`. `ties` joins
//! each folder to its copy, and `exchange` keeps the two in step. `namesakes` keeps two machines' projects of
//! one name apart. `setup` gives the trunk its remote, and does the first sync.

mod exchange;
mod fields;
mod interleave;
pub mod leaks;
mod listings;
mod marks;
mod merge;
mod namesakes;
pub mod opting;
pub mod private;
mod push;
mod receive;
pub mod setup;
mod ties;

pub use self::push::{PushPlan, SyncPlan};
