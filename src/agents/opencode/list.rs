//! How OpenCode lists skills and subagents, and which servers it has.

use crate::{
    agents::{
        context::When,
        listing::{Form, Lister, Search, every_plugin, hide_namesakes, nearest_first},
        steering::Kind,
    },
    sys::order::OrderBy,
};

pub(super) fn list(lister: &mut Lister) {
    let top = &lister.place.checkout.top;
    let search = Search { top, plugin: &every_plugin };
    let mut skills = lister.find(Kind::Skill, search);
    // It keeps whichever of two namesakes it happens to read last, so this order is a guess.
    skills.order_by_key(nearest_first);
    for skill in &mut skills {
        skill.refuse(skill.header().form.refusal(Form::Colon));
        skill.refuse_if_unlabelled();
        skill.text = skill.as_xml();
    }
    let mut agents = lister.find(Kind::Subagent, search);
    agents.order_by_key(nearest_first);
    for agent in &mut agents {
        if agent.header().is_primary {
            agent.hold(When::OnDemand, "when you switch to it");
        }
        agent.text = format!("- {}: {}", agent.name, agent.description());
    }
    for mut items in [skills, agents] {
        hide_namesakes(&mut items);
        lister.listing.items.extend(items);
    }
    lister.add_typed(Kind::Command, search);
    for dir in [lister.home.clone(), top.clone()] {
        for name in ["opencode.json", "opencode.jsonc"] {
            lister.add_servers(&dir.join(name), "mcp");
        }
    }
}
