//! What the compiler reports of each kernel: no spills, and how many blocks share a multiprocessor.
//!
//! Neither changes a result, so no other test would notice a change that costs speed in these ways.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::common::random_model::{RandomModel, Shape};
use crate::harness::{StandIn, on_stand_in};
use crate::models::{CUDA, small};
use crate::runs::{Run, verb_examples};

struct Card {
    name: &'static str,
    target: &'static str,
    /// A multiprocessor's limits, from the CUDA programming guide.
    shared_bytes: usize,
    reserved_bytes_a_block: usize,
    threads: usize,
    /// The fewest blocks a multiprocessor must hold, for the kernels whose names begin so.
    blocks: &'static [(&'static str, usize)],
}

const REGISTERS: usize = 65_536;

const CARDS: [Card; 3] = [
    Card {
        name: "T4",
        target: "sm_75",
        shared_bytes: 64 << 10,
        reserved_bytes_a_block: 0,
        threads: 1024,
        blocks: &[("turing_", 2), ("attention_32", 4), ("attention_64", 2), ("layer_norm", 7)],
    },
    Card {
        name: "A100",
        target: "sm_80",
        shared_bytes: 164 << 10,
        reserved_bytes_a_block: 1024,
        threads: 2048,
        blocks: &[
            ("gemm_large", 2),
            ("gemm_medium", 2),
            ("attention_32", 6),
            ("attention_64", 4),
            ("layer_norm", 7),
            ("train_large", 2),
            ("train_medium", 2),
            ("train_attention_64", 4),
            ("train_attention_dq", 3),
            ("train_attention_dkv", 2),
        ],
    },
    Card {
        name: "H100",
        target: "sm_90a",
        shared_bytes: 228 << 10,
        reserved_bytes_a_block: 1024,
        threads: 2048,
        blocks: &[
            ("hopper_", 1),
            ("gemm_large", 2),
            ("gemm_medium", 3),
            ("gemm_small", 2),
            ("attention_32", 6),
            ("attention_64", 4),
            ("layer_norm", 7),
            ("train_large", 2),
            ("train_medium", 3),
            ("train_attention_64", 4),
            ("train_attention_dq", 3),
            ("train_attention_dkv", 2),
        ],
    },
];

struct Usage {
    registers: usize,
    static_shared_bytes: usize,
    /// Spills, and arrays that could not stay in registers.
    stack_bytes: usize,
}

/// From the output of `ptxas -v`, which `build.rs` keeps.
fn usage_by_kernel(target: &str) -> BTreeMap<String, Usage> {
    let path = Path::new(env!("OUT_DIR")).join(target).with_extension("report");
    let report = fs::read_to_string(path).unwrap();
    // ptxas says this when it has had to make `wgmma`s wait for one another.
    assert!(!report.contains("Performance Loss"), "{report}");
    let read = |entry: &str| {
        let number_before = |unit| {
            let (before, _) = entry.split_once(unit)?;
            Some(before.split_whitespace().next_back().unwrap().parse().unwrap())
        };
        let usage = Usage {
            registers: number_before("registers").unwrap(),
            static_shared_bytes: number_before("bytes smem").unwrap_or(0),
            stack_bytes: number_before("bytes stack frame").unwrap(),
        };
        (entry.split_once('\'').unwrap().0.to_owned(), usage)
    };
    report.split("Compiling entry function '").skip(1).map(read).collect()
}

fn resident_blocks(card: &Card, driver: &StandIn, kernel: &str, usage: &Usage) -> usize {
    let [threads, dynamic_bytes] =
        ["threads", "shared_bytes"].map(|what| driver.of_kernel(kernel, what) as usize);
    let shared_bytes = dynamic_bytes + usage.static_shared_bytes + card.reserved_bytes_a_block;
    // A thread's registers come in eights, and a warp's all from one of four partitions.
    let warps = REGISTERS / 4 / (32 * usage.registers.next_multiple_of(8)) * 4;
    (warps * 32 / threads).min(card.threads / threads).min(card.shared_bytes / shared_bytes.max(1))
}

/// The known-answer checks launch every kernel, which tells the stand-in its shared memory.
fn launch_every_kernel(driver: &StandIn) {
    for (card, family, heads) in [("T4", "", 2), ("H100", "portable", 2), ("H100", "hopper", 1)] {
        driver.play(card);
        driver.prefer_kernels(family);
        RandomModel::new(Shape { heads, ..small() }).open(CUDA).unwrap();
        if card != "T4" {
            Run::new(CUDA, Shape { heads, ..small() }, verb_examples(3)).finish().unwrap();
        }
    }
}

#[test]
fn no_kernel_spills_and_the_main_ones_keep_their_occupancy() {
    on_stand_in(|driver| {
        launch_every_kernel(&driver);
        for card in &CARDS {
            let (kernels, on) = (usage_by_kernel(card.target), card.name);
            for (prefix, _) in card.blocks {
                assert!(kernels.keys().any(|name| name.starts_with(prefix)), "{on}: no {prefix}");
            }
            for (name, usage) in &kernels {
                assert!(driver.of_kernel(name, "launches") > 0, "{name} was not launched");
                assert_eq!(usage.stack_bytes, 0, "{name} spills on the {on}");
                let listed = card.blocks.iter().find(|(prefix, _)| name.starts_with(prefix));
                let least = listed.map_or(1, |&(_, blocks)| blocks);
                let blocks = resident_blocks(card, &driver, name, usage);
                assert!(blocks >= least, "{name} has {blocks} blocks on the {on}, not {least}");
            }
        }
    });
}
