//! The files of a two-layer Llama with one token for each byte.

use std::collections::BTreeMap;

use dpt::{Agent, AgentBuilder};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

pub const CONTEXT: usize = 1024;
/// The tokens around the text of a lone user message: three of control, and the roles' names.
pub const FRAME: u64 = 3 + "user\n\nassistant\n".len() as u64;

const TEMPLATE: &str = "{% for m in messages %}{{ '<|start|>' + m.role + '\n' + m.content.strip() \
                        + '<|end|>\n' }}{% endfor %}{{ '<|start|>assistant\n' }}";

pub type Files = BTreeMap<String, Vec<u8>>;

pub fn files(shards: usize) -> Files {
    let config = json!({"model_type": "llama", "vocab_size": 264, "hidden_size": 16,
        "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 4,
        "num_key_value_heads": 2, "max_position_embeddings": CONTEXT, "rms_norm_eps": 1e-5,
        "eos_token_id": 257});
    let chat = json!({"chat_template": TEMPLATE, "eos_token": "<|end|>"});
    let texts = [("config", config), ("tokenizer_config", chat), ("tokenizer", tokenizer())];
    let mut files: Files =
        texts.map(|(name, json)| (format!("{name}.json"), json.to_string().into_bytes())).into();

    let tensors = tensors();
    let mut index = Map::new();
    for (number, shard) in tensors.chunks(tensors.len().div_ceil(shards)).enumerate() {
        let suffix = if shards == 1 { String::new() } else { format!("-{number}") };
        let file = format!("model{suffix}.safetensors");
        index.extend(shard.iter().map(|(name, ..)| (name.clone(), file.clone().into())));
        files.insert(file, safetensors(shard));
    }
    if shards > 1 {
        let index = json!({"weight_map": index}).to_string();
        files.insert("model.safetensors.index.json".into(), index.into_bytes());
    }
    files
}

/// The model lasts as long as the folder.
pub fn saved(files: &Files) -> (TempDir, AgentBuilder) {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let builder = Agent::builder(format!("local/{}", folder.path().display()));
    (folder, builder)
}

pub fn agent() -> (TempDir, Agent) {
    let (folder, builder) = saved(&files(1));
    (folder, builder.retries(0).build().unwrap())
}

fn tokenizer() -> Value {
    // Byte-level vocabularies spell each unprintable byte as the next character from U+0100.
    let mut spare = '\u{100}'..;
    let vocabulary = (0..=255).map(|byte: u8| match byte {
        b'!'..=b'~' | 0xA1..=0xAC | 0xAE.. => (char::from(byte).to_string(), json!(byte)),
        _ => (spare.next().unwrap().to_string(), json!(byte)),
    });
    let special = |id: u32, content: &str| {
        json!({"id": id, "content": content, "special": true, "single_word": false,
            "lstrip": false, "rstrip": false, "normalized": false})
    };
    let bytes = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false});
    json!({"added_tokens": [special(256, "<|start|>"), special(257, "<|end|>")],
        "pre_tokenizer": bytes, "decoder": bytes,
        "model": {"type": "BPE", "vocab": Map::from_iter(vocabulary), "merges": []}})
}

type Tensor = (String, Vec<usize>, Vec<u8>);

fn tensors() -> Vec<Tensor> {
    let outer =
        [("model.embed_tokens", &[264, 16][..]), ("lm_head", &[264, 16]), ("model.norm", &[16])];
    let inner = [
        ("input_layernorm", &[16][..]),
        ("post_attention_layernorm", &[16]),
        ("self_attn.q_proj", &[16, 16]),
        ("self_attn.k_proj", &[8, 16]),
        ("self_attn.v_proj", &[8, 16]),
        ("self_attn.o_proj", &[16, 16]),
        ("mlp.gate_proj", &[24, 16]),
        ("mlp.up_proj", &[24, 16]),
        ("mlp.down_proj", &[16, 24]),
    ];
    let layers = (0..2)
        .flat_map(|at| inner.map(|(name, shape)| (format!("model.layers.{at}.{name}"), shape)));
    let mut random = fastrand::Rng::with_seed(7);
    let all = outer.map(|(name, shape)| (name.to_owned(), shape)).into_iter().chain(layers);
    all.map(|(name, shape)| {
        let numbers = (0..shape.iter().product()).map(|_: usize| random.f32() - 0.5);
        (name + ".weight", shape.to_vec(), numbers.flat_map(f32::to_le_bytes).collect())
    })
    .collect()
}

fn safetensors(tensors: &[Tensor]) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, shape, bytes) in tensors {
        let offsets = [data.len(), data.len() + bytes.len()];
        header
            .insert(name.clone(), json!({"dtype": "F32", "shape": shape, "data_offsets": offsets}));
        data.extend(bytes);
    }
    let header = Value::Object(header).to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}
