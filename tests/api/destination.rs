//! Where `train` may write, and what a failure there leaves.

use std::fs;
use std::path::Path;

use relata::train::train;
use relata::{Cancel, ErrorKind};
use tempfile::TempDir;

use crate::training::{encoder, examples, options, run};

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|one| one.unwrap().file_name().display().to_string()));
    names.sort();
    names
}

#[test]
fn someone_elses_files_are_refused_before_any_data_is_read() {
    let (encoder, ours) = (encoder(), r#"{"format": "relata-model"}"#);
    for files in [
        &[("site/manifest.json", r#"{"name": "My site"}"#)][..],
        &[("site/manifest.json", "not JSON"), ("site/model.safetensors", "theirs")],
        &[("site/tokenizer.json", "{}")],
        &[("site/manifest.json", ours), ("site/notes.txt", "mine")],
        &[("site/manifest.json", ours), ("site/tokenizer.json/notes.txt", "mine")],
        &[("site.checkpoint/manifest.json", "[]")],
        &[("site.checkpoint", "a file")],
        &[("site.relata-old/notes.txt", "mine")],
    ] {
        let parent = TempDir::new().unwrap();
        for (name, content) in files {
            let path = parent.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let (out, data) =
            (parent.path().join("site"), std::iter::from_fn(|| panic!("data was read")));
        let refusal = train(encoder.path(), data, &out, &options(1), &Cancel::new(), |_| {});
        assert_eq!(refusal.unwrap_err().kind(), ErrorKind::InvalidArgument, "{files:?}");
        for (name, content) in files {
            assert_eq!(fs::read_to_string(parent.path().join(name)).unwrap(), *content);
        }
    }
}

/// A file system that cannot swap folders, as NFS. `KILL_AT` is the `rename` that never returns.
#[cfg(feature = "cli")]
const NO_EXCHANGE: &str = r#"
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

__attribute__((constructor)) static void refuse_renameat2(void) {
  struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_renameat2, 0, 1),
                                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
                                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {4, steps};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) abort();
}

int rename(const char* from, const char* to) {
  static int calls;
  if (++calls == atoi(getenv("KILL_AT"))) raise(SIGKILL);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
"#;

#[test]
#[cfg(feature = "cli")]
fn without_an_atomic_swap_a_model_is_replaced_and_a_kill_loses_neither() {
    use std::process::Command;

    let (encoder, tools) = (encoder(), TempDir::new().unwrap());
    let (shim, data) = (tools.path().join("shim.so"), tools.path().join("data.jsonl"));
    fs::write(tools.path().join("shim.c"), NO_EXCHANGE).unwrap();
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-fPIC", "shim.c", "-o", "shim.so"]).current_dir(&tools);
    assert!(compile.status().unwrap().success());
    let row = |label| {
        format!(r#"{{"text":"a b","h":{{"pos":[0,1]}},"t":{{"pos":[2,3]}},"relation":"{label}"}}"#)
    };
    fs::write(&data, ["NA", "founder", "member"].map(row).join("\n")).unwrap();
    let weights = |folder: &Path| fs::read(folder.join("model.safetensors")).unwrap();

    let mut new = None;
    for kill_at in [0, 1, 2, 3] {
        let parent = TempDir::new().unwrap();
        let out = parent.path().join("model");
        run(&encoder, &examples(6, 1), &out, &options(1)).unwrap();
        let old = weights(&out);
        let further = |kill_at: usize| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_relata"));
            command
                .args(["train", "--from", "model", "--out", "model", "--epochs", "1"])
                .arg(&data);
            command.env("LD_PRELOAD", &shim).env("KILL_AT", kill_at.to_string());
            command.current_dir(&parent).output().unwrap().status.success()
        };
        assert_eq!(further(kill_at), kill_at == 0);
        let left = names(parent.path());
        let kept = Vec::from_iter(left.iter().map(|name| parent.path().join(name)));
        let kept = kept.iter().filter(|folder| !names(folder).is_empty());
        let kept = Vec::from_iter(kept.map(|folder| weights(folder)));
        let new = new.get_or_insert_with(|| weights(&out));
        assert!(*new != old && kept.contains(new), "{left:?}");
        assert!(if kill_at == 0 { left == ["model"] } else { kept.contains(&old) }, "{left:?}");

        assert!(further(0) && out.exists() && !parent.path().join("model.relata-old").exists());
    }
}
