//! The tabs. Each is a folder with a state that implements `Tab`, its own actions, keys and messages, and one line in
//! [`all`]. No tab imports another: one that wants a note shown returns a `Destination`.

mod context;
mod doctor;
mod history;
mod map;
mod notes;
mod recall;
mod review;
mod system;
mod today;

use super::tab::AnyTab;

/// In the order of the header. The first is where Esc leads.
pub fn all() -> Vec<Box<dyn AnyTab>> {
    vec![
        Box::<today::TodayTab>::default(),
        Box::<notes::NotesTab>::default(),
        Box::<recall::RecallTab>::default(),
        Box::<review::ReviewTab>::default(),
        Box::<context::ContextTab>::default(),
        Box::<doctor::DoctorTab>::default(),
        Box::<map::MapTab>::default(),
        Box::<history::HistoryTab>::default(),
        Box::<system::SystemTab>::default(),
    ]
}
