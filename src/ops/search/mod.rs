//! Finding notes: by their words and meaning with [`recall`], and by their links with [`map`].

pub mod map;
pub mod recall;
