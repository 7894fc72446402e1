//! Search by meaning, with a tiny BERT model to which the words of one topic mean the same.

use std::fs;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::client::Client;
use crate::remote::web_bytes;
use crate::sandbox::{Run, Sandbox, each, files, run};

const TOPICS: [&[&str]; 4] = [
    &["[UNK]"],
    &["[CLS]", "[SEP]"],
    &["car", "engine", "garage", "vehicle", "motor", "workshop"],
    &["plum", "jam", "fruit", "damson", "preserve", "orchard"],
];
const WIDTH: usize = 16;
const POSITIONS: usize = 32;
const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const DEFAULT_FOLDER: &str =
    "~/.local/share/kitroute/models/sentence-transformers-all-minilm-l6-v2";

/// It shares no word with the skill `car-engine`.
const PARAPHRASE: &str = "vehicle motor workshop";

fn model_file(name: &str) -> Vec<u8> {
    match name {
        "config.json" => config().to_string().into_bytes(),
        "tokenizer.json" => tokenizer().to_string().into_bytes(),
        _ => safetensors(tensors()),
    }
}

fn config() -> Value {
    json!({
        "hidden_size": WIDTH, "intermediate_size": 2 * WIDTH, "num_attention_heads": 2,
        "num_hidden_layers": 1, "max_position_embeddings": POSITIONS, "layer_norm_eps": 1e-12,
        "hidden_act": "gelu",
    })
}

fn tokenizer() -> Value {
    let mut vocabulary = Map::new();
    for word in TOPICS.concat() {
        vocabulary.insert(word.to_owned(), vocabulary.len().into());
    }
    json!({
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary,
        },
    })
}

struct Tensor {
    name: String,
    shape: Vec<usize>,
    numbers: Vec<f32>,
}

/// Small numbers without a pattern, around `mean`.
fn noise(name: &str, shape: &[usize], mean: f32) -> Tensor {
    let numbers = (0..shape.iter().product())
        .map(|place: usize| mean + 0.02 * ((place * place + name.len()) as f32).sin());
    Tensor {
        name: name.to_owned(),
        shape: shape.to_vec(),
        numbers: numbers.collect(),
    }
}

fn tensors() -> Vec<Tensor> {
    let topic_of_word: Vec<usize> = (0..TOPICS.len())
        .flat_map(|topic| vec![topic; TOPICS[topic].len()])
        .collect();
    let shape = [topic_of_word.len(), WIDTH];
    let mut words = noise("embeddings.word_embeddings.weight", &shape, 0.0);
    for (row, topic) in words.numbers.chunks_mut(WIDTH).zip(topic_of_word) {
        row[topic] = 1.0;
    }

    let mut tensors = vec![words];
    for (table, rows) in [("position", POSITIONS), ("token_type", 2)] {
        let name = format!("embeddings.{table}_embeddings.weight");
        tensors.push(noise(&name, &[rows, WIDTH], 0.0));
    }
    for owner in [
        "embeddings",
        "encoder.layer.0.attention.output",
        "encoder.layer.0.output",
    ] {
        tensors.push(noise(&format!("{owner}.LayerNorm.weight"), &[WIDTH], 1.0));
        tensors.push(noise(&format!("{owner}.LayerNorm.bias"), &[WIDTH], 0.0));
    }
    for (part, outputs, inputs) in [
        ("attention.self.query", WIDTH, WIDTH),
        ("attention.self.key", WIDTH, WIDTH),
        ("attention.self.value", WIDTH, WIDTH),
        ("attention.output.dense", WIDTH, WIDTH),
        ("intermediate.dense", 2 * WIDTH, WIDTH),
        ("output.dense", WIDTH, 2 * WIDTH),
    ] {
        let name = format!("encoder.layer.0.{part}");
        tensors.push(noise(&format!("{name}.weight"), &[outputs, inputs], 0.0));
        tensors.push(noise(&format!("{name}.bias"), &[outputs], 0.0));
    }
    tensors
}

fn safetensors(tensors: Vec<Tensor>) -> Vec<u8> {
    let mut header = Map::new();
    let mut data = Vec::new();
    for tensor in tensors {
        let start = data.len();
        data.extend(tensor.numbers.into_iter().flat_map(f32::to_le_bytes));
        let entry =
            json!({"dtype": "F32", "shape": tensor.shape, "data_offsets": [start, data.len()]});
        header.insert(tensor.name, entry);
    }
    let header = Value::from(header).to_string().into_bytes();
    [(header.len() as u64).to_le_bytes().to_vec(), header, data].concat()
}

fn with_skill() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("car-engine", "Car engine garage");
    sandbox
}

