//! Answers one hook. The answer is decided in one transaction.

use std::time::{Duration, Instant};

use recall_core::Result;
use recall_core::hook::{Action, ChatState, HookCall, HookReply, Moment, ToolUse};
use recall_store::live::{Caller, KnownChat, LetterKind};

use crate::blame::Doer;
use crate::coordinator::Coordinator;
use crate::disk::FileClock;
use crate::guard::ShellCall;
use crate::mail::Occasion;

/// Racing hooks take turns for this long. Then the agent is let through.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// The chat whose hook is calling.
pub(crate) struct Me {
    pub chat: KnownChat,
    pub caller: Caller,
}

/// What a hook has to say about a tool call.
#[derive(Debug, Default)]
pub(crate) struct Verdict {
    pub refuses: bool,
    pub text: Option<String>,
}

impl Coordinator<'_> {
    /// `started` is when the hook's process began.
    pub fn answer(&self, call: &HookCall, started: Instant) -> Result<HookReply> {
        if matches!(call.moment, Moment::TurnEnd { .. })
            && let Err(error) = self.sweep_after_turn(&call.chat)
        {
            tracing::info!("cannot look at what this turn's commands changed: {error}");
        }
        let shell = self.shell_call(call);
        let ends_commands =
            matches!(call.moment, Moment::TurnEnd { .. } | Moment::Interrupted | Moment::Prompt { .. } | Moment::Ended);
        let clock = shell.is_some().then(|| FileClock::read(self.places)).transpose()?;
        let time = clock.as_ref().map_or(self.now.as_nanosecond() as i64, |clock| clock.time);
        let reply = self.live.write(LOCK_PATIENCE, || {
            let was_waiting =
                ends_commands && self.live.chat_by_id(&call.chat)?.is_some_and(|chat| chat.state == ChatState::Waiting);
            let chat = self.check_in(call)?;
            let me = Me { caller: Caller { chat: chat.key, subagent: call.subagent.clone() }, chat };
            if ends_commands {
                self.close_calls(&me, was_waiting, time)?;
            }
            let verdict = self.react(&me, call, shell.as_ref(), time)?;
            let reply = self.reply(me, call, verdict)?;
            if let Some(transcript) = &call.transcript {
                self.live.queue_transcript(transcript, call.chat.agent(), self.now)?;
            }
            self.live.count_hook(call.chat.agent(), started.elapsed(), self.now)?;
            Ok(reply)
        })?;
        clock.into_iter().for_each(FileClock::let_pass);
        Ok(reply)
    }

    fn react(&self, me: &Me, call: &HookCall, shell: Option<&ShellCall>, time: i64) -> Result<Verdict> {
        if matches!(call.moment, Moment::BeforeTool(_)) {
            self.live.lapse_intents(&me.caller)?;
        }
        match (&call.moment, shell) {
            (Moment::BeforeTool(_), Some(shell)) => return self.before_command(me, shell, time),
            (Moment::AfterTool { .. }, Some(shell)) => return self.after_command(me, shell, time),
            (Moment::BeforeTool(ToolUse { id, action: Action::Edit(edits) }), _) => {
                return self.before_edit(me, id.as_deref(), edits);
            }
            (Moment::AfterTool { tool: ToolUse { id, action: Action::Edit(edits) }, failed }, _) => {
                let doer = if *failed { Doer::Unknown } else { Doer::Chat(me.chat.key) };
                self.after_edit(me, id.as_deref(), edits, doer)?;
            }
            (Moment::Started(_), _) => self.expire()?,
            _ => {}
        }
        Ok(Verdict::default())
    }

    /// A turn is over, and with it any call whose own end was never reported.
    fn close_calls(&self, me: &Me, was_declined: bool, time: i64) -> Result<()> {
        for (path, _) in self.live.intended_files()?.iter().filter(|(_, chat)| *chat == me.chat.key) {
            self.look(path)?;
        }
        self.live.remove_intents(&me.caller)?;
        if was_declined {
            self.live.remove_running_commands(&me.caller)?;
        }
        self.live.end_commands(&me.caller, None, time).map(drop)
    }

    /// Adds the mail that is due to the verdict, or keeps the verdict for a moment when the agent can hear it.
    fn reply(&self, mut me: Me, call: &HookCall, verdict: Verdict) -> Result<HookReply> {
        let occasion = match &call.moment {
            Moment::TurnEnd { .. } if call.subagent.is_none() => Occasion::TurnEnd,
            _ if !call.hears_notes && !verdict.refuses => {
                let postpone = |text| self.post(LetterKind::Postponed, None, me.chat.key, None, text);
                return verdict.text.map_or(Ok(()), postpone).map(|()| HookReply::Silent);
            }
            // What a subagent reads, its parent never sees.
            _ if call.subagent.is_some() => Occasion::Passing,
            Moment::Prompt { .. } => Occasion::Pause,
            Moment::BeforeTool(tool) | Moment::AfterTool { tool, .. } if matches!(tool.action, Action::Edit(_)) => {
                Occasion::Pause
            }
            _ => Occasion::Passing,
        };
        let parts: Vec<_> = verdict.text.into_iter().chain(self.deliver(&me.chat, occasion)?).collect();
        if parts.is_empty() {
            return Ok(HookReply::Silent);
        }
        let note = self.envelope(&me.chat, &parts.join("\n\n"))?;
        Ok(match occasion {
            _ if verdict.refuses => HookReply::Refuse(note),
            Occasion::TurnEnd => {
                me.chat.state = ChatState::Working;
                self.live.save_chat(&mut me.chat)?;
                HookReply::Continue(note)
            }
            Occasion::Pause | Occasion::Passing => HookReply::Note(note),
        })
    }
}
