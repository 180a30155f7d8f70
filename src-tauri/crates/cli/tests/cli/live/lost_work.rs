//! One agent resets the working copy over another's uncommitted work.

use recall_testkit::{Cli, offline};
use rstest::rstest;

use super::{CART, Desk};
use crate::home;

#[rstest]
#[case::codex_over_claude(Cli::Claude, Cli::Codex)]
#[case::claude_over_codex(Cli::Codex, Cli::Claude)]
fn a_hard_reset_is_stopped_once_and_can_be_undone(#[case] owner: Cli, #[case] resetter: Cli) {
    offline(&[owner, resetter], |offline| {
        let desk = Desk::connected(offline, home(), &[owner, resetter]);
        let files = || ["cart.py", "README.md"].map(|file| desk.repo.read(file));
        let mut owner = desk.chat(owner, "Raise the shipping fee");
        owner.edit("cart.py", "return 5", "return 6  # größer, in €");
        owner.shell(r"printf 'Fees rose.\r\nNo newline ends this' >> README.md");
        let work = files();

        let mut resetter = desk.chat(resetter, "Start afresh");
        resetter.shell("git reset --hard").mentions(&["cart.py", "README.md", &owner.id()]);
        assert_eq!(files(), work);

        resetter.shell("git reset --hard").mentions(&["HEAD is now at"]);
        assert_eq!(files(), [CART, "A shop.\n"]);

        let notice = owner.stop("The fee is raised.");
        let command = notice.text.split('`').find(|part| part.contains("snapshots restore"));
        owner.shell(command.unwrap_or_else(|| panic!("no command that restores in: {}", notice.text)));
        assert_eq!(files(), work);
    });
}