/// As after a download, with no vector worked out yet.
fn with_model() -> Sandbox {
    let sandbox = with_skill();
    for file in FILES {
        sandbox.write(&format!("{DEFAULT_FOLDER}/{file}"), model_file(file));
    }
    sandbox
}

/// Runs `embed` against a hub on loopback that has the default model, with these weights.
fn embed_from_hub(sandbox: &Sandbox, weights: Option<Vec<u8>>) -> Run {
    let hub = web_bytes(move |path| {
        let file = path.strip_prefix("/sentence-transformers/all-MiniLM-L6-v2/resolve/main/");
        let body = match file {
            Some("model.safetensors") => weights.clone(),
            file => file.map(model_file),
        };
        match body {
            Some(body) => ("200 OK".to_owned(), body),
            None => ("404 Not Found".to_owned(), Vec::new()),
        }
    });
    run(sandbox.command(&["embed"]).env("HF_ENDPOINT", hub))
}

#[track_caller]
fn embed(sandbox: &Sandbox) -> Run {
    let done = embed_from_hub(sandbox, Some(model_file("model.safetensors")));
    assert_eq!(done.code, 0, "{}", done.err);
    done
}

/// Asserts whether `task` finds `skill`, and the codes of the warnings.
#[track_caller]
fn check(sandbox: &Sandbox, task: &str, skill: Option<&str>, warnings: &[&str]) {
    let found = sandbox.json(&format!("search --installed {task}"));
    assert_eq!(each(&found["warnings"], "code"), warnings, "{found}");
    assert_eq!(found["results"][0]["name"].as_str(), skill, "{found}");
}

/// The cache's files of vectors, with their contents.
fn vector_files(sandbox: &Sandbox) -> Vec<(PathBuf, Vec<u8>)> {
    let mut found = files(&sandbox.path("~/.cache"));
    found.retain(|(path, _)| path.to_string_lossy().contains("vectors-"));
    found
}

#[test]
fn embed_needs_no_config_and_its_model_is_used_from_then_on() {
    let sandbox = with_skill();
    check(&sandbox, PARAPHRASE, None, &[]);
    assert!(embed(&sandbox).err.contains("all-MiniLM-L6-v2 (91 MB)"));
    check(&sandbox, PARAPHRASE, Some("car-engine"), &[]);
    assert!(!embed(&sandbox).err.contains("Downloading"));
}

#[test]
fn a_long_task_is_matched_by_meaning_too() {
    let sandbox = with_model();
    embed(&sandbox);
    check(
        &sandbox,
        &[PARAPHRASE; 200].join(" "),
        Some("car-engine"),
        &[],
    );
}

#[test]
fn a_download_that_fails_leaves_no_model() {
    let sandbox = with_skill();
    embed_from_hub(&sandbox, None).refused(&["model.safetensors", "404"]);
    check(&sandbox, PARAPHRASE, None, &[]);
    embed_from_hub(&sandbox, Some(b"<html>Sign in</html>".to_vec())).refused(&["not a BERT"]);
    check(&sandbox, PARAPHRASE, None, &[]);
    embed(&sandbox);
    check(&sandbox, PARAPHRASE, Some("car-engine"), &[]);
}

#[test]
fn a_damaged_model_leaves_search_to_words_until_embed_replaces_it() {
    let whole = model_file("model.safetensors");
    let mut not_numbers = tensors();
    not_numbers[1].numbers.fill(f32::NAN);
    let mut no_heads = config();
    no_heads["num_attention_heads"] = 0.into();
    let mut too_wide = config();
    too_wide["hidden_size"] = (1u64 << 40).into();

    let sandbox = with_model();
    for (file, damaged) in [
        ("model.safetensors", whole[..whole.len() - 1].to_vec()),
        ("model.safetensors", vec![0xff; 64]),
        ("model.safetensors", safetensors(not_numbers)),
        ("config.json", no_heads.to_string().into_bytes()),
        ("config.json", too_wide.to_string().into_bytes()),
        ("tokenizer.json", b"{".to_vec()),
    ] {
        let path = format!("{DEFAULT_FOLDER}/{file}");
        sandbox.write(&path, damaged);
        check(&sandbox, "car engine", Some("car-engine"), &["unreadable"]);
        sandbox.write(&path, model_file(file));
    }

    fs::remove_file(sandbox.path(DEFAULT_FOLDER).join("config.json")).unwrap();
    let said = sandbox.run("search car engine").err;
    assert_eq!(said.matches("run `kitroute embed`").count(), 1, "{said}");
    assert_eq!(
        sandbox.json("scan --recommend --task engine")["warnings"],
        json!([])
    );
    embed(&sandbox);
    check(&sandbox, PARAPHRASE, Some("car-engine"), &[]);
}

