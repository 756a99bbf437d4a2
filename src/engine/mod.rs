//! Any engine behind one type.

mod acceptance;
mod annotating;
mod any_model;
mod cascade;
mod cross_validation;
mod described;
mod describing;
mod exporting;
mod fitting;
mod handle;
mod indexing;
mod neighbour_texts;
mod options;
mod overlay;
mod pieces;
mod queue;
mod relation_table;
mod salvage;
mod selection;
mod shared_joint;
mod shared_model;
mod stream;
mod summary;

pub use self::acceptance::Acceptance;
pub use self::cascade::DEFAULT_SURE;
pub use self::describing::describe;
pub use self::exporting::export;
pub use self::handle::Engine;
pub use self::indexing::Indexing;
pub use self::options::OpenOptions;
pub use self::salvage::SalvagedBag;
