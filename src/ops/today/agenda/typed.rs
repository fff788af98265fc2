//! The agenda's rows for what the person keeps typing.

use super::item::{Item, Place};
use crate::{
    ops::conversations::learn::Suggestion,
    store::Store,
    sys::display::{clip, count, one_line},
};

pub fn item(store: &Store, suggestion: &Suggestion) -> Item {
    let words = clip(suggestion.text.trim_end_matches('.'), 46);
    let conversations = count(suggestion.conversations, "conversation");
    let title = match suggestion.conversations {
        1 => format!("You asked to remember “{words}”"),
        _ => format!("You typed “{words}” in {conversations}"),
    };
    let detail = match (&suggestion.saved_in, &suggestion.obstacle) {
        (None, _) => format!("save as a {} for {}", suggestion.kind.saved_as(), suggestion.scope()),
        (_, None) => "saved, and still typed".into(),
        (_, Some(_)) => "saved where it does not load".into(),
    };
    let item = Item::new(format!("learn-{}", suggestion.id), title, Place::Typed(suggestion.id.clone()));
    Item { detail, count: suggestion.conversations, ..item }
        .saying("words", suggestion.words_to_save())
        .saying("saved", suggestion.standing(store).unwrap_or_default())
        .listing("why", suggestion.obstacle.iter().map(|obstacle| obstacle.message.clone()))
        .listing("you typed", suggestion.examples.iter().map(|example| one_line(&example.text)))
}
