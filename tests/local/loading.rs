use dpt::{Agent, ErrorKind};
use serde_json::{Value, json};

use crate::asking::Paint;
use crate::tiny::{self, Files};

async fn ask(files: &Files) -> dpt::Result<Paint> {
    let (_folder, builder) = tiny::saved(files);
    builder.build()?.ask::<Paint>("Paint it.").await
}

fn edited(file: &str, edit: impl Fn(&str) -> String) -> Files {
    let mut files = tiny::files(1);
    files.insert(file.into(), edit(&String::from_utf8_lossy(&files[file])).into_bytes());
    files
}

#[tokio::test]
async fn shards_give_the_same_answer_as_one_file() {
    assert_eq!(ask(&tiny::files(3)).await.unwrap(), ask(&tiny::files(1)).await.unwrap());
}

#[tokio::test]
async fn agents_share_the_loaded_weights() {
    let (folder, first) = tiny::agent();
    let answer = first.ask::<Paint>("Paint it.").await.unwrap();
    std::fs::remove_file(folder.path().join("model.safetensors")).unwrap();
    let second = Agent::new(format!("local/{}/.", folder.path().display())).unwrap();
    assert_eq!(second.ask::<Paint>("Paint it.").await.unwrap(), answer);
}

#[tokio::test]
async fn a_faulty_folder_names_the_file_and_the_fault() {
    let without =
        |file: &str| tiny::files(2).into_iter().filter(|(name, _)| name != file).collect();
    let mut cut = tiny::files(1);
    cut.get_mut("model.safetensors").unwrap().pop();
    let mut escaping = tiny::files(2);
    escaping
        .insert("model.safetensors.index.json".into(), br#"{"weight_map": {"a": "../x"}}"#.into());
    let cases: [(Files, &str); 9] = [
        (without("config.json"), "has no config.json"),
        (without("model-1.safetensors"), "has no model-1.safetensors"),
        (cut, "model.safetensors: it is cut short"),
        (escaping, "`../x`, which is no file name"),
        (edited("model.safetensors", |_| "version https://git-lfs".into()), "git lfs pull"),
        (edited("config.json", |text| text.replace("llama", "bert")), "`model_type` is `bert`"),
        (edited("config.json", |text| text.replace(":24", ":32")), "config.json says [32, 16]"),
        (edited("tokenizer.json", |_| String::new()), "tokenizer.json: EOF"),
        (edited("tokenizer_config.json", |_| "{}".into()), "has no chat_template.jinja"),
    ];
    for (files, expected) in cases {
        let error = ask(&files).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn a_name_that_is_no_folder_and_no_repository_fails_at_once() {
    for name in ["local/", "local/smol", "local/./missing", "local/org/name?x", "local/a/b/c"] {
        assert_eq!(Agent::new(name).unwrap_err().kind(), ErrorKind::Config, "{name}");
    }
}

#[tokio::test]
async fn a_tokenizer_that_adds_a_space_does_not_upset_the_grammar() {
    let files = edited("tokenizer.json", |text| {
        let mut tokenizer: Value = serde_json::from_str(text).unwrap();
        let spelling = |byte| if byte == b' ' { "▁".into() } else { format!("<0x{byte:02X}>") };
        let replace =
            |from, to| json!({"type": "Replace", "pattern": {"String": from}, "content": to});
        tokenizer["model"]["vocab"] = (0..=255).map(|byte| (spelling(byte), byte)).collect();
        tokenizer["model"]["byte_fallback"] = true.into();
        tokenizer["pre_tokenizer"] = Value::Null;
        tokenizer["normalizer"] = json!({"type": "Sequence",
            "normalizers": [{"type": "Prepend", "prepend": "▁"}, replace(" ", "▁")]});
        tokenizer["decoder"] =
            json!({"type": "Sequence", "decoders": [replace("▁", " "), {"type": "ByteFallback"}]});
        tokenizer.to_string()
    });
    assert_eq!(ask(&files).await.unwrap().code.len(), 4);
}

#[tokio::test]
async fn files_saved_with_a_byte_order_mark_load() {
    let mut files = tiny::files(2);
    for (_, bytes) in files.iter_mut().filter(|(name, _)| name.ends_with(".json")) {
        bytes.splice(..0, "\u{FEFF}".bytes());
    }
    assert_eq!(ask(&files).await.unwrap(), ask(&tiny::files(2)).await.unwrap());
}
