//! The whole `touchpaper` process: start-up, a large folder, and growth with the input.

mod binary;

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    process::Command,
};

use binary::build_binary;
use touchpaper_benches::{
    MANIFESTS, Manifest, compare,
    processes::{Cost, command, race},
    report,
};

struct Bench {
    binary: PathBuf,
    folder: tempfile::TempDir,
}

/// A file that grows.
#[derive(Clone, Copy)]
struct Shape {
    what: &'static str,
    ending: &'static str,
    /// Its start, in which `@` is a name of as many letters as the file has lines.
    header: &'static str,
    /// Each further line, in which `#` is its number.
    line: &'static str,
    count: usize,
    format: &'static str,
}

const FINDINGS: Shape = Shape {
    what: "findings",
    ending: "toml",
    header: "[settings.kubernetes.node-labels]\n",
    line: "label-# = 1",
    count: 2_000,
    format: "human",
};
const LONG_NAME: Shape =
    Shape { what: "name and its keys", header: "[settings.@]\n", line: "k# = 1", ..FINDINGS };

const SHAPES: [Shape; 9] = [
    Shape {
        what: "pools",
        ending: "yaml",
        header: "apiVersion: touchpaper/v1\nkind: NodeSpec\nlabels: {team: ml}\npools:\n",
        line: "  pool-#: {labels: {pool: p#}}",
        count: 1_000,
        ..FINDINGS
    },
    Shape { what: "keys", line: "label-# = \"value\"", count: 5_000, ..FINDINGS },
    FINDINGS,
    Shape { what: "findings as SARIF", format: "sarif", ..FINDINGS },
    LONG_NAME,
    Shape { what: "name and its tables", line: "k#.a = 1", ..LONG_NAME },
    Shape { what: "name and its faults", header: "[settings.host-containers.@]\n", ..LONG_NAME },
    Shape { what: "name and its dotted keys", header: "[settings.kernel.sysctl.@]\n", ..LONG_NAME },
    Shape { what: "name and its broken lines", line: "k# =", ..LONG_NAME },
];

impl Bench {
    fn command(&self, arguments: &str) -> Command {
        command(&self.binary, arguments, self.folder.path())
    }

    /// The least time and memory of each command. They take turns.
    fn race(&self, rounds: usize, commands: [&str; 2]) -> io::Result<[Cost; 2]> {
        race(rounds, commands.map(|arguments| vec![self.command(arguments)]))
    }

    fn write_manifests(&self, name: &str, count: usize) -> io::Result<()> {
        let texts = MANIFESTS.map(|(name, _)| Manifest::new(name).text);
        (0..count).try_for_each(|index| {
            let folder = self.folder.path().join(format!("{name}/{}", index / 100));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("{index}.yaml")), &texts[index % texts.len()])
        })
    }

    fn growth(&self, what: &str, commands: [&str; 2]) -> io::Result<()> {
        let [small, large] = self.race(9, commands)?;
        report(&format!("ten times the {what}, time"), "ms", large.elapsed, small.elapsed, 12.0);
        report(&format!("ten times the {what}, memory"), "MiB", large.memory, small.memory, 12.0);
        Ok(())
    }

    /// Files of `shape.count` and ten times as many lines.
    fn growth_of_file(&self, shape: &Shape) -> io::Result<()> {
        let Shape { what, ending, header, line, count, format } = *shape;
        let [small, large] = [count, 10 * count].map(|count| {
            let name = format!("file-{count}.{ending}");
            let mut file = io::BufWriter::new(File::create(self.folder.path().join(&name))?);
            file.write_all(header.replace('@', &"a".repeat(count)).as_bytes())?;
            (0..count).try_for_each(|index| {
                writeln!(file, "{}", line.replace('#', &(index * 7919 % count).to_string()))
            })?;
            let command = format!("check --variant vmware-k8s-1.33 --format {format} {name}");
            file.flush().map(|()| command)
        });
        self.growth(what, [&small?, &large?])
    }

    /// Teams that each have a class of their own, and a pool on a class in one shared file.
    fn growth_of_teams(&self, count: usize) -> io::Result<()> {
        let class = |name: &str| {
            format!(
                "---\napiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {{name: {name}}}\nspec: {{amiSelectorTerms: [{{alias: bottlerocket@latest}}]}}\n"
            )
        };
        let pool = |name: &str| {
            format!(
                "---\napiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {{name: {name}}}\nspec: {{template: {{spec: {{nodeClassRef: {{name: {name}}}}}}}}}\n"
            )
        };
        let [small, large] = [count, 10 * count].map(|count| {
            let root = self.folder.path().join(format!("teams-{count}"));
            for team in 0..count {
                let folder = root.join(team.to_string());
                fs::create_dir_all(&folder)?;
                fs::write(folder.join("class.yaml"), class("own"))?;
                fs::write(
                    folder.join("pools.yaml"),
                    pool("own") + &pool(&format!("shared-{team}")),
                )?;
            }
            let shared: String = (0..count).map(|team| class(&format!("shared-{team}"))).collect();
            fs::write(root.join("shared.yaml"), shared).map(|()| format!("check teams-{count}"))
        });
        self.growth("teams on one shared file", [&small?, &large?])
    }

    /// `count` and ten times as many fragments, each with a key of its own in one table.
    fn growth_of_merge(&self, count: usize) -> io::Result<()> {
        let names: Vec<String> = (0..10 * count).map(|index| format!("f{index}.toml")).collect();
        for (index, name) in names.iter().enumerate() {
            let fragment = format!("settings.kubernetes.node-labels.label-{index} = \"value\"\n");
            fs::write(self.folder.path().join(name), fragment)?;
        }
        let [small, large] = [&names[..count], &names]
            .map(|names| format!("merge --variant vmware-k8s-1.33 {}", names.join(" ")));
        self.growth("fragments", [&small, &large])
    }
}

fn main() -> io::Result<()> {
    let bench = Bench { binary: build_binary()?, folder: tempfile::tempdir()? };
    bench.write_manifests("1000", 1_000)?;
    bench.write_manifests("10000", 10_000)?;

    let [check, version] = bench.race(300, ["check 1000/0/0.yaml", "--version"])?;
    compare(
        "check of one manifest among 11,000, and --version",
        "µs",
        check.elapsed * 1e3,
        version.elapsed * 1e3,
    );

    let jobs = ["check --jobs 2 10000", "check --jobs 1 10000"];
    let [two, one] = bench.race(9, jobs)?;
    report("10,000 manifests, two jobs and one", "ms", two.elapsed, one.elapsed, 1.0 / 1.7);
    report("10,000 manifests, peak memory", "MiB", two.memory, 100.0, 1.0);
    assert_eq!(
        bench.command(jobs[0]).output()?.stdout,
        bench.command(jobs[1]).output()?.stdout,
        "the number of jobs changed the output"
    );

    bench.growth("files", ["check 1000", "check 10000"])?;
    // A file's project is its context, so the manifests would be read in each further run.
    let bench = Bench { folder: tempfile::tempdir()?, ..bench };
    SHAPES.iter().try_for_each(|shape| bench.growth_of_file(shape))?;
    bench.growth_of_teams(100)?;
    bench.growth_of_merge(2_000)
}
