//! What memory does for a running agent: in its [`conversation`], through the tools in [`scoped`], and as the second
//! opinion of [`observe`].

pub mod conversation;
pub mod observe;
pub mod scoped;
