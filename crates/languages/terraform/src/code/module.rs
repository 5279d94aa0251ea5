//! The files of one folder, put together as Terraform does.

use foldhash::HashMap;
use touchpaper_core::{Fault, Source, Sources, Unknown};
use touchpaper_files::path::base_name;
use touchpaper_syntax::hcl::{self, Attribute, Block, Expression, Form, Segment};

use super::overrides::{is_override, merge_overrides};

/// The code of one folder, or of one file that stands alone.
#[derive(Default)]
pub struct Module<'s> {
    /// Its folder.
    pub folder: String,
    /// The files that were read.
    pub files: Vec<Source<'s>>,
    /// The files that are not valid, and so have been left out.
    pub broken: Vec<(Source<'s>, Fault)>,
    /// The files that could not be read.
    pub unread: Vec<Unknown>,
    /// With the overrides merged in.
    pub(crate) blocks: Vec<Block<'s>>,
    /// Those outside any block. Only a file that is not Terraform's code has them.
    pub(crate) attributes: Vec<Attribute<'s>>,
    /// Whether it is a folder's code, and not one file or none.
    pub(crate) is_folder: bool,
    /// Whether there is code in `.tf.json`, which is not read.
    pub(crate) has_json: bool,
    /// By the address that refers to each, such as `local.name` or `data.aws_ami.name`.
    names: HashMap<String, (usize, Option<usize>)>,
}

/// What a name of a module stands for.
#[derive(Clone, Copy)]
pub(crate) enum Declared<'m, 's> {
    Local(&'m Attribute<'s>),
    Block(&'m Block<'s>),
}

/// Whether a file of this name is a part of its folder's module. Editors' leftovers are not.
pub fn is_code(name: &str) -> bool {
    (name.ends_with(".tf") || name.ends_with(".tofu")) && !base_name(name).starts_with('.')
}

/// The text of a plain string, or of a name that stands for itself.
pub(crate) fn word<'e>(expression: &'e Expression<'_>) -> Option<&'e str> {
    match &expression.form {
        Form::Template(segments) => match segments.as_slice() {
            [Segment::Text(text, ..)] => Some(text),
            _ => None,
        },
        _ => None,
    }
}

/// The argument `name` of a block's `lifecycle`.
pub(crate) fn lifecycle<'m, 's>(block: &'m Block<'s>, name: &str) -> Option<&'m Expression<'s>> {
    let mut lifecycles = block.body.blocks.iter().filter(|inner| inner.kind == "lifecycle");
    lifecycles.find_map(|lifecycle| lifecycle.body.get(name))
}

impl<'s> Module<'s> {
    pub(super) fn parse(sources: &Sources, folder: &str, files: Vec<Source<'s>>) -> Self {
        let mut module = Self { folder: folder.to_owned(), ..Self::default() };
        let mut overrides = Vec::new();
        for &file in &files {
            match hcl::parse(sources, file) {
                Ok(body) if is_override(file.name()) => overrides.extend(body.blocks),
                Ok(body) => {
                    module.blocks.extend(body.blocks);
                    module.attributes.extend(body.attributes);
                }
                Err(fault) => module.broken.push((file, *fault)),
            }
        }
        if !overrides.is_empty() {
            merge_overrides(&mut module.blocks, overrides);
        }
        module.files = files;
        module.index_names();
        module
    }

    /// Says that it is all the code of its folder, but for what is `unread` or in JSON.
    pub(super) fn of_folder(self, unread: Vec<Unknown>, has_json: bool) -> Self {
        Self { unread, has_json, is_folder: true, ..self }
    }

    fn index_names(&mut self) {
        for (position, block) in self.blocks.iter().enumerate() {
            let labels = block.labels.join(".");
            let address = match block.kind {
                "locals" => {
                    for (inner, local) in block.body.attributes.iter().enumerate() {
                        self.names.insert(format!("local.{}", local.name), (position, Some(inner)));
                    }
                    continue;
                }
                "provider" => match block.body.get("alias").and_then(word) {
                    Some(alias) => format!("provider.{labels}.{alias}"),
                    None => format!("provider.{labels}"),
                },
                "variable" => format!("var.{labels}"),
                "data" | "module" | "output" => format!("{}.{labels}", block.kind),
                "resource" => labels,
                _ => continue,
            };
            self.names.insert(address, (position, None));
        }
    }

    pub(crate) fn declared(&self, address: &str) -> Option<Declared<'_, 's>> {
        let (position, local) = *self.names.get(address)?;
        let block = &self.blocks[position];
        Some(match local {
            Some(local) => Declared::Local(&block.body.attributes[local]),
            None => Declared::Block(block),
        })
    }

    pub(crate) fn block(&self, address: &str) -> Option<&Block<'s>> {
        match self.declared(address)? {
            Declared::Block(block) => Some(block),
            Declared::Local(_) => None,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.files.iter().map(|file| file.text().len()).sum()
    }

    /// Whether all of its code was read.
    pub fn is_whole(&self) -> bool {
        self.broken.is_empty() && self.unread.is_empty() && !self.has_json
    }

    /// Whether it has a `variable` block of this name.
    pub fn declares_variable(&self, name: &str) -> bool {
        self.names.contains_key(&format!("var.{name}"))
    }
}
