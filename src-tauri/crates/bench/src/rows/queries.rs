//! The rows that ask the index something. Each checks the answer against what the generator wrote.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::figure::Figure;
use crate::mcp::Client;
use crate::process::{Timed, resident_bytes, timed};
use crate::subject::Subject;

pub fn search(subject: &Subject) -> Result<Vec<Figure>> {
    subject.ensure_indexed()?;
    let time = subject.median(|| mean_of_queries(subject, |query| subject.search(query)))?;
    Ok(vec![Figure::time("`search`, the mean of 4 narrow and 4 broad queries", time)])
}

pub fn long_query(subject: &Subject) -> Result<Vec<Figure>> {
    subject.ensure_indexed()?;
    // The prompt is pasted back as the query, as an issue's text would be.
    let chat = &subject.history.chats[0];
    let time = subject.median(|| subject.find(&chat.first_prompt, &chat.id))?;
    Ok(vec![Figure::time("`search` for 250 words", time)])
}

pub fn search_over_mcp(subject: &Subject) -> Result<Vec<Figure>> {
    subject.ensure_indexed()?;
    let mut client = Client::connect(&subject.home)?;
    let time = subject.median(|| mean_of_queries(subject, |query| client.search(query)))?;
    Ok(vec![Figure::time("The same 8 queries through a warm MCP server", time)])
}

pub fn mcp_memory(subject: &Subject) -> Result<Vec<Figure>> {
    subject.ensure_indexed()?;
    let mut client = Client::connect(&subject.home)?;
    let settled_bytes = |client: &Client| {
        std::thread::sleep(Duration::from_secs(2));
        resident_bytes(client.server_pid())
    };
    let unused = settled_bytes(&client)?;
    mean_of_queries(subject, |query| client.search(query))?;
    Ok(vec![
        Figure::bytes("An idle MCP server's memory", unused),
        Figure::bytes("The same after 8 searches", settled_bytes(&client)?),
    ])
}

pub fn cost(subject: &Subject) -> Result<Vec<Figure>> {
    subject.ensure_indexed()?;
    let written: u64 = subject.history.chats.iter().map(|chat| chat.output_tokens).sum();
    let time = subject.median(|| {
        let ran = subject.run(&["cost", "--by", "day", "--json"])?;
        let counted = &ran.stdout.parse::<Value>()?["total"]["output"];
        ensure!(*counted == written, "`cost` counts {counted} output tokens of {written}");
        Ok(ran.time)
    })?;
    Ok(vec![Figure::time("`cost --by day` over all time", time)])
}

pub fn why(subject: &Subject) -> Result<Vec<Figure>> {
    const FILE: &str = "src/limits.rs";
    let repo = &subject.history.projects[0];
    let mut author = subject.author("why");
    let mut text = "const LIMIT: u32 = 1;\n".to_owned();
    repo.write(FILE, &text);
    repo.commit("Add the limit");

    let mut chat = subject.home.claude(repo.path());
    let raised = "const LIMIT: u32 = most_orders_in_one_basket(2);";
    chat.prompt("Raise the limit").edit(FILE, "const LIMIT: u32 = 1;", raised);
    text = format!("{raised}\n");
    repo.write(FILE, &text);
    chat.commit(&repo.commit("Raise the limit"), "Raise the limit").reply("It is raised.");
    for _ in 0..200 {
        text += &author.code(5);
        repo.write(FILE, &text);
        repo.commit("Add to the limits");
    }
    subject.index()?;

    let why = subject.median(|| {
        let mut command = subject.home.recall_command(&["why", "--json", &format!("{FILE}:1")]);
        let ran = timed(command.current_dir(repo.path()), b"")?;
        ensure!(ran.stdout.contains(&chat.id()), "`why` does not name {}: {}", chat.id(), ran.stdout);
        Ok(ran.time)
    })?;
    let blame = subject.median(|| {
        let mut command = subject.home.command("git");
        Ok(timed(command.current_dir(repo.path()).args(["blame", "--porcelain", "-L1,1", FILE]), b"")?.time)
    })?;
    Ok(vec![
        Figure::time("`why` on a line that is 200 commits old, in the busiest project", why),
        Figure::time("`git blame` on that line", blame),
    ])
}

fn mean_of_queries(subject: &Subject, mut ask: impl FnMut(&str) -> Result<Timed>) -> Result<Duration> {
    let queries = &subject.history.queries;
    let mut total = Duration::ZERO;
    for query in queries {
        let answer = ask(&query.text)?;
        let is_right = match &query.finds {
            Some(chat) => answer.stdout.contains(chat),
            None => subject.history.chats.iter().any(|chat| answer.stdout.contains(&chat.id)),
        };
        ensure!(is_right, "a search for `{}` answers {:.200}", query.text, answer.stdout);
        total += answer.time;
    }
    Ok(total / u32::try_from(queries.len())?)
}
