//! One read-only root for the plugins of each agent and account. Its id stays the same through their updates.

use crate::{
    agents::{
        AGENTS, Agent, ReadOnly,
        steering::{self, Base},
    },
    store::{Root, RootKind, Scope, accounts},
    sys::paths::{Paths, real},
};

const READ_ONLY: ReadOnly = ReadOnly {
    reason: "it belongs to a plugin, whose next update would replace it",
    hint: "Copy it into your own skills, subagents or commands, and change the copy.",
    except: None,
};

pub(super) fn roots(paths: &Paths) -> Vec<Root> {
    let mut roots = Vec::new();
    for agent in AGENTS {
        roots.extend(root_of(agent, paths));
        let others = agent.other_accounts(paths).into_iter().filter_map(|account| root_of(agent, &account));
        roots.extend(others.map(|root| Root { is_of_other_account: true, ..root }));
    }
    roots
}

fn root_of(agent: &Agent, account: &Paths) -> Option<Root> {
    let own = (agent.home)(account);
    let top = own.join(steering::plugins_folder(agent.shelves)?.0);
    let shelves = agent.shelves.iter().filter(|shelf| matches!(shelf.base, Base::Plugins(_)));
    let dirs = shelves.flat_map(|shelf| shelf.outside_projects(&own, &account.home)).filter(|dir| dir.is_dir());
    let mut folders = Vec::from_iter(dirs.filter_map(|dir| Some(dir.strip_prefix(&top).ok()?.to_str()?.to_owned())));
    if folders.is_empty() {
        return None;
    }
    folders.sort();
    let id = accounts::id_in_account(&format!("{}-plugins", agent.id), agent, account);
    let root = Root::new(&id, RootKind::Plugins, real(&top), Scope::Listed { files: Vec::new(), folders });
    // A link in somebody else's plugin must not make a note of a file elsewhere.
    Some(Root { agent: Some(agent.id), read_only: Some(READ_ONLY), fence: Some(root.dir.clone()), ..root })
}
