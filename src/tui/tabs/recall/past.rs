//! The Recall tab's other mode: the person's own prompts and the archived excerpts, in place of notes.

use std::sync::{Arc, Mutex, PoisonError};

use crate::{
    agents,
    ops::conversations::search::{Found, Hit, Origin, Past},
    sys::display::{clip, count, grouped},
    tui::{command::Job, prelude::*, view::Highlighter},
};

#[derive(Default)]
pub struct PastSearch {
    pub found: Found,
    /// How many of how many transcripts are read, while that goes on.
    pub progress: Option<(usize, usize)>,
    /// Shared by the jobs, and read by the first.
    past: Arc<Mutex<Option<Past>>>,
}

impl PastSearch {
    pub fn search(
        &self,
        query: String,
        limit: usize,
        on_progress: fn(Option<(usize, usize)>) -> Command,
        show: impl FnOnce(Found) -> Command + Send + 'static,
    ) -> Command {
        let past = self.past.clone();
        Command::Run(Job::new(Lane::Search, None, move |snapshot, report| {
            let mut past = past.lock().unwrap_or_else(PoisonError::into_inner);
            let past = match &mut *past {
                Some(past) => past,
                unread => {
                    let read = Past::read(&snapshot.store, &|done, total| report(on_progress(Some((done, total)))));
                    report(on_progress(None));
                    unread.insert(read?)
                }
            };
            Ok(show(past.search(&query, snapshot.focus.project().map(|project| project.id.as_str()), limit)))
        }))
    }

    /// Has the next search read what is new.
    pub fn expire(&mut self) {
        self.past = Arc::default();
    }

    pub fn draw_list(
        &self,
        context: &Context,
        screen: &mut Screen,
        area: Rect,
        list: &List,
        is_blank: bool,
        emphasis: Emphasis,
    ) {
        let (found, among) = (&self.found, count(self.found.searched, "conversation"));
        let title = if is_blank { among } else { format!("{} in {among}", grouped(found.matched)) };
        let inner = screen.panel(area, &title, emphasis);
        list.draw(screen, inner, Emphasis::On, |at, width| row(context, &found.results[at], width));
        match self.progress {
            Some((done, all)) => {
                explain(screen, inner, &[&format!("Reading: {} of {}", grouped(done), count(all, "transcript"))])
            }
            None if !found.results.is_empty() || context.is_busy(Lane::Search) => {}
            None if found.searched == 0 => explain(screen, inner, &["There are no records of conversations here."]),
            None if is_blank => {
                explain(screen, inner, &["Type to search your own prompts, and the archived excerpts."])
            }
            None => explain(screen, inner, &["Nothing matches."]),
        }
    }
}

fn row(context: &Context, hit: &Hit, width: usize) -> [Line<'static>; 2] {
    let (theme, agent) = (context.theme(), agents::named(&hit.agent).map_or("", |agent| agent.name));
    let project = hit.project.as_deref().filter(|_| context.snapshot.focus.project().is_none());
    let head = vec![text(context.store().clock.date(hit.time), Style::new().bold()), raw(format!("  {agent}"))];
    let place = text(clip(project.unwrap_or_default(), width / 3), theme.accent);
    [spread(head, place, width), super::snippet::snippet_line(theme, &hit.snippet, width)]
}

pub fn preview(context: &Context, hit: &Hit) -> Pager {
    let (theme, mut rows) = (context.theme(), Vec::from_iter(hit.text.lines().map(Row::plain)));
    if let Some(highlighter) = Highlighter::words(&hit.snippet.words) {
        highlighter.mark(&mut rows, theme.found);
    }
    let resume = hit.resume.as_ref().map(|command| [Row::styled(command, theme.accent), Row::default()]);
    Pager::new(resume.into_iter().flatten().chain(rows).collect())
}

pub fn title(hit: Option<&Hit>) -> &'static str {
    match hit.map(|hit| hit.source) {
        Some(Origin::Refusal) => "You refused a call",
        Some(Origin::Archive) => "From an archived excerpt",
        Some(Origin::Prompt) => "You typed",
        None => "Conversation",
    }
}
