//! Starts a wash from the console.

use ratatui::style::Style;

use super::{
    app::App,
    dialog::Dialog,
    view::{Row, text},
    world::World,
};
use crate::{
    ops::{
        inbox::Submitted,
        wash::{plan, semantic::RewriteRequest},
    },
    sys::{display::count, error::Result},
    text::note::NoteId,
};

impl App {
    /// Washes one note, or all of them.
    pub fn wash(&mut self, note: Option<NoteId>) {
        let typed = Vec::from_iter(note.map(|note| note.to_string()));
        self.write_then(move |world| Ok(plan::plan(&world.store, &world.catalog, &typed)?.submitted), Self::present);
    }

    /// Shows what would go to the model, and sends it on a yes.
    pub fn tighten(&mut self, note: NoteId) {
        let prepare =
            move |world: &World| RewriteRequest::prepare(&world.store, &world.catalog, &[note.to_string()], false);
        self.write_then(prepare, |app, shipment| match shipment {
            Ok(shipment) if shipment.files.is_empty() => {
                app.present(Ok(Submitted { proposal: None, refused: shipment.refused }))
            }
            Ok(shipment) => {
                let rows = shipment
                    .files
                    .iter()
                    .flat_map(|file| file.text.lines())
                    .map(|line| Row::new([text(line, Style::new())]))
                    .collect();
                app.dialog = Some(Dialog::confirm_after(shipment.question(), rows, |app| {
                    app.say("Asking the model. The proposal will appear in Review.");
                    app.in_background(
                        |store| shipment.send(store, &|_, _| {}),
                        |app, submitted| app.say(describe(app, &submitted)),
                    );
                }));
            }
            Err(error) => app.show_error(error.to_string()),
        });
    }

    /// Goes to a proposal that was just made, or says why there is none.
    pub fn present(&mut self, outcome: Result<Submitted>) {
        let id = outcome.as_ref().ok().and_then(|submitted| submitted.proposal.as_ref());
        self.world
            .proposals
            .iter()
            .position(|assessed| Some(&assessed.proposal.id) == id)
            .into_iter()
            .for_each(|at| self.open_review(at));
        self.announce(outcome.map(|submitted| describe(self, &submitted)));
    }
}

fn describe(app: &App, submitted: &Submitted) -> String {
    let left_out = match &submitted.refused[..] {
        [] => String::new(),
        [only] => format!(" Left out {}: {}.", app.world.store.label(&only.note), only.reason),
        [first, ..] => format!(
            " Left out {}, such as {}: {}.",
            count(submitted.refused.len(), "note"),
            app.world.store.label(&first.note),
            first.reason
        ),
    };
    format!(
        "{}{left_out}",
        if submitted.proposal.is_some() { "It waits for your review." } else { "There is nothing to change." }
    )
}
