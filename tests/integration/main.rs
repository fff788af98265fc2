//! Every test that runs the real binary, in one test program.
#![allow(clippy::unwrap_used)]

mod authors;
mod carried;
mod changes;
mod choosing;
mod cited;
mod claude;
mod clients;
mod coherence;
mod compatibility;
mod context;
mod contract;
mod daily;
mod damage;
mod doctor;
mod editor;
mod engine;
mod exchanges;
mod faults;
mod gate;
mod git;
#[path = "../support/home.rs"]
mod home;
mod hooks;
mod inbox;
mod layers;
mod log;
mod loops;
mod losses;
mod manual;
mod mcp;
mod meaning;
mod minor;
mod model;
mod notes;
mod observer;
mod organise;
mod pair;
mod plugin;
mod prebuilt;
mod projects;
#[path = "../support/pty.rs"]
mod pty;
mod pull;
mod ranking;
mod recall;
mod roots;
mod run;
mod secrets;
mod semantic;
#[path = "../support/server.rs"]
mod server;
mod share;
mod slim;
mod steering;
mod sync;
mod tend;
mod terminal;
mod transaction;
mod versions;
mod wash;
mod wiring;
