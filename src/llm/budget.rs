//! The day's token budget, on disk so that it holds across processes and restarts.

use serde::{Deserialize, Serialize};

use crate::{
    store::Store,
    sys::{
        display::grouped,
        error::{Code, Error, Result},
        state,
        state::{Kind, Stored},
    },
};

pub const SPENT: Stored<Spent> = Stored::new(Kind::Budget);

#[derive(Default, Serialize, Deserialize)]
pub struct Spent {
    day: String,
    tokens: usize,
}

fn update(store: &Store, change: impl FnOnce(usize) -> Result<usize>) -> Result<()> {
    let _lock = state::Lock::named(&store.paths, "budget.lock", state::LOCK_TIMEOUT)?;
    let (file, day) = (SPENT.file(&store.paths), store.clock.date(store.clock.now()));
    let so_far = file.load()?.filter(|spent| spent.day == day).unwrap_or_default().tokens;
    file.save(&Spent { tokens: change(so_far)?, day })
}

/// Books the most that a call can cost before it is made, so that a crash or a hang errs towards spending less.
pub fn reserve(store: &Store, tokens: usize) -> Result<()> {
    let limit = store.config.model.daily_tokens as usize;
    update(store, |so_far| {
        if so_far + tokens <= limit {
            return Ok(so_far + tokens);
        }
        let left = grouped(limit.saturating_sub(so_far));
        let message = format!("this call could take {} tokens, and {left} are left of today's budget", grouped(tokens));
        Err(Error::new(Code::Budget, message, "Wait until tomorrow, or raise `model.daily_tokens`."))
    })
}

pub fn settle(store: &Store, reserved: usize, used: usize) -> Result<()> {
    update(store, |so_far| Ok(so_far.saturating_sub(reserved).saturating_add(used)))
}

pub fn spent_today(store: &Store) -> usize {
    let spent = SPENT.file(&store.paths).peek();
    spent.filter(|spent| spent.day == store.clock.date(store.clock.now())).unwrap_or_default().tokens
}
