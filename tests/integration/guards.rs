//! Reports, hooks and the installer leak nothing, and do all of a job or none of it.
