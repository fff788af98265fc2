//! Unticks the moves that would unload a rule, load a file or expose private text, so that a slim needs no approval.

use crate::{
    ops::inbox::{self, Move, Proposal, ProposalKind},
    store::{
        Store,
        reach::{Effect, Intent},
    },
    sys::error::Result,
    text::note::{NoteId, Source},
};

/// After so many trials, moves that are still in doubt are all unticked.
const MAX_TRIALS: usize = 64;

/// Nearly always one trial of all the moves is enough. Otherwise they are halved until each culprit stands alone.
pub fn untick_those_with_effects(
    store: &Store,
    moves: &mut [Move],
    bases: &[(NoteId, Source)],
    intent: &Intent,
) -> Result<()> {
    let first_effect = |chosen: Vec<Move>| -> Result<Option<Effect>> {
        let draft = Proposal::draft(store, ProposalKind::Wash, "", inbox::changes_of(&chosen, bases)?);
        Ok(Proposal { intent: intent.clone(), ..draft }.effects(store)?.into_iter().next())
    };
    let ticked: Vec<_> = (0..moves.len()).filter(|at| !moves[*at].skipped).collect();
    let (mut safe, mut groups, mut trials) = (Vec::new(), vec![&ticked[..]], 0);
    while let Some(group) = groups.pop() {
        trials += 1;
        let mut chosen = [&safe[..], group].concat();
        chosen.sort_unstable();
        match first_effect(chosen.iter().map(|at| moves[*at].clone()).collect())? {
            None => safe = chosen,
            Some(_) if group.len() > 1 && trials < MAX_TRIALS => {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([second, first]);
            }
            Some(effect) => {
                for at in group {
                    (moves[*at].skipped, moves[*at].reason) = (true, effect.message.clone());
                }
            }
        }
    }
    Ok(())
}
