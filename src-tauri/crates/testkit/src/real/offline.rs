//! Runs a test where there is no network but loopback.
//!
//! Invariant: an [`Offline`] exists only inside such a namespace, and no real agent starts without one. The test also
//! has process ids of its own there, so whatever an agent leaves running ends with it.

use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{env, fs, thread};

use super::Cli;
use crate::{Ran, skip};

/// Holds the name of the network namespace that the test was moved to.
const MARKER: &str = "RECALL_TEST_NAMESPACE";

/// Proof that this process cannot reach the network.
pub struct Offline(());

/// Runs the calling test again, alone in new namespaces, and `test` inside that run. It is skipped if one of `needs`
/// is not installed, or if the machine gives no namespace.
pub fn offline(needs: &[Cli], test: impl FnOnce(&Offline)) {
    let namespace = fs::read_link("/proc/self/ns/net").ok();
    if env::var_os(MARKER).is_some_and(|marked| namespace == Some(marked.into())) {
        return test(&Offline(()));
    }
    if let Some(missing) = needs.iter().find(|cli| !cli.program().exists()) {
        return skip(&format!("{missing:?} is not installed; `make test` installs it"));
    }
    // The second way is for an ordinary user, who may make namespaces only as the root of a user namespace.
    let ways: [&[&str]; 2] = [&[], &["--map-root-user"]];
    let works = |way: &&[&str]| isolated(way).arg("true").output().is_ok_and(|output| output.status.success());
    let Some(way) = ways.into_iter().find(works) else {
        return skip("real agents run only in a network namespace, which takes Linux, `unshare`, `ip` and permission");
    };

    // Agents are heavy, and a hook that is starved of processor time gives up, as it should.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let name = thread::current().name().expect("the harness names a test's thread after it").to_owned();
    let ran = Ran::of(isolated(way).arg(env::current_exe().unwrap()).args(["--exact", &name, "--nocapture"]), b"");
    assert!(ran.code == Some(0) && ran.stdout.contains(" 1 passed"), "{}\n{}", ran.stdout, ran.stderr);
}

/// A command that runs its further arguments in the namespaces. The shell stays, as process 1, to reap orphans.
fn isolated(way: &[&str]) -> Command {
    let enter = format!(
        r#"(PATH="$PATH:/usr/sbin:/sbin"; ip link set lo up) && {MARKER}=$(readlink /proc/self/ns/net) "$@"; exit $?"#
    );
    let mut command = Command::new("unshare");
    command.args(way).args(["--net", "--pid", "--mount-proc", "--kill-child", "sh", "-c", &enter, "sh"]);
    command
}
