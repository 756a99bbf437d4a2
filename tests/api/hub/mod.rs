//! Fetching an encoder by name.

mod mock;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use self::mock::{COMMIT, Files, Reply, Server};
use crate::common::fixture;
use crate::common::random_model::{RandomModel, Shape};

const WEIGHTS: &str = "model.safetensors";

fn encoder() -> Files {
    let folder = RandomModel::new(Shape::default()).write();
    let file = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())
    };
    fs::read_dir(&folder).unwrap().flatten().map(file).collect()
}

/// A user with a home folder, and no variables but those given.
struct User(TempDir);

impl User {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn cached(&self, file: &str) -> PathBuf {
        self.path(".cache/huggingface/hub/models--acme--tiny").join(file)
    }

    /// Gives what was printed, as the error if the command failed.
    fn train(
        &self,
        hub: &Server,
        name: &str,
        variables: &[(&str, &str)],
    ) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
        command.env_clear().env("HOME", self.0.path()).env("HF_ENDPOINT", &hub.url);
        command.envs(variables.iter().copied()).current_dir(&self.0);
        command.arg("train").arg(fixture("pytorch/bags.jsonl"));
        let ran = command.args(["--encoder", name, "--out", "model", "--epochs", "1"]).output();
        let (status, printed) = ran.map(|ran| (ran.status, ran.stderr)).unwrap();
        let printed = String::from_utf8(printed).unwrap();
        if status.success() { Ok(printed) } else { Err(printed) }
    }
}

#[test]
fn a_model_is_kept_as_huggingface_hub_keeps_it_and_fetched_once() {
    let (user, files) = (User::new(), encoder());
    // As some mirrors do.
    let hub = Server::start(move |request| {
        let mut reply = Reply::from_files(&files, request);
        reply.headers.retain(|name, _| request.verb == "HEAD" || *name == "Content-Length");
        reply
    });
    let offline = [("HF_HUB_OFFLINE", "1")];
    assert!(user.train(&hub, "acme/tiny", &offline).unwrap_err().contains("HF_HUB_OFFLINE"));
    assert!(hub.requests().is_empty());

    user.train(&hub, "acme/tiny", &[]).unwrap();
    assert_eq!(fs::read_to_string(user.cached("refs/main")).unwrap(), COMMIT);
    let link = user.cached(&format!("snapshots/{COMMIT}/{WEIGHTS}")).read_link().unwrap();
    assert_eq!(link.strip_prefix("../../blobs").unwrap().as_os_str().len(), 64);
    assert!(user.cached(&format!(".no_exist/{COMMIT}/added_tokens.json")).exists());

    let before = hub.requests().len();
    user.train(&hub, "acme/tiny", &offline).unwrap();
    user.train(&hub, &format!("acme/tiny@{COMMIT}"), &[]).unwrap();
    user.train(&hub, "acme/tiny", &[]).unwrap();
    let later: Vec<_> = hub.requests().drain(before..).map(|request| request.verb).collect();
    assert_eq!(later, ["HEAD"]);

    let down = Server::start(|_| Reply::new(503, ""));
    assert!(user.train(&down, "acme/tiny", &[]).unwrap().contains("using the cached acme/tiny"));
    assert_eq!(down.requests().len(), 1);

    let home = user.path(".cache/huggingface");
    let shared = [("HF_HOME", home.to_str().unwrap()), offline[0]];
    User::new().train(&hub, "acme/tiny", &shared).unwrap();
}

