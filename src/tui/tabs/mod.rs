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
    /// The number key that goes to the tab. People's fingers know these, so a new tab takes a new one.
    pub digit: &'static str,
    pub state: Box<dyn Tab>,
    pub keys: Vec<Binding<TabAction>>,
}

fn listed<T: TabKeys + Default>(digit: &'static str, name: &'static str) -> ListedTab {
    ListedTab { name, digit, state: Box::<T>::default(), keys: T::keys().into_iter().map(|key| key.binding).collect() }
}

/// The tabs in the order of the header. The first is where Esc leads.
pub fn all() -> Vec<ListedTab> {
    vec![
        listed::<today::TodayTab>("1", "Today"),
        listed::<notes::NotesTab>("2", "Notes"),
        listed::<recall::RecallTab>("3", "Recall"),
        listed::<review::ReviewTab>("4", "Review"),
        listed::<context::ContextTab>("9", "Context"),
        listed::<doctor::DoctorTab>("5", "Doctor"),
        listed::<map::MapTab>("6", "Map"),
        listed::<history::HistoryTab>("7", "History"),
        listed::<system::SystemTab>("8", "System"),
        listed::<learn::LearnTab>("0", "Learn"),
    ]
}
