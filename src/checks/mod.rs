//! The two checks that guard a person's notes. Both take text and return findings; neither reads or writes a file.
//!
//! [`gate`] finds what a rewrite loses or changes. [`secrets`] finds credentials, and masks whatever leaves `brain`.

pub mod gate;
pub mod hidden;
pub mod secrets;