#[test]
fn a_revision_is_asked_for_and_a_branch_is_followed_when_it_moves() {
    let (user, hub, files) = (User::new(), Server::of(encoder()), encoder());
    user.train(&hub, "acme/tiny@refs/pr/7", &[]).unwrap();
    assert_eq!(hub.requests()[0].path, "/acme/tiny/resolve/refs%2Fpr%2F7/config.json");

    let moved = Server::start(move |request| {
        Reply::from_files(&files, request).with("X-Repo-Commit", "f".repeat(40))
    });
    user.train(&moved, "acme/tiny@refs/pr/7", &[]).unwrap();
    assert_eq!(fs::read_to_string(user.cached("refs/refs/pr/7")).unwrap(), "f".repeat(40));
    assert!(moved.requests().iter().all(|request| request.verb == "HEAD"));
    assert!(user.train(&hub, "acme/tiny@../x", &[]).unwrap_err().contains("no such folder"));
}

#[test]
fn what_is_not_the_file_is_not_kept() {
    let page: fn(Reply) -> Reply = |_| Reply::new(200, "<!DOCTYPE html><p>Please sign in");
    let flipped: fn(Reply) -> Reply = |mut reply| {
        *reply.body.last_mut().unwrap() ^= 1;
        reply
    };
    let cut_with_no_length: fn(Reply) -> Reply = |mut reply| {
        reply.body.truncate(reply.body.len() - 9);
        reply.headers.clear();
        reply
    };
    let words = ["vocab.txt", "tokenizer.json"].into_iter().find(|f| encoder().contains_key(*f));
    for file in ["config.json", words.unwrap(), WEIGHTS] {
        for (spoil, complaint) in
            [(page, "a web page"), (flipped, "checksum"), (cut_with_no_length, "cut off")]
        {
            let (user, files) = (User::new(), encoder());
            let hub = Server::start(move |request| {
                let reply = Reply::from_files(&files, request);
                if request.file() == file && request.repeat < 2 { spoil(reply) } else { reply }
            });
            let printed = user.train(&hub, "acme/tiny", &[]).unwrap_err();
            assert!(printed.contains(&format!("failed: {file}: ")), "{printed}");
            assert!(printed.contains(complaint), "{printed}");
            user.train(&hub, "acme/tiny", &[]).unwrap();
        }
    }
}

#[test]
fn a_busy_hub_is_asked_again_and_a_broken_download_goes_on_where_it_stopped() {
    let (user, files) = (User::new(), encoder());
    let hub = Server::start(move |request| {
        let mut reply = Reply::from_files(&files, request);
        match (request.file(), request.repeat) {
            _ if request.verb == "HEAD" => {}
            (WEIGHTS, 0) => return Reply::new(429, "").with("RateLimit", "\"resolvers\";r=0;t=0"),
            (WEIGHTS, 1 | 2) => reply.body.truncate(1000),
            (WEIGHTS, 3..=8) => return Reply::new(500, "").with("Retry-After", 0),
            _ => {}
        }
        reply
    });
    assert!(user.train(&hub, "acme/tiny", &[]).unwrap_err().contains("answered 500"));
    user.train(&hub, "acme/tiny", &[]).unwrap();
    let asked = hub.gets_of(WEIGHTS);
    let ranges = [1, 2, 9].map(|at| asked[at].header("range"));
    assert_eq!((ranges, asked.len()), ([None, Some("bytes=1000-"), Some("bytes=2000-")], 10));
}

#[test]
fn a_plain_file_server_that_cannot_resume_will_do() {
    let (user, files) = (User::new(), encoder());
    let hub = Server::start(move |request| {
        if request.verb == "HEAD" {
            return Reply::new(501, "");
        }
        let Some(bytes) = files.get(request.file()) else { return Reply::new(404, "") };
        let mut reply = Reply::new(200, &bytes[..]);
        if (request.file(), request.repeat) == (WEIGHTS, 0) {
            reply.body.truncate(1000);
        }
        reply
    });
    for _ in 0..2 {
        user.train(&hub, "acme/tiny", &[]).unwrap();
    }
    assert_eq!((hub.gets_of("config.json").len(), hub.gets_of(WEIGHTS).len()), (1, 2));
}

