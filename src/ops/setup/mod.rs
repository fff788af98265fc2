//! Putting `brain` on a machine: [`install`] and update it, [`connect`] agents to it, and change its [`config`].

pub mod config;
pub mod connect;
pub mod install;
