//! A fact keeps its headings, lead-in and privacy marks wherever it goes, and no sentence goes without a loss.
