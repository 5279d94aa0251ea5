//! The caller's choices, which hold for every view.

use std::{fmt, sync::Arc};

use touchpaper_core::{Registry, Rule, Target, did_you_mean};
use touchpaper_files::path::join;
use touchpaper_format::options::{Defaults, Facts, KarpenterVersion, Options, Resolver, Switch};

use crate::{Profile, built_in, formats::FORMATS, profile::CONTROL_FAILS};

/// Checks, renders, merges and compares inputs. It does no I/O, except through a [`Resolver`].
///
/// ```
/// # #[cfg(all(feature = "toml", feature = "kubernetes"))] {
/// use touchpaper::{Compiler, Input};
///
/// let report = Compiler::new().check([Input::new("node.toml", "[settings.kubernetes]\nmax-pod = 58\n")]);
/// let finding = &report.findings()[0];
/// assert_eq!((finding.code(), finding.help()), ("unknown-setting", Some("did you mean `max-pods`?")));
/// assert_eq!(finding.location().unwrap().line(), 2);
/// # }
/// ```
#[derive(Clone)]
pub struct Compiler {
    registry: Arc<Registry>,
    pub(crate) options: Options,
    /// Fills in what neither the caller nor the manifest says.
    pub(crate) defaults: Defaults,
    pub(crate) detail: Detail,
    /// Whether rendered user data will be compressed.
    pub(crate) gzipped: bool,
    /// The only node group wanted.
    pub(crate) node: Option<String>,
    /// The only environment wanted.
    pub(crate) environment: Option<String>,
    /// The level of hardening that a check holds each group to.
    pub(crate) profile: Option<Profile>,
    allowed: Vec<String>,
}

/// How much of each node group a view needs.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    /// Whether groups keep their settings, and variables take their defaults.
    pub(crate) keeps_settings: bool,
    /// Whether the files are finished, so that nothing in them is a placeholder and `{env:}` is read.
    is_finished: bool,
    /// Whether nodes get the settings as they are printed.
    pub(crate) is_printed: bool,
}

impl Detail {
    pub(crate) const FINDINGS: Self =
        Self { keeps_settings: false, is_finished: false, is_printed: false };
    pub(crate) const SETTINGS: Self = Self { keeps_settings: true, ..Self::FINDINGS };
    pub(crate) const FINISHED: Self = Self { is_finished: true, ..Self::SETTINGS };
    pub(crate) const PRINTED: Self = Self { is_printed: true, ..Self::FINISHED };
}

impl Compiler {
    /// A compiler with the [default registry](crate::default_registry).
    ///
    /// # Panics
    ///
    /// If the program registers a section that overlaps another.
    pub fn new() -> Self {
        Self::with_registry(built_in::shared().clone())
    }

    /// A compiler that knows exactly the sections of `registry`.
    pub fn with_registry(registry: impl Into<Arc<Registry>>) -> Self {
        Self {
            registry: registry.into(),
            options: Options::default(),
            defaults: Defaults::default(),
            detail: Detail::FINDINGS,
            gzipped: false,
            node: None,
            environment: None,
            profile: None,
            allowed: Vec::new(),
        }
    }

    /// Sets the release and variant, whatever a manifest says.
    pub fn target(mut self, target: Target) -> Self {
        self.options.target = target;
        self
    }

    /// Sets the release and variant for inputs that say none.
    pub fn fallback_target(mut self, target: Target) -> Self {
        self.defaults.target = target;
        self
    }

    /// Sets the release of Karpenter that reads the manifests. Without one the newest decides what
    /// is rendered, and the report says where 1.14 differs from it.
    pub fn karpenter_version(mut self, version: KarpenterVersion) -> Self {
        self.options.karpenter_version = Some(version);
        self
    }

