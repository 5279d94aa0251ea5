//! Bootstrap commands that bind directories to the instance's local disks.

use touchpaper_core::{
    Entry, Fault, Image, Release, Review, Rule, Severity, Shown, Stage, Value, Variants,
};

use crate::boot::{is_essential, runs_at_boot};

pub(crate) static BOUND_TWICE: Rule = Rule::error(
    "storage-bound-twice",
    Stage::Node,
    "`ephemeral-storage bind` runs twice, and before 1.50.0 the second fails on an instance with local \
     disks. Karpenter adds one of its own for `instanceStorePolicy: RAID0`. Unless the later entry is \
     essential, the boot goes on and this is a warning.",
)
.examples(
    "[settings.bootstrap-commands.disks]\nmode = \"always\"\nessential = true\ncommands = [\n  \
     [\"apiclient\", \"ephemeral-storage\", \"init\"],\n  \
     [\"apiclient\", \"ephemeral-storage\", \"bind\", \"--dirs\", \"/var/lib/containerd\"],\n  \
     [\"apiclient\", \"ephemeral-storage\", \"bind\", \"--dirs\", \"/var/lib/kubelet\"],\n]\n",
    "[settings.bootstrap-commands.disks]\nmode = \"always\"\nessential = true\ncommands = [\n  \
     [\"apiclient\", \"ephemeral-storage\", \"init\"],\n  \
     [\"apiclient\", \"ephemeral-storage\", \"bind\", \"--dirs\", \"/var/lib/containerd\", \"/var/lib/kubelet\"],\n]\n",
)
.with_flags("--os-version 1.49.0");

pub(crate) static NOT_BINDABLE: Rule = Rule::warning(
    "directory-not-bindable",
    Stage::Node,
    "`ephemeral-storage bind` names a directory that the node does not allow. The whole command is then \
     refused, and nothing moves to the local disks.",
)
.examples(
    "[settings.bootstrap-commands.disks]\nmode = \"always\"\n\
     commands = [[\"apiclient\", \"ephemeral-storage\", \"bind\", \"--dirs\", \"/var/lib/cache\"]]\n",
    "[settings.bootstrap-commands.disks]\nmode = \"always\"\n\
     commands = [[\"apiclient\", \"ephemeral-storage\", \"bind\", \"--dirs\", \"/mnt/cache\"]]\n",
);

const BINDS_AGAIN: Release = Release::new(1, 50, 0);
/// The release that allowed directories under `/mnt/`, and a slash at the end.
const OPENED: Release = Release::new(1, 31, 0);

/// A directory that may be bound, and the images that allow it.
struct Bindable(&'static str, fn(Image) -> bool);

const BINDABLE: [Bindable; 7] = [
    Bindable("/var/lib/containerd", |_| true),
    Bindable("/var/lib/host-containerd", |_| true),
    Bindable("/var/lib/kubelet", |image| image.is(Variants::KUBERNETES)),
    Bindable("/var/log/pods", |image| image.is(Variants::KUBERNETES)),
    Bindable("/var/lib/soci-snapshotter", |image| {
        image.is(Variants::KUBERNETES) && image.since(1, 43, 0)
    }),
    Bindable("/var/lib/docker", |image| image.is(Variants::ECS)),
    Bindable("/var/log/ecs", |image| image.is(Variants::ECS)),
];

/// One `bind` command.
struct Bind<'r> {
    entry: &'r Entry<'r>,
    /// What follows the word `bind`.
    arguments: &'r [Value<'r>],
}

pub(crate) fn check(review: &mut Review<'_>) {
    let binds = binds(review);
    let Some((first, later)) = binds.split_first() else { return };
    if review.release() < BINDS_AGAIN {
        review.report_all(later.iter().map(|bind| bound_twice(first, bind)));
    }
    let named: Vec<_> = BINDABLE
        .iter()
        .filter(|Bindable(_, is_allowed)| review.on_some_image(is_allowed))
        .map(|Bindable(directory, _)| *directory)
        .collect();
    let takes_mnt = review.release() >= OPENED;
    for bind in &binds {
        let is_flag =
            |argument: &Value<'_>| argument.as_str().is_some_and(|text| text.starts_with('-'));
        let directories =
            bind.arguments.iter().skip_while(|argument| argument.as_str() != Some("--dirs"));
        for directory in directories.skip(1).take_while(|argument| !is_flag(argument)) {
            review.report_all(check_directory(directory, &named, takes_mnt));
        }
    }
}

/// The `bind` commands that run, in their order, which is that of the entries' names.
fn binds<'r>(review: &Review<'r>) -> Vec<Bind<'r>> {
    let mut binds = Vec::new();
    for entry in review.entries("bootstrap-commands").filter(|entry| runs_at_boot(entry.value())) {
        for command in entry.value().get("commands").map(Value::items).unwrap_or_default() {
            if let [_, subject, verb, arguments @ ..] = command.items()
                && (subject.as_str(), verb.as_str()) == (Some("ephemeral-storage"), Some("bind"))
            {
                binds.push(Bind { entry, arguments });
            }
        }
    }
    binds
}

fn bound_twice(first: &Bind<'_>, again: &Bind<'_>) -> Fault {
    let (severity, outcome) = if is_essential(again.entry.value()) {
        (Severity::Error, "the boot stops")
    } else {
        (Severity::Warning, "its directories stay where they are")
    };
    let message = format!(
        "before 1.50.0 a second `bind` fails on an instance with local disks, so {outcome}"
    );
    let fault = Fault::at_key(&BOUND_TWICE, again.entry, message).severity(severity).help(
        "list all directories in one `bind` and drop the other, or use release 1.50.0 or later",
    );
    if first.entry.key().as_str() == again.entry.key().as_str() {
        fault
    } else {
        fault.related(first.entry.key().span(), "the first comes from the entry")
    }
}

fn check_directory(directory: &Value<'_>, named: &[&str], takes_mnt: bool) -> Option<Fault> {
    let written = directory.as_str()?;
    let path = if takes_mnt { written.trim_end_matches('/') } else { written };
    let is_under_mnt =
        path.starts_with("/mnt/") && !path.contains("..") && !path.contains("/mnt/.ephemeral");
    if named.contains(&path) || takes_mnt && is_under_mnt {
        return None;
    }
    let message =
        format!("{} may not be bound, so the node refuses the whole command", Shown(written));
    let mnt = if takes_mnt { "" } else { "from 1.31.0 " };
    let help = format!("the node allows {}, and {mnt}directories under /mnt/", named.join(", "));
    Some(Fault::at(&NOT_BINDABLE, directory, message).help(help))
}