#[test]
fn the_token_follows_a_redirect_on_the_hub_and_goes_nowhere_else() {
    let (files, stored) = (encoder(), encoder());
    let storage = Server::start(move |request| {
        Reply::from_files(&stored, request).with("ETag", "e".repeat(64))
    });
    let large = format!("{}/{WEIGHTS}", storage.url);
    let hub = Server::start(move |request| match request.header("authorization") {
        None => Reply::new(401, ""),
        _ if request.path.starts_with("/acme/") => {
            Reply::new(307, "").with("Location", request.path.replace("/acme/", "/renamed/"))
        }
        _ if request.file() == WEIGHTS => Reply::new(302, "").with("Location", &large),
        _ => Reply::from_files(&files, request),
    });
    let user = User::new();
    assert!(user.train(&hub, "acme/tiny", &[]).unwrap_err().contains("HF_TOKEN"));
    fs::write(user.path(".cache/huggingface/token"), "hf_saved\n").unwrap();
    let last_token = || hub.requests().pop().unwrap().headers["authorization"].clone();
    user.train(&hub, "acme/tiny", &[]).unwrap();
    assert_eq!(last_token(), "Bearer hf_saved");
    assert_eq!(storage.gets_of(WEIGHTS)[0].header("authorization"), None);

    user.train(&hub, "acme/tiny", &[("HF_TOKEN", "hf_given")]).unwrap();
    assert_eq!(last_token(), "Bearer hf_given");
}

#[test]
fn a_proxy_is_used_unless_no_proxy_covers_the_hub() {
    let (hub, proxy) = (Server::of(encoder()), Server::of(encoder()));
    let with_port = hub.url.trim_start_matches("http://");
    for (exempt, is_direct) in [
        ("", false),
        ("example.org, 10.0.0.0/8,127.0.0.1:1,27.0.0.1", false),
        ("example.org, 127.0.0.1", true),
        ("127.0.0.0/8", true),
        (with_port, true),
        ("*", true),
    ] {
        let before = proxy.requests().len();
        let variables = [("HTTP_PROXY", &*proxy.url), ("NO_PROXY", exempt)];
        User::new().train(&hub, "acme/tiny", &variables).unwrap();
        assert_eq!(proxy.requests().len() == before, is_direct, "{exempt}");
    }
}

#[test]
fn an_unsupported_model_is_refused_before_its_weights_are_fetched() {
    let mut files = encoder();
    let mut config: Value = serde_json::from_slice(&files["config.json"]).unwrap();
    config["model_type"] = json!("deberta-v2");
    files.insert("config.json".into(), config.to_string().into());
    let hub = Server::of(files);
    assert!(User::new().train(&hub, "acme/tiny", &[]).unwrap_err().contains("deberta-v2"));
    assert!(hub.requests().iter().all(|request| request.file() == "config.json"));
}

#[test]
fn shards_are_fetched_and_pickled_weights_get_advice() {
    let mut files = encoder();
    let weights = files.remove(WEIGHTS).unwrap();
    let printed = User::new().train(&Server::of(files.clone()), "acme/tiny", &[]).unwrap_err();
    assert!(printed.contains("pytorch_model.bin") && printed.contains("save_pretrained"));

    let mut map = json!({});
    let tensors = safetensors::SafeTensors::deserialize(&weights).unwrap().tensors();
    for (number, shard) in tensors.chunks(tensors.len().div_ceil(2)).enumerate() {
        let file = format!("model-{number}.safetensors");
        shard.iter().for_each(|(name, _)| map[name] = json!(file));
        files.insert(file, safetensors::serialize(shard.to_vec(), None).unwrap());
    }
    let mut train = |map: Value| {
        let list = json!({"weight_map": map}).to_string();
        files.insert("model.safetensors.index.json".into(), list.into());
        User::new().train(&Server::of(files.clone()), "acme/tiny", &[])
    };
    train(map).unwrap();
    assert!(train(json!({"a": "../../a.safetensors"})).unwrap_err().contains("plain files"));
}