    /// Has a check also hold each node group, with its defaults, to a level of the CIS benchmarks.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.profile = Some(profile);
        self
    }

    /// Leaves out the findings of this code. An input that cannot be read is still never rendered.
    pub fn allow(mut self, code: impl Into<String>) -> Self {
        self.allowed.push(code.into());
        self
    }

    /// Supplies what a live cluster or controller would.
    pub fn facts(mut self, facts: Facts) -> Self {
        self.options.facts = facts;
        self
    }

    /// Supplies the files and variables that inputs refer to.
    pub fn resolver(mut self, resolver: impl Resolver + 'static) -> Self {
        self.options.resolver = Some(Arc::new(resolver));
        self
    }

    /// Takes a layer of base64 off inputs that have one. Gzip always comes off.
    pub fn decode(mut self, decode: bool) -> Self {
        self.options.decode = decode;
        self
    }

    /// Checks a blank such as `${VAR}` as the text that it is, as for an object that is in a cluster.
    pub fn literal(mut self, literal: bool) -> Self {
        self.options.literal = literal;
        self
    }

    /// Says that rendered user data will be compressed, so that its size is judged after gzip.
    pub fn gzipped(mut self, gzipped: bool) -> Self {
        self.gzipped = gzipped;
        self
    }

    /// Gives each root module of Terraform this variable file, after those that it finds by itself
    /// and those given before.
    pub fn var_file(mut self, name: impl Into<String>) -> Self {
        self.options.var_files.push(join("", &name.into()));
        self
    }

    /// Leaves out every node but the one of this name.
    pub fn node(mut self, name: impl Into<String>) -> Self {
        self.node = Some(name.into());
        self
    }

    /// Leaves out every environment but those with these words in their names, such as `prod`.
    pub fn environment(mut self, name: impl Into<String>) -> Self {
        self.environment = Some(name.into());
        self
    }

    /// Sets the folder that a NodeSpec's `{file:}` paths lie in, which by default is the spec's own.
    pub fn files_dir(mut self, folder: impl Into<String>) -> Self {
        self.options.files_dir = Some(join("", &folder.into()));
        self
    }

    /// Has help speak of each [`Switch`] by the name that this program's users know, such as a flag.
    pub fn switch_names(mut self, name_of: fn(Switch) -> &'static str) -> Self {
        self.options.switch_names = Some(name_of);
        self
    }

    /// The group and name of each kind of Kubernetes object that an admission webhook should judge.
    pub fn admitted_kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
        FORMATS.kinds().filter(|kind| kind.is_admitted).map(|kind| (kind.group, kind.name))
    }

    /// What to say of `code`, if no rule has it.
    pub fn complaint_about_code(&self, code: &str) -> Option<String> {
        let rules = self.rules();
        let codes = || rules.iter().map(|rule| rule.code());
        codes().all(|known| known != code).then(|| {
            let hint =
                did_you_mean(code, codes()).unwrap_or("`touchpaper explain` lists them".into());
            format!("no finding has the code `{code}`; {hint}")
        })
    }

    /// Whether the findings of this code are [left out](Self::allow).
    pub fn allows(&self, code: &str) -> bool {
        self.allowed.iter().any(|allowed| allowed == code)
    }

    /// Its sections and their settings.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Every rule that it can report, in order of code.
    pub fn rules(&self) -> Vec<&'static Rule> {
        let mut rules: Vec<_> =
            self.registry.rules().chain(FORMATS.rules()).chain([&CONTROL_FAILS]).collect();
        rules.sort_by_key(|rule| rule.code());
        rules.dedup_by(|left, right| std::ptr::eq(*left, *right));
        rules
    }

    pub(crate) fn with_detail(&self, detail: Detail) -> Self {
        let mut compiler = Self { detail, ..self.clone() };
        compiler.options.defaults_are_values = detail.keeps_settings;
        compiler.options.compares_unknowns = detail.keeps_settings;
        compiler.options.literal |= detail.is_finished;
        compiler.options.reads_environment = detail.is_finished;
        compiler
    }
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiler")
            .field("registry", &self.registry)
            .field("allowed", &self.allowed)
            .finish_non_exhaustive()
    }
}
