//! The flags that several commands share.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use touchpaper::{
    Compiler, Fact, Facts, KarpenterVersion, Release, Role, Switch, Target,
    project::{Project, display_name},
};

use crate::{disk::Disk, files, resolver::Variables};

const FOR_KUBEADM: &str = "Only for kubeadm manifests and EKS Anywhere";
const PASSWORD_VARIABLE: &str = "TOUCHPAPER_REGISTRY_PASSWORD";

/// What to check against.
#[derive(Args)]
#[command(next_help_heading = "Target")]
pub(crate) struct TargetOptions {
    /// The Bottlerocket release, such as 1.50.0 or latest [default: the manifest's, else the newest known]
    #[arg(long, value_name = "RELEASE")]
    os_version: Option<Release>,
    /// The variant, such as aws-k8s-1.33, or an image's name, which gives the release too [default: the manifest's, else any]
    #[arg(long)]
    variant: Option<Target>,
    /// The release of Karpenter, such as 1.8.2 or latest [default: the newest, saying where 1.14 differs]
    #[arg(long, value_name = "RELEASE")]
    karpenter_version: Option<KarpenterVersion>,
    /// Leave out the findings of this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = known_code)]
    allow: Vec<String>,
}

impl TargetOptions {
    /// A compiler that reads no file and no variable.
    pub(crate) fn compiler(&self) -> Compiler {
        let mut compiler = Compiler::new().target(self.target()).switch_names(flag_of);
        if let Some(version) = self.karpenter_version {
            compiler = compiler.karpenter_version(version);
        }
        self.allow.iter().fold(compiler, Compiler::allow)
    }

    fn target(&self) -> Target {
        Target::new(self.os_version, None).or(self.variant.unwrap_or_default())
    }
}

fn known_code(code: &str) -> Result<String> {
    Compiler::new().complaint_about_code(code).map_or(Ok(code.to_owned()), |why| Err(anyhow!(why)))
}

fn text_file(path: &str) -> Result<PathBuf> {
    ensure!(Path::new(path).is_file(), "{path} is not a file");
    files::read_text(Path::new(path)).map(|_| path.into())
}

fn flag_of(switch: Switch) -> &'static str {
    match switch {
        Switch::Gzip => "`--encode gzip-base64`",
        Switch::Decode => "`--decode`",
        Switch::FilesDir => "`--files-dir`",
        Switch::RegistryLogin => "`--registry-username`",
        _ => "an option that has no flag",
    }
}

/// How to read files, and what to check them against.
#[derive(Args)]
pub(crate) struct ReadOptions {
    /// Take off base64 and gzip, as a launch template or an instance returns user data
    #[arg(long)]
    decode: bool,
    /// Where a NodeSpec's {file:} paths lie [default: beside the spec]
    #[arg(long, value_name = "DIR")]
    files_dir: Option<PathBuf>,
    /// A variable file for Terraform, read after those that it finds by itself
    #[arg(long, value_name = "FILE", value_parser = text_file)]
    var_file: Vec<PathBuf>,

    /// Keep to the environments that have this word in their names, such as prod; or give a whole name
    #[arg(long, value_name = "NAME")]
    environment: Option<String>,

    /// How many threads to use [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    target: TargetOptions,
}

impl ReadOptions {
    pub(crate) fn project(&self) -> Project {
        self.project_with(|compiler| compiler)
    }

    /// The project on disk, with a command's own choices.
    pub(crate) fn project_with(&self, choose: impl FnOnce(Compiler) -> Compiler) -> Project {
        if self.jobs.is_some() {
            self.start_threads();
        }
        Project::new(self.disk(), choose(self.unconfigured()))
    }

    pub(crate) fn disk(&self) -> Disk {
        Disk { threads: self.jobs.map_or(0, |_| self.jobs()) }
    }

