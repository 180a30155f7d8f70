//! A client for `recall serve`, just large enough to time a tool call.
//!
//! Invariant: the server ends with the client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use recall_testkit::Home;
use serde_json::{Value, json};

use crate::process::Timed;

pub struct Client {
    server: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

impl Client {
    /// Starts the server and lists its tools, as an agent does.
    pub fn connect(home: &Home) -> Result<Self> {
        let mut command = home.recall_command(&["serve"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (requests, replies) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
        let mut client = Self { server, requests, replies: BufReader::new(replies), last_id: 0 };
        let about = json!({"name": "recall-bench", "version": env!("CARGO_PKG_VERSION")});
        client.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}))?;
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        client.ask("tools/list", json!({}))?;
        Ok(client)
    }

    pub fn server_pid(&self) -> u32 {
        self.server.id()
    }

    pub fn search(&mut self, query: &str) -> Result<Timed> {
        let call = json!({"name": "search_chats", "arguments": {"query": query, "limit": 10}});
        let started = Instant::now();
        let result = self.ask("tools/call", call)?;
        let time = started.elapsed();
        ensure!(result["isError"] != true, "search_chats answers {result}");
        Ok(Timed { time, stdout: result.to_string() })
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))?;
        for line in (&mut self.replies).lines() {
            let mut reply: Value = line?.parse()?;
            if reply["id"] == self.last_id {
                ensure!(reply["error"].is_null(), "{method} answers {reply}");
                return Ok(reply["result"].take());
            }
        }
        bail!("the server ended before it answered {method}")
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.requests.write_all(format!("{message}\n").as_bytes())?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
