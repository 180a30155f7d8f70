//! `recall hook`
//!
//! It exits with its stores open, since closing them takes time and keeps nothing.
//!
//! Invariant: it fails open. On any error, panic, bad argument or passed deadline it gives the agent's silent reply,
//! logs the cause and exits 0. Only a command that plainly discards work is then refused, once. With `--listen`
//! it has no deadline, and exits 2 only to wake a chat.

use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{process, thread};

use recall_core::{Agent, Audience, Error, Result};
use recall_engine::Request;
use recall_engine::coordination::{self, LISTEN, Parting, answer_hook, hook_failed, reply_after_failure};

const INPUT_DEADLINE: Duration = Duration::from_secs(2);
/// Agents wait for 10 s.
const DEADLINE: Duration = Duration::from_secs(8);
/// What failed may be a dead mount, which would hold up the reply as well.
const LAST_WORD: Duration = Duration::from_secs(1);
const LARGEST_PAYLOAD: u64 = 64 << 20;

/// The agent's input, once it has all arrived. Some agents' silent reply depends on it.
static PAYLOAD: OnceLock<Vec<u8>> = OnceLock::new();

/// For `--help` and completions. The arguments themselves are read by hand, which cannot fail.
#[derive(clap::Args)]
pub struct Args {
    /// The agent that is calling
    #[arg(long, default_value = "claude")]
    agent: String,
    /// Stay behind, to wake the chat or to pass on an answer from the app
    #[arg(long)]
    listen: bool,
}

/// This process's arguments, if they ask for a hook. `status --hook` and `context --hook` are older spellings.
pub fn arguments() -> Option<Vec<String>> {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let has = |flag: &str| arguments.iter().any(|word| word == flag);
    let is_hook = match arguments.first()?.as_str() {
        "hook" => true,
        "status" | "context" => has("--hook"),
        _ => false,
    };
    (is_hook && !has("--help") && !has("-h")).then_some(arguments)
}

pub fn run(arguments: &[String]) -> ! {
    let started = Instant::now();
    let request = this_request();
    if let Ok(request) = &request {
        recall_engine::log::start(request.places());
    }
    // A panic's message can quote a chat, so only its place is logged.
    panic::set_hook(Box::new(|panic| {
        tracing::error!("a hook panicked at {}", panic.location().map(ToString::to_string).unwrap_or_default());
    }));
    let agent = agent_in(arguments).unwrap_or_else(|error| {
        hook_failed(None, error);
        process::exit(0)
    });
    if let Some(at) = arguments.iter().position(|word| word == LISTEN) {
        listen(request, agent, arguments.get(at + 1).filter(|word| !word.starts_with('-')).cloned());
    }
    let answer = AssertUnwindSafe(|| {
        thread::Builder::new().spawn(move || give_up_at_the_deadline(agent))?;
        let payload = read_payload()?;
        let print = |reply: &str| -> Infallible { finish(agent, Ok(reply)) };
        answer_hook(&request?, agent, PAYLOAD.get_or_init(|| payload), started, print)
    });
    let Err(error) = panic::catch_unwind(answer).unwrap_or_else(|_| Err(Error::failed("it panicked")));
    finish(agent, Err(error))
}

fn listen(request: Result<Request>, agent: Agent, host: Option<String>) -> ! {
    let wait = AssertUnwindSafe(|| coordination::listen(&request?, agent, &read_payload()?, host));
    let outcome = panic::catch_unwind(wait).unwrap_or_else(|_| Err(Error::failed("it panicked")));
    let Parting { stdout, stderr, code } =
        outcome.inspect_err(|error| hook_failed(Some(agent), error)).unwrap_or_default();
    // An agent that has stopped listening needs no answer.
    let _ = write!(io::stdout(), "{stdout}")
        .and_then(|()| io::stdout().flush())
        .and_then(|()| write!(io::stderr(), "{stderr}"));
    process::exit(code)
}

fn agent_in(arguments: &[String]) -> Result<Agent> {
    let value = |(at, word): (usize, &String)| match word.strip_prefix("--agent")? {
        "" => Some(arguments.get(at + 1).cloned().unwrap_or_default()),
        attached => attached.strip_prefix('=').map(str::to_owned),
    };
    arguments.iter().enumerate().find_map(value).map_or(Ok(Agent::Claude), |name| name.parse())
}

/// The work is cut off wherever it is, and SQLite rolls its transaction back.
fn give_up_at_the_deadline(agent: Agent) {
    thread::sleep(INPUT_DEADLINE);
    let deadline = if PAYLOAD.get().is_some() { DEADLINE } else { INPUT_DEADLINE };
    thread::sleep(deadline - INPUT_DEADLINE);
    finish(agent, Err(Error::failed(format!("it passed its deadline of {} s", deadline.as_secs()))))
}

/// The first thread to get here keeps the output locked until the process ends, so there is one reply.
fn finish(agent: Agent, answer: Result<&str>) -> ! {
    let mut output = io::stdout().lock();
    let reply = answer.map_or_else(|error| after_failure(agent, error), str::to_owned);
    // An agent that has stopped listening needs no answer.
    let _ = output.write_all(reply.as_bytes()).and_then(|()| output.flush());
    process::exit(0)
}

fn after_failure(agent: Agent, error: Error) -> String {
    hook_failed(Some(agent), &error);
    let payload = PAYLOAD.get().map_or(&[][..], Vec::as_slice);
    let (silent, (sender, receiver)) = (reply_after_failure(None, agent, payload, &error), mpsc::channel());
    let answer = move || sender.send(reply_after_failure(this_request().ok().as_ref(), agent, payload, &error));
    thread::Builder::new().spawn(answer).ok().and_then(|_| receiver.recv_timeout(LAST_WORD).ok()).unwrap_or(silent)
}

fn this_request() -> Result<Request> {
    recall_engine::this_process().map(|environment| Request::new(environment, Audience::Agent(None)))
}

fn read_payload() -> Result<Vec<u8>> {
    let mut payload = Vec::new();
    if io::stdin().take(LARGEST_PAYLOAD + 1).read_to_end(&mut payload)? as u64 > LARGEST_PAYLOAD {
        // The agent is still writing, and must not meet a closed pipe.
        io::copy(&mut io::stdin(), &mut io::sink())?;
        return Err(Error::refused(format!("its input is too large, over {} MB", LARGEST_PAYLOAD >> 20)));
    }
    Ok(payload)
}
