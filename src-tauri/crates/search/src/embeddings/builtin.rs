//! Runs a BERT sentence model on the CPU.

use std::fs;
use std::path::Path;

use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config, DTYPE};
use recall_core::{Context, Error, Result};
use tokenizers::{Tokenizer, TruncationParams};

use super::Embedder;

pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const MOST_TOKENS: usize = 256;

pub struct Builtin {
    model: BertModel,
    tokenizer: Tokenizer,
}

impl Builtin {
    pub fn load(folder: &Path) -> Result<Self> {
        let load = || -> Result<Self> {
            let [config, tokenizer, weights] = FILES.map(|name| fs::read(folder.join(name)).context(name));
            let config: Config = serde_json::from_slice(&config?)?;
            let mut tokenizer = Tokenizer::from_bytes(tokenizer?).map_err(failed)?;
            // The model's own settings pad every text to 128 tokens, and the padding would be paid for.
            let truncation = TruncationParams { max_length: MOST_TOKENS, ..TruncationParams::default() };
            tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(failed)?;
            let weights = VarBuilder::from_buffered_safetensors(weights?, DTYPE, &Device::Cpu)?;
            Ok(Self { model: BertModel::load(weights, &config)?, tokenizer })
        };
        load().with_context(|| format!("cannot load the embedding model in {}", folder.display())).hint(
            "`recall embed` fetches the files that a model from the hub lacks, so delete a damaged one and run that",
        )
    }

    /// The mean of the tokens' vectors.
    fn embed_one(&self, text: &str) -> Result<Vec<f32>> {
        let tokens = self.tokenizer.encode(text, true).map_err(failed)?;
        let tokens = Tensor::new(tokens.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        Ok(self.model.forward(&tokens, &tokens.zeros_like()?, None)?.squeeze(0)?.mean(0)?.to_vec1()?)
    }
}

impl Embedder for Builtin {
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        texts.iter().map(|text| self.embed_one(text).context("the embedding model failed")).collect()
    }
}

fn failed(error: tokenizers::Error) -> Error {
    Error::failed(error.to_string())
}
