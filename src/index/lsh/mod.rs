//! The paper's way to find the few stored examples worth comparing with, in bounded time.
//!
//! Classic LSH looks up whole bands, and a sentence's neighbours are too far away for that: wide
//! bands find nothing and narrow ones a tenth of the index. So, as in LSH Forest, each band is kept
//! sorted, and a query reads the entries on either side of its own key, which are those that share
//! the most leading rows with it.

mod band;
mod forest;
mod minhash;

pub(super) use band::NodeId;
pub(super) use forest::{Collisions, Forest};
pub(super) use minhash::MinHasher;
