//! Three machines and a real S3 server.

use std::process::{Child, Stdio};

use recall_testkit::s3::{ACCESS_KEY_ID, BUCKET, S3, SECRET_ACCESS_KEY, with_s3};
use recall_testkit::{Home, Ran};

use super::{chats, cost, has_bytes, said, sync, sync_in_turn};
use crate::home;

/// One more than a page of a listing holds.
const CHATS: usize = 1001;

fn connect(s3: &S3, machine: &Home, [verb, name, secret]: [&str; 3], key: &str) -> Ran {
    let (store, endpoint) = (format!("s3://{BUCKET}/recall"), s3.endpoint());
    let mut command =
        machine.recall_command(&["sync", verb, &store, "--endpoint", &endpoint, "--name", name, "--key", "file"]);
    Ran::of(command.envs([("AWS_ACCESS_KEY_ID", ACCESS_KEY_ID), ("AWS_SECRET_ACCESS_KEY", secret)]), key.as_bytes())
}

/// A sync that is stuck halfway through a request.
fn stalled_sync(s3: &S3, machine: &Home, after_requests: usize) -> Child {
    let mut command = machine.recall_command(&["sync"]);
    s3.stall_after(after_requests, || command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap())
}

fn kill_in_mid_transfer(s3: &S3, machine: &Home, after_requests: usize) {
    let mut child = stalled_sync(s3, machine, after_requests);
    child.kill().unwrap();
    child.wait().unwrap();
    s3.end_stall();
}

#[test]
fn three_machines_converge_through_kills_and_an_outage() {
    with_s3(|s3| {
        let [laptop, server, desktop] = [home(), home(), home()];
        assert!(connect(s3, &laptop, ["setup", "laptop", "wrong"], "").fails(1).contains("refuses this access key"));
        connect(s3, &laptop, ["setup", "laptop", SECRET_ACCESS_KEY], "").ok();
        let key = laptop.recall(&["sync", "key"]).ok();
        connect(s3, &server, ["join", "server", SECRET_ACCESS_KEY], &key).ok();
        connect(s3, &desktop, ["join", "desktop", SECRET_ACCESS_KEY], &key).ok();
        for number in 0..CHATS {
            laptop.claude("code/shop").prompt(&format!("zqwalrus {number}"));
        }
        let kept = server.codex("code/blog").turn("About zqwalrus", "Fine.").id();
        let doomed = desktop.claude("code/blog").turn("Forget the zqwalrus", "Fine.").id();
        sync_in_turn(&[&server, &desktop]);

        kill_in_mid_transfer(s3, &laptop, 300);
        laptop.recall(&["forget", &doomed, "--yes"]).ok();
        sync(&laptop);
        kill_in_mid_transfer(s3, &desktop, 100);

        let cut_off = stalled_sync(s3, &server, 100);
        s3.stop();
        s3.end_stall();
        let ended = cut_off.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&ended.stderr).contains("cannot reach the store"));
        s3.start();
        s3.take_requests();
        std::thread::scope(|scope| [&server, &desktop].map(|machine| _ = scope.spawn(|| sync(machine))));
        assert!(s3.take_requests().iter().any(|request| request.contains("continuation-token")));

        let everything = |machine: &Home| {
            let titles: Vec<_> =
                chats(machine).iter().map(|chat| chat.split(" on ").next().unwrap().to_owned()).collect();
            (titles, cost(machine), said(machine, &kept))
        };
        let expected = everything(&laptop);
        assert_eq!(expected.0.len(), CHATS + 1);
        assert!(everything(&server) == expected && everything(&desktop) == expected);
        assert!(has_bytes(s3.folder(), "age-encryption.org") && !has_bytes(s3.folder(), "zqwalrus"));

        sync(&laptop);
        s3.take_requests();
        assert_eq!(laptop.recall(&["sync"]).ok(), "Nothing new.\n");
        assert_eq!(s3.take_requests().len(), 6, "the marker, a listing, three heads to read and one to write");
    });
}
