//! The built-in embedding model, with its real weights from the hub. Run it with `make test-embeddings`.

use std::path::Path;

use recall_core::config::Embeddings;
use recall_search::embeddings::{Builtin, Download, Embedder};

fn cosine(one: &[f32], other: &[f32]) -> f32 {
    let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(one, other)| one * other).sum::<f32>();
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt()
}

#[test]
fn the_default_model_is_fetched_and_finds_texts_that_share_no_word() {
    let (settings, folder) = (Embeddings::default(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("model"));
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    let program = Path::new(env!("CARGO_BIN_EXE_recall-embed"));
    let download = Download { hub: &hub, name: settings.model().unwrap(), on_start: &|| {} };
    Builtin::start(program, &folder, Some(download)).unwrap();
    let model = Builtin::start(program, &folder, None).unwrap();

    let past = ["The query times out on large tables", "Users cannot sign in", "The button is the wrong colour"];
    let asked = ["slow database performance", "login broken", "styling of a UI control"];
    let (past, asked) = (model.embed(&past).unwrap(), model.embed(&asked).unwrap());
    let nearest = |query: &Vec<f32>| {
        (0..3).max_by(|&one, &other| cosine(query, &past[one]).total_cmp(&cosine(query, &past[other])))
    };
    assert_eq!(asked.iter().filter_map(nearest).collect::<Vec<_>>(), [0, 1, 2]);

    // Sentence Transformers' quickstart gives these likenesses for this model.
    let quickstart =
        model.embed(&["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]).unwrap();
    assert!((cosine(&quickstart[0], &quickstart[1]) - 0.6660).abs() < 0.001);
    assert!((cosine(&quickstart[0], &quickstart[2]) - 0.1046).abs() < 0.001);

    // The model has room for 512 tokens.
    assert_eq!(model.embed(&[&"word ".repeat(600)]).unwrap()[0].len(), 384);
}

#[test]
fn a_folder_without_a_model_names_the_missing_file() {
    let program = Path::new(env!("CARGO_BIN_EXE_recall-embed"));
    let model = Builtin::start(program, Path::new(env!("CARGO_MANIFEST_DIR")), None).unwrap();
    let error = model.embed(&["Recall"]).unwrap_err();
    assert!(error.cause.unwrap().starts_with("config.json: "));
}
