//! Sequences of jobs and dialogs that belong to no tab. A flow keeps no state: each step's closure captures what it
//! needs from the step before.

pub mod knit;
pub mod projects;
pub mod propose;
pub mod remember;
pub mod trunk;
pub mod versions;
