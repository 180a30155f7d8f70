//! Runs a BERT sentence model on the CPU.

use std::fs;
use std::path::Path;

use anyhow::{Context, Error, Result};
use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config, DTYPE};
use tokenizers::{Tokenizer, TruncationParams};

const MOST_TOKENS: usize = 256;

pub struct Model {
    bert: BertModel,
    tokenizer: Tokenizer,
}

impl Model {
    pub fn load(folder: &Path) -> Result<Self> {
        let read = |name: &'static str| fs::read(folder.join(name)).context(name);
        let config: Config = serde_json::from_slice(&read("config.json")?)?;
        let mut tokenizer = Tokenizer::from_bytes(read("tokenizer.json")?).map_err(Error::from_boxed)?;
        // The model's own settings pad every text to 128 tokens, and the padding would be paid for.
        let truncation = TruncationParams { max_length: MOST_TOKENS, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(Error::from_boxed)?;
        let weights = VarBuilder::from_buffered_safetensors(read("model.safetensors")?, DTYPE, &Device::Cpu)?;
        Ok(Self { bert: BertModel::load(weights, &config)?, tokenizer })
    }

    /// The mean of the tokens' vectors.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let tokens = self.tokenizer.encode(text, true).map_err(Error::from_boxed)?;
        let tokens = Tensor::new(tokens.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        Ok(self.bert.forward(&tokens, &tokens.zeros_like()?, None)?.squeeze(0)?.mean(0)?.to_vec1()?)
    }
}
