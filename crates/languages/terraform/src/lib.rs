//! Terraform's language, evaluated as far as its source allows. It knows nothing of Bottlerocket.
//!
//! [`Modules`] reads and parses code. An [`Evaluator`] takes one root module with the [`Inputs`] of
//! one environment, and lists the [`Instance`]s of its blocks and of the local modules that it
//! calls. Their arguments are [`Term`]s: values of which any part may be unknown, or depend on a
//! condition. Nothing is evaluated before it is asked for.
//!
//! It is an internal part of the `touchpaper` crate and makes no promise of its own.
//!
//! ```
//! use std::{collections::BTreeMap, path::PathBuf};
//! use touchpaper_core::{Budget, Sources};
//! use touchpaper_files::Reader;
//! use touchpaper_lang_terraform::{Evaluator, Inputs, Modules, NoHooks};
//!
//! let code = r#"
//! resource "aws_instance" "web" {
//!   for_each = toset(["a"])
//!   ami      = "ami-${each.key}"
//! }"#;
//! let files = BTreeMap::from([(PathBuf::from("main.tf"), Vec::from(code))]);
//! let (sources, budget) = (Sources::default(), Budget::default());
//! let reader = Reader::new(&files, &sources);
//! let modules = Modules::new(&reader);
//! let root = modules.in_folder("");
//! let mut evaluator = Evaluator::new(&modules, root, &Inputs::default(), &budget, &NoHooks);
//!
//! let instances = evaluator.instances(&|_, type_name| type_name == "aws_instance");
//! assert_eq!(instances[0].address(), r#"aws_instance.web["a"]"#);
//! let image = evaluator.argument(&instances[0], "ami").and_then(|ami| ami.value.constant());
//! assert_eq!(image.as_deref(), Some("ami-a"));
//! ```

mod code;
mod evaluate;
mod functions;
mod value;

pub use code::{Module, Modules, VariableFile, is_code, paths, variable_files};
pub use evaluate::{
    ComputedPath, Defaults, Evaluator, FileUse, Hooks, Inputs, Made, Move, NoHooks, Record,
};
pub use value::{
    Alternative, Digest, Field, Instance, Key, Kind, Node, Object, Reference, Shape, Syntax, Term,
    parts,
};
