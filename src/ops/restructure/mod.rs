//! Making memory smaller or better arranged. [`wash`], [`slim`], [`extract`], [`idle`] and [`promote`] make proposals, [`organise`]
//! moves notes at once, and [`placing`] chooses where moved text goes.

pub mod extract;
pub mod idle;
pub mod one_source;
pub mod organise;
pub mod placing;
pub mod promote;
pub mod slim;
pub mod wash;
