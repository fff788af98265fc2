//! Finding notes: by their words and meaning with [`recall`], and by their links with [`map`]. The map's [`tree`] of how
//! an agent gets to each note is made by `routes`.

pub mod map;
pub mod recall;
mod routes;
pub mod tree;
