//! A type for each kind of id that is text, so that one cannot be stored or passed in place of another.
//!
//! Each is written to JSON as a plain string, and reads as a `&str`. A function that looks up what a person typed
//! takes a `&str`, since that may be any text.

use serde::{Deserialize, Serialize};

macro_rules! text_ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, other: &&str) -> bool {
                self.0 == *other
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

text_ids! {
    /// A proposal in the inbox.
    ProposalId,
    /// A question within a proposal.
    QuestionId,
    /// A run of changed lines within a proposal or a change.
    HunkId,
    /// Edits within a proposal that belong together.
    MoveId,
    /// Something that the gate found in a rewrite.
    GateFindingId,
    /// One event that some findings are about, such as a removed rule.
    LossId,
    /// A change in which agents get some text, or in who can read it.
    EffectId,
    /// Something that doctor found.
    DoctorFindingId,
    /// Two facts or notes that repeat or contradict each other.
    PairId,
    /// A suggested link.
    SuggestionId,
    /// A row of the agenda.
    AgendaItemId,
    /// One bundle that was shared with a teammate.
    ShareId,
    /// One installation of `brain`, as teammates know it.
    SenderId,
    /// One conversation, as its agent names it.
    ConversationId,
    /// One piece of the observer's advice.
    AdviceId,
}
