//! Any bytes on a hook's input give an error or a call, and whatever is printed in answer is JSON or nothing.

#![no_main]

use libfuzzer_sys::fuzz_target;
use recall_agents::hook;
use recall_core::Agent;
use recall_core::hook::HookReply;
use serde_json::Value;

fuzz_target!(init: recall_fuzz::seed("hook_input", recall_fuzz::hook_payloads().iter().map(Value::to_string)), |payload: &[u8]| {
    for agent in Agent::ALL {
        assert_is_reply(hook::silent(agent, payload));
        let Ok(Some(call)) = hook::parse(agent, payload) else { continue };
        for reply in [HookReply::Note, HookReply::Refuse, HookReply::Continue, HookReply::AddToTask] {
            assert_is_reply(&hook::reply(&call, &reply(call.chat.to_string())));
        }
    }
});

fn assert_is_reply(output: &str) {
    assert!(output.is_empty() || output.parse::<Value>().is_ok_and(|reply| reply.is_object()), "{output}");
}
