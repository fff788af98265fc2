//! Two repositories are one project only on good evidence, and choices follow a note or a project that moves.