    /// A compiler with the flags, and as yet no `touchpaper.toml`.
    pub(crate) fn unconfigured(&self) -> Compiler {
        let compiler = self.target.compiler().decode(self.decode).resolver(Variables);
        let compiler = self
            .files_dir
            .iter()
            .map(|folder| display_name(folder))
            .fold(compiler, Compiler::files_dir);
        let compiler =
            self.var_file.iter().map(|file| display_name(file)).fold(compiler, Compiler::var_file);
        self.environment.iter().fold(compiler, Compiler::environment)
    }

    /// The compiler for `file`, with what its `touchpaper.toml` says.
    pub(crate) fn compiler(&self, file: &Path) -> Result<Compiler> {
        Ok(self.project().compiler_for(file)?)
    }

    pub(crate) fn target(&self) -> Target {
        self.target.target()
    }

    fn jobs(&self) -> usize {
        const MOST: usize = 256;
        self.jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get)
            .min(MOST)
    }

    pub(crate) fn start_threads(&self) {
        // The same stack as the main thread's, so that one file fares as many do. A second call finds them running.
        let _ = rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs())
            .stack_size(8 << 20)
            .build_global();
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum RoleName {
    /// The first control-plane node
    Init,
    /// A later control-plane node
    Join,
    /// Any other node
    Worker,
}

/// What a live cluster or controller would supply.
#[derive(Args)]
#[command(next_help_heading = "Facts that the manifests do not hold")]
pub(crate) struct FactOptions {
    /// The cluster's name
    #[arg(long, value_name = "NAME")]
    cluster_name: Option<String>,
    /// The URL of the cluster's API server
    #[arg(long, value_name = "URL")]
    api_server: Option<String>,
    /// The cluster's certificate authority
    #[arg(long, value_name = "PEM_FILE")]
    cluster_ca: Option<PathBuf>,
    /// What the machine is for
    #[arg(long, help_heading = FOR_KUBEADM)]
    role: Option<RoleName>,
    /// The machine's host name
    #[arg(long, value_name = "NAME", help_heading = FOR_KUBEADM)]
    hostname: Option<String>,
    /// The document that the bootstrap container reads
    #[arg(long, value_name = "FILE", help_heading = FOR_KUBEADM)]
    bootstrap_payload: Option<PathBuf>,
    /// The user for the registry mirror; the password comes from TOUCHPAPER_REGISTRY_PASSWORD
    #[arg(long, value_name = "NAME", help_heading = FOR_KUBEADM)]
    registry_username: Option<String>,
}

impl FactOptions {
    pub(crate) fn facts(&self) -> Result<Facts> {
        let role = self.role.map(|role| match role {
            RoleName::Init => Role::Init,
            RoleName::Join => Role::Join,
            RoleName::Worker => Role::Worker,
        });
        let mut facts = role.into_iter().fold(Facts::default(), Facts::role);
        facts = self.cluster_name.iter().fold(facts, Facts::cluster_name);
        facts = self.api_server.iter().fold(facts, Facts::api_server);
        facts = self.hostname.iter().fold(facts, Facts::hostname);
        if let Some(path) = &self.cluster_ca {
            facts = facts.cluster_ca(files::read_text(path).context("--cluster-ca")?);
        }
        if let Some(path) = &self.bootstrap_payload {
            facts =
                facts.bootstrap_payload(files::read_whole(path).context("--bootstrap-payload")?);
        }
        if let Some(username) = &self.registry_username {
            let password =
                std::env::var(PASSWORD_VARIABLE).ok().filter(|password| !password.is_empty());
            facts = facts.registry_login(
                username,
                password.with_context(|| {
                    format!("--registry-username needs the password in {PASSWORD_VARIABLE}")
                })?,
            );
        }
        Ok(facts)
    }
}

/// The flag that supplies `fact`.
pub(crate) fn flag_for(fact: Fact) -> &'static str {
    match fact {
        Fact::ClusterName => "--cluster-name NAME",
        Fact::ApiServer => "--api-server URL",
        Fact::ClusterCa => "--cluster-ca PEM_FILE",
        Fact::Hostname => "--hostname NAME",
        Fact::BootstrapPayload => "--bootstrap-payload FILE",
        _ => "a fact that has no flag",
    }
}
