//! What happens when an agent runs one of our hooks.
//!
//! Memory's part is in [`conversations`](crate::ops::conversations) and the observer's in [`observe`]. This calls both, joins
//! what they have to say, and wakes the worker for whatever is too slow for a hook.

use std::path::Path;

use super::tend::worker;
use crate::{
    agents::hook::{Hook, HookEvent, HookProtocol, HookReply},
    checks::secrets::Masker,
    ops::{
        conversations::{archive, briefing, frame::Frame, observe, tools},
        setup::install::update,
    },
    store::{
        Setup, Store,
        activity::conversation::{Conversation, ConversationEvent},
    },
    sys::{
        error::{Code, Error, Result},
        log::{Loggable, OrLog},
        paths::real,
        state,
    },
};

pub struct HookReport {
    pub reply: HookReply,
    /// It knows the secrets of every note that the reply draws on.
    pub masker: Masker,
    /// The last thing that went wrong. Memory and the observer each have their say, even if the other fails.
    pub fault: Option<Error>,
}

pub fn respond(mut setup: Setup, protocol: &HookProtocol, event: &HookEvent) -> Result<HookReport> {
    // `--trunk` is relative to where we were started, and all else to where the agent works.
    setup.trunk = setup.trunk.map(|typed| setup.paths.expand(&typed, &setup.paths.cwd));
    if let Some(cwd) = event.cwd {
        setup.paths.cwd = real(cwd);
    }
    state::check_format(&setup.paths)?;
    let known = (protocol.transcript_of)(&setup.paths, event.conversation);
    let transcript = known.unwrap_or_else(|| setup.paths.expand(event.transcript, &setup.paths.cwd));

    let memory = consult_memory(&setup, protocol, event, &transcript)
        .inspect_err(|error| tracing::warn!(error = error.kind_for_log(), "memory failed"));
    let advice = protocol.is_observable.then(|| observe::hook::observe(&setup, event, &transcript)).transpose();
    let advice = advice.inspect_err(|error| tracing::warn!(error = error.kind_for_log(), "the observer failed"));
    let fault = advice.as_ref().err().or(memory.as_ref().err()).cloned();
    let (memory, mut reply) = (memory.unwrap_or_default(), advice.ok().flatten().unwrap_or_default());
    reply.for_agent = match (memory.framed(), reply.for_agent) {
        (Some(memory), Some(advice)) => Some(format!("{memory}\n{advice}")),
        (memory, advice) => memory.or(advice),
    };
    Ok(HookReport { reply, masker: memory.masker, fault })
}

/// Fails where no hook could work.
pub fn open_store(setup: &Setup) -> Result<Store> {
    let store = Store::open(setup)?;
    store.require_named_trunk()?;
    Ok(store)
}

fn say_nothing(reason: &'static str) -> Result<Frame> {
    tracing::debug!(reason, "memory says nothing");
    Ok(Frame::default())
}

/// What memory does at this hook, and has to say. The store is opened only where it is needed.
fn consult_memory(setup: &Setup, protocol: &HookProtocol, event: &HookEvent, transcript: &Path) -> Result<Frame> {
    match event.hook {
        Hook::SessionStart if event.is_resumed => say_nothing("a resumed conversation has its briefing"),
        Hook::SessionStart => {
            let store = open_store(setup)?;
            let mut frame = briefing::brief(&store, event.conversation, protocol)?;
            if let Some(news) = update::at_session_start(&store).or_log("check for an update").flatten() {
                frame.say(&news);
            }
            // The worker sets the baseline that the agent's edits will be seen against.
            if store.roots.iter().any(|root| root.is_online()) {
                worker::wake(&store).or_log("start the worker");
            }
            Ok(frame)
        }
        Hook::Prompt => {
            let store = open_store(setup)?;
            match briefing::point(&store, event.conversation, event.prompt) {
                Err(error) if error.code == Code::Timeout => {
                    worker::wake(&store)?;
                    say_nothing("too many notes wait to be indexed")
                }
                frame => frame,
            }
        }
        Hook::PostTool => {
            let Some(call) = &event.tool else { return say_nothing("the tool failed") };
            let (added, removed) = (call.lines_added, call.lines_removed);
            if added + removed > 0 {
                Conversation::record(&setup.paths, event.conversation, ConversationEvent::Lines { added, removed })?;
            }
            if !tools::may_concern_notes(call) {
                return say_nothing("the tool touched no note");
            }
            tools::follow(&open_store(setup)?, protocol.agent, event.conversation, transcript, call)
        }
        Hook::Stop => say_nothing("a turn's end is the observer's alone"),
        Hook::PreCompact | Hook::SessionEnd => {
            let store = open_store(setup)?;
            if !archive::end(&store, protocol.agent, event.conversation, transcript, &store.paths.cwd)? {
                return say_nothing("there is no transcript to archive");
            }
            worker::ask_to_save(&store.paths)?;
            worker::wake(&store)?;
            say_nothing("the conversation was queued")
        }
    }
}
