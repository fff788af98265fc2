//! A verbatim excerpt of a whole conversation: what the person said first, then outcomes, failures and the rest.

use super::{Event, EventKind};
use crate::sys::{display::head, order::OrderBy};

/// Events that are held before the least telling are dropped, so that memory stays flat for any transcript.
const MAX_HELD: usize = 2_000;
const GAP: &str = "[…]\n";

pub struct Excerpt {
    limit: usize,
    /// Each with its number in the conversation.
    events: Vec<(usize, Event)>,
    seen: usize,
    pub prompts: usize,
}

impl Excerpt {
    pub fn new(limit: usize) -> Self {
        Self { limit, events: Vec::new(), seen: 0, prompts: 0 }
    }

    pub fn add(&mut self, event: Event) {
        self.prompts += usize::from(event.kind == EventKind::Prompt);
        self.events.push((self.seen, event));
        self.seen += 1;
        if self.events.len() >= MAX_HELD {
            self.trim(self.limit.saturating_mul(4));
        }
    }

    pub fn opening(&self) -> &str {
        self.events.iter().find(|(_, event)| event.kind == EventKind::Prompt).map_or("", |(_, event)| &event.text)
    }

    fn trim(&mut self, limit: usize) {
        let size = |event: &Event| event.to_string().chars().count() + GAP.chars().count();
        if self.events.iter().map(|(_, event)| size(event)).sum::<usize>() <= limit {
            return;
        }
        // One pasted log must not crowd out the rest.
        for (_, event) in &mut self.events {
            event.text = head(&event.text, (limit / 6).max(100)).into_owned();
        }
        let (events, first) = (&self.events, self.events.iter().position(|(_, event)| event.kind == EventKind::Prompt));
        let last = events.iter().rposition(|(_, event)| event.kind == EventKind::Reply);
        let rank = |at: usize| match events[at].1.kind {
            _ if [first, last].contains(&Some(at)) => 0,
            EventKind::Prompt => 1,
            EventKind::Reply if events.get(at + 1).is_none_or(|(_, next)| next.kind == EventKind::Prompt) => 2,
            EventKind::Failure | EventKind::Declined | EventKind::Subagent => 3,
            EventKind::Reply => 4,
            EventKind::Tool => 5,
        };
        let mut order: Vec<_> = (0..events.len()).collect();
        // Among prompts the short ones come first, since a rule is a sentence and a paste is not.
        order.order_by_key(|at| (rank(*at), rank(*at) == 1 && events[*at].1.text.len() > 500, std::cmp::Reverse(*at)));
        let (mut is_kept, mut used) = (vec![false; events.len()], 0);
        for at in order {
            is_kept[at] = used + size(&events[at].1) <= limit;
            used += if is_kept[at] { size(&events[at].1) } else { 0 };
        }
        let mut is_kept = is_kept.into_iter();
        self.events.retain(|_| is_kept.next().unwrap_or(false));
    }

    pub fn text(mut self) -> String {
        self.trim(self.limit);
        let (mut text, mut next) = (String::new(), 0);
        for (number, event) in &self.events {
            text += &format!("{}{event}", if *number == next { "" } else { GAP });
            next = number + 1;
        }
        text
    }

    /// The turns of an excerpt's text.
    pub fn parse(text: &str) -> Vec<Event> {
        let mut events = Vec::<Event>::new();
        for line in text.lines() {
            if let Some((Ok(kind), text)) = line.split_once(": ").map(|(label, text)| (label.parse(), text)) {
                events.push(Event { kind, text: text.into() });
            } else if let Some((last, rest)) = events.last_mut().zip(line.strip_prefix("  ")) {
                last.text.extend(["\n", rest]);
            }
        }
        events
    }
}
