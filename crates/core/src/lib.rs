//! The engine of Touchpaper. It does no I/O, reads no syntax and
//! names no particular section.
//!
//! Settings arrive as a [`Table`] of spanned [`Value`]s. A [`Node`] is compiled against a
//! [`Registry`] of [`Section`]s, which yields [`Fault`]s and printed user data. [`Sources`] turns
//! faults into [`Finding`]s at the line that the user wrote.
//!
//! Programs should depend on the `touchpaper` crate, which re-exports the stable part of this one.

mod block;
mod budget;
mod conform;
pub mod defaults;
pub mod diff;
mod effective;
mod encode;
mod instance_type;
pub mod limits;
mod model;
mod node;
mod origin;
mod print;
mod report;
mod review;
pub mod rules;
pub mod schema;
mod size;
mod source;
mod table;
mod target;
mod text;
mod unknown;
mod value;

pub use block::{Block, BlockType, Pairs, Resolve, Settings};
pub use budget::Budget;
pub use defaults::ImageDefault;
pub use effective::{DefaultChange, Effective, EffectiveValue};
pub use encode::{Encoding, base64, decode_base64, gzip};
pub use instance_type::{Architecture, InstanceType};
pub use model::{
    Absent, Advice, Format, Group, Guess, Kind, NoEffect, Reboot, Registration, Registry,
    RegistryError, Secrecy, Section, Setting, is_made_of,
};
pub use node::{Compiled, Delivery, Node, Overlap};
pub use origin::{Passage, SecretPlaces};
pub use print::{Inline, dotted};
pub use report::{
    Edit, Excerpt, Fault, Finding, Location, NotChecked, Rule, Severity, Shown, Stage, closest,
    conceal, did_you_mean, mentions_secret, name_faults, one_line, shown_key, shown_path,
};
pub use review::{Review, Surroundings};
pub use size::Gzip;
pub use source::{Escape, Piece, SharedSources, Source, Sources, Span};
pub use table::{Entry, Table};
pub use target::{Image, MissingImage, ParseError, Release, Target, Variant, Variants};
pub use text::{HOLE, Secret, Text, without_byte_order_mark};
pub use unknown::{Fingerprint, Unknown, keyed_hash};
pub use value::{Data, Value};

#[doc(hidden)]
pub use inventory;