#[test]
fn a_folder_that_the_user_named_is_never_downloaded_into() {
    let sandbox = with_skill();
    sandbox.write(
        "~/.config/kitroute/config.toml",
        "embeddings.model = '~/mine'",
    );
    embed_from_hub(&sandbox, None).refused(&["config.json is missing", "embeddings.model"]);
    assert!(!sandbox.path("~/mine").exists());
}

#[test]
fn a_server_warns_once_of_a_damaged_model() {
    let sandbox = with_model();
    sandbox.write(&format!("{DEFAULT_FOLDER}/model.safetensors"), "damaged");
    let log = fs::File::create(sandbox.path("~/stderr")).unwrap();
    let client = Client::stdio_logged(&sandbox, log.into());
    for _ in 0..3 {
        let reply = client.call("load_skills", json!({"task": "car engine garage"}));
        assert!(reply.to_string().contains("car-engine"), "{reply}");
    }
    drop(client);
    let said = sandbox.read("~/stderr");
    assert_eq!(said.matches("model.safetensors").count(), 1, "{said}");
}

#[test]
fn a_new_or_changed_skill_is_found_without_embed() {
    let sandbox = with_model();
    embed(&sandbox);
    sandbox.skill("plum", "Plum jam fruit");
    check(&sandbox, "damson preserve orchard", Some("plum"), &[]);
    sandbox.skill("plum", "Something else, which is quite unrelated to that");
    check(&sandbox, "damson preserve orchard", None, &[]);
}

#[test]
fn a_command_embeds_installed_skills_first_and_says_that_more_wait() {
    let sandbox = with_model();
    check(&sandbox, PARAPHRASE, Some("car-engine"), &["not-embedded"]);
    let first = vector_files(&sandbox)[0].1.len();
    check(&sandbox, PARAPHRASE, Some("car-engine"), &["not-embedded"]);
    assert!(vector_files(&sandbox)[0].1.len() > first);
}

#[test]
fn eval_embeds_every_helper_before_it_measures() {
    let sandbox = with_model();
    sandbox.write("cases.txt", format!("{PARAPHRASE} => car-engine\n"));
    let figures = sandbox.json("eval cases.txt");
    assert_eq!(figures["warnings"], json!([]));
    assert_eq!(figures["hit_at_1"], 1.0);
}

#[test]
fn a_server_embeds_the_rest_in_the_background() {
    let sandbox = with_model();
    embed(&sandbox);
    let complete = vector_files(&sandbox);
    fs::remove_file(&complete[0].0).unwrap();

    let client = Client::stdio(&sandbox);
    client.call("load_skills", json!({"task": PARAPHRASE}));
    // The limit only keeps a failure from hanging.
    for _ in 0..3000 {
        if vector_files(&sandbox) == complete {
            return;
        }
        sleep(Duration::from_millis(100));
    }
    panic!("one call did not lead to every vector");
}

#[test]
fn the_vectors_of_only_a_few_models_are_kept() {
    let sandbox = with_model();
    for spaces in 1..=5 {
        let changed = format!("{}{}", config(), " ".repeat(spaces));
        sandbox.write(&format!("{DEFAULT_FOLDER}/config.json"), changed);
        sandbox.json("search engine");
    }
    assert_eq!(vector_files(&sandbox).len(), 3);
}

#[test]
fn a_weight_of_zero_loads_no_model() {
    let sandbox = with_model();
    sandbox.config("embeddings.weight = 0");
    check(&sandbox, PARAPHRASE, None, &[]);
    sandbox.write(&format!("{DEFAULT_FOLDER}/model.safetensors"), "damaged");
    check(&sandbox, PARAPHRASE, None, &[]);
    embed_from_hub(&sandbox, None).refused(&["embeddings.weight"]);
    assert!(!sandbox.run("doctor").out.contains("kitroute embed"));
}

#[test]
fn init_and_doctor_recommend_embed_until_there_is_a_model() {
    let sandbox = with_skill();
    let init = "init --host claude --dry-run";
    assert!(
        sandbox.json(init)["notes"]
            .to_string()
            .contains("kitroute embed")
    );
    let before = sandbox.run("doctor");
    assert!(before.out.contains("kitroute embed"), "{}", before.out);
    let checks = diagnosis(&sandbox)["checks"].take();

    embed(&sandbox);
    assert!(
        !sandbox.json(init)["notes"]
            .to_string()
            .contains("kitroute embed")
    );
    let after = diagnosis(&sandbox);
    assert_eq!((&after["advice"], &after["checks"]), (&json!([]), &checks));
}

fn diagnosis(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run("doctor --json").out).unwrap()
}
