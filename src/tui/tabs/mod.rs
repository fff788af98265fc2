//! The tabs. Each has a state that implements `Tab` and `TabKeys`, and one line in [`all`]. No tab imports another:
//! one that wants a note shown returns a `Destination`.

mod context;
mod doctor;
mod history;
mod learn;
mod map;
mod notes;
mod recall;
mod review;
mod system;
mod today;

use super::{
    keys::Binding,
    tab::{Tab, TabAction, TabKeys},
};

pub struct ListedTab {
    pub name: &'static str,
    pub state: Box<dyn Tab>,
    pub keys: Vec<Binding<TabAction>>,
}

fn listed<T: TabKeys + Default>(name: &'static str) -> ListedTab {
    ListedTab { name, state: Box::<T>::default(), keys: T::keys().into_iter().map(|key| key.binding).collect() }
}

/// The number key that goes to the tab at a position: they are numbered as they stand, like a keyboard's top row.
pub fn digit(at: usize) -> &'static str {
    "1234567890".get(at..=at).unwrap_or_default()
}

/// The tabs in the order of the header. The first is where Esc leads.
pub fn all() -> Vec<ListedTab> {
    vec![
        listed::<today::TodayTab>("Today"),
        listed::<notes::NotesTab>("Notes"),
        listed::<recall::RecallTab>("Recall"),
        listed::<review::ReviewTab>("Review"),
        listed::<context::ContextTab>("Context"),
        listed::<doctor::DoctorTab>("Doctor"),
        listed::<map::MapTab>("Map"),
        listed::<history::HistoryTab>("History"),
        listed::<system::SystemTab>("System"),
        listed::<learn::LearnTab>("Learn"),
    ]
}
