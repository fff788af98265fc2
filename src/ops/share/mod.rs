//! Notes that leave this machine: to a teammate with [`knit`], or to my other machines with [`sync`]. [`forget`] purges
//! what should not have been kept.

pub mod forget;
pub mod knit;
mod leftovers;
mod quotes;
pub mod sync;
