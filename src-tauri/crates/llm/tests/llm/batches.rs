use recall_llm::Stop;
use recall_testkit::provider::BatchEnding;
use rstest::rstest;

use super::*;

const SPECS: [&str; 2] = ["anthropic:haiku", "openai:gpt-6-luna"];
const PROMPTS: [&str; 3] = ["a", "b", "c"];

fn bench(spec: &str, more: &str, ending: BatchEnding) -> Bench {
    let bench = Bench::new(spec, more, echo);
    bench.provider.state().batch_ending = ending;
    bench
}

fn pending() -> [Outcome<Echo>; 3] {
    PROMPTS.map(|_| Err(Stop::BatchPending.into()))
}

/// A call costs 150 millionths directly, and 75 in a batch.
#[rstest]
#[case(BatchEnding::Complete, 225)]
#[case(BatchEnding::Expire, 375)]
#[case(BatchEnding::Never, 375)]
#[case(BatchEnding::Fail, 450)]
fn however_a_batch_ends_each_answer_is_paid_for_once(#[case] ending: BatchEnding, #[case] cost: u32) {
    for spec in SPECS {
        let bench = bench(spec, "", ending);
        let (answers, spending) = bench.ask_all(&PROMPTS);
        assert_eq!(
            (answers, millionths(spending), bench.provider.calls().len()),
            (PROMPTS.map(echoed).into(), cost, 3)
        );
        assert_eq!(bench.clock.slept.get().as_secs() / 60 >= 19, ending == BatchEnding::Never);
        assert!(!bench.provider.state().holds_chat_text() && bench.archive.batches().unwrap().is_empty());
    }
}

#[rstest]
fn a_batch_that_outlasts_the_run_is_picked_up_by_the_next(
    #[values(SPECS[0], SPECS[1])] spec: &str,
    #[values(false, true)] is_unconfirmed: bool,
) {
    let bench = bench(spec, "[dream]\nmax_minutes = 5", BatchEnding::Never);
    bench.provider.state().loses_batch_replies = is_unconfirmed;
    assert_eq!(bench.ask_all(&PROMPTS).0, pending());
    assert_eq!(bench.provider.state().batches[0].status, "in_progress");

    bench.provider.state().batch_ending = BatchEnding::Complete;
    let (answers, spending) = bench.ask_all(&PROMPTS);
    assert_eq!((answers, millionths(spending)), (PROMPTS.map(echoed).into(), 225));
    assert_eq!((bench.provider.calls().len(), bench.ask_all(&PROMPTS).1.calls), (3, 0));
    assert_eq!(bench.provider.state().batches.len(), 1);
}

#[test]
fn a_batch_that_may_be_somebody_elses_is_never_cancelled() {
    let bench = bench(SPECS[0], "", BatchEnding::Never);
    bench.provider.state().loses_batch_replies = true;
    assert_eq!(bench.ask_all(&PROMPTS).0, pending());
    assert_eq!(bench.provider.state().batches[0].status, "in_progress");
}

#[test]
fn a_batch_holds_only_what_the_budget_could_pay_for() {
    let bench = bench(SPECS[0], "[dream]\nmax_usd = 0.0042", BatchEnding::Complete);
    assert_eq!(bench.ask_all(&PROMPTS).0, PROMPTS.map(echoed));
    assert_eq!(bench.provider.state().batches.len(), 2);
}

#[test]
fn the_answer_about_a_chat_that_was_forgotten_meanwhile_is_not_stored() {
    let bench = bench(SPECS[1], "[dream]\nmax_minutes = 5", BatchEnding::Never);
    bench.ask_all(&["confidential"]);
    bench.archive.remove_chat(&"claude:chat".parse().unwrap()).unwrap();
    bench.provider.state().batch_ending = BatchEnding::Complete;
    assert_eq!(bench.session(|_| ()).unwrap().1.calls, 1);
    bench.archive.scrub().unwrap();
    let stored = std::fs::read(Places::new(&bench.environment).archive()).unwrap();
    assert!(!String::from_utf8_lossy(&stored).contains("confidential"));
}
