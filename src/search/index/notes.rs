//! Reads and analyses the notes that are to be indexed, and counts them for a progress bar.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::SystemTime,
};

use tantivy::TantivyDocument;

use super::schema;
use crate::{
    search::{Progress, document, document::Document},
    store::{Store, corpus::NoteFile},
    sys::{files, log::OrLog, panics},
    text::note::{Note, words::Analysers},
};

const NOTES_PER_REPORT: usize = 250;

pub struct NoteReader<'a> {
    store: &'a Store,
    /// After every file was stamped, and before any is read.
    started: SystemTime,
    done: AtomicUsize,
    total: usize,
    progress: Progress<'a>,
}

impl<'a> NoteReader<'a> {
    pub fn new(store: &'a Store, total: usize, progress: Progress<'a>) -> Self {
        Self { store, started: SystemTime::now(), done: AtomicUsize::new(0), total, progress }
    }

    /// Whether the note's stamp can vouch for what is read now. If not, what is read must not be stored.
    pub fn is_settled(&self, note: &NoteFile) -> bool {
        note.stamp.settled(self.started).is_some()
    }

    /// `None` if the note cannot be read. Doctor reports such notes.
    pub fn read(
        &self,
        root: usize,
        listed: &NoteFile,
        analysers: &mut Analysers,
    ) -> Option<(Document, TantivyDocument)> {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(NOTES_PER_REPORT) {
            (self.progress)(done.min(self.total), self.total);
        }
        let file = self.store.roots[root].dir.join(&listed.path);
        let bytes = files::read(&file, files::MAX_NOTE).or_log("read a note for the index")?;
        let analyse = || {
            let note = Note::parse(bytes);
            let stamp = listed.stamp.settled(self.started);
            schema::analyse(document::describe(root, &listed.path, &note, stamp), analysers)
        };
        panics::contain(analyse).or_log("index a note")
    }
}
