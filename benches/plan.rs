//! `check` and `diff` on a Terraform plan of 200 MiB, against serde_json skipping over the same stream.
//! Then the growth of two inputs that multiply: classes with a warning each, and gzip literals.

mod binary;

use std::{
    fs::{self, File},
    io::{self, BufReader, BufWriter, Write},
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use serde::de::IgnoredAny;
use serde_json::{Value as Json, json};
use touchpaper_benches::report;
use touchpaper_core::{base64, gzip};
use wait4::Wait4;

const SMALL_PLAN: &str = include_str!("../conformance/cases/plans/meaning-differs/plan.json");
const BYTES: usize = 200 << 20;
const GROUPS: usize = 100;

/// A real plan, grown with more node groups and with many resources of other kinds. Like a real one,
/// it has each resource in its planned values, its changes and its prior state.
fn write_plan(path: &Path) -> io::Result<()> {
    let small: Json = serde_json::from_str(SMALL_PLAN)?;
    let changes = small["resource_changes"].to_string();
    let mut other = small["resource_changes"][0].clone();
    other["type"] = "aws_lb_target_group".into();
    let value =
        json!({"address": "a.b", "type": other["type"], "values": other["change"]["before"]});
    let [other, value] = [other, value].map(|resource| resource.to_string());
    let count = BYTES / (other.len() + 2 * value.len());

    let mut out = BufWriter::new(File::create(path)?);
    let repeat = |out: &mut dyn Write, item: &str| {
        (1..count).try_for_each(|_| write!(out, "{item},"))?;
        write!(out, "{item}")
    };
    write!(out, r#"{{"format_version":"1.2","terraform_version":"1.11.5","#)?;
    write!(out, r#""planned_values":{{"root_module":{{"resources":["#)?;
    repeat(&mut out, &value)?;
    write!(out, r#"]}}}},"resource_changes":["#)?;
    for copy in 0..GROUPS / 2 {
        let own = changes.replace("module.", &format!("module.m{copy}_"));
        write!(out, "{},", own[1..own.len() - 1].replace("lt-", &format!("lt-{copy}-")))?;
    }
    repeat(&mut out, &other)?;
    write!(out, r#"],"prior_state":{{"values":{{"root_module":{{"resources":["#)?;
    repeat(&mut out, &value)?;
    write!(out, "]}}}}}}}}")?;
    out.flush()
}

/// A plan that changes `count` classes, each of which has a warning.
fn plan_of_classes(count: usize) -> String {
    let class = |index: usize, motd: &str| {
        json!({"manifest": {
            "apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass",
            "metadata": {"name": format!("c{index}")},
            "spec": {
                "amiSelectorTerms": [{"alias": "bottlerocket@v1.50.0"}],
                "blockDeviceMappings": [{"deviceName": "/dev/xvda", "ebs": {"volumeSize": "100Gi"}}],
                "userData": format!("[settings]\nmotd = '{motd}'\n"),
            },
        }})
    };
    let resource = |index| {
        json!({
            "address": format!("kubernetes_manifest.c{index}"), "type": "kubernetes_manifest",
            "change": {"actions": ["update"], "before": class(index, "a"), "after": class(index, "b")},
        })
    };
    json!({"resource_changes": (0..count).map(resource).collect::<Json>()}).to_string()
}

/// A CloudFormation template with `count` literals that each unpack to 1.8 MB.
fn template_of_literals(count: usize) -> String {
    let toml = format!("[settings]\nmotd = '{}'\n", "a".repeat(1_800_000));
    let literal = base64(&gzip(toml.as_bytes()));
    let resource = |index| {
        format!("  N{index}: {{Type: 'AWS::EC2::Instance', Properties: {{UserData: {literal}}}}}\n")
    };
    format!("Resources:\n{}", (0..count).map(resource).collect::<String>())
}

/// The milliseconds and MiB that `command` takes with `input` on its standard input.
fn run(binary: &Path, command: &str, input: &Path, status: i32) -> io::Result<(f64, f64)> {
    let start = Instant::now();
    let mut process = Command::new(binary);
    process.args([command, "-"]).stdin(File::open(input)?);
    let ended = process.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
    assert_eq!(ended.status.code(), Some(status), "`{command}` went wrong");
    Ok((start.elapsed().as_secs_f64() * 1e3, ended.rusage.maxrss as f64 / f64::from(1 << 20)))
}

/// Compares `command` on `inputs`, of which the second is ten times the first.
fn growth(binary: &Path, command: &str, what: &str, inputs: [String; 2]) -> io::Result<()> {
    let (file, mut least) = (tempfile::NamedTempFile::new()?, [(f64::MAX, f64::MAX); 2]);
    for (input, (time, memory)) in inputs.iter().zip(&mut least) {
        fs::write(file.path(), input)?;
        for _ in 0..5 {
            let cost = run(binary, command, file.path(), 1)?;
            (*time, *memory) = (time.min(cost.0), memory.min(cost.1));
        }
    }
    let [small, large] = least;
    report(&format!("ten times the {what}, time"), "ms", large.0, small.0, 12.0);
    report(&format!("ten times the {what}, memory"), "MiB", large.1, small.1, 12.0);
    Ok(())
}

fn main() -> io::Result<()> {
    let (binary, folder) = (binary::build_binary()?, tempfile::tempdir()?);
    let path = folder.path().join("plan.json");
    write_plan(&path)?;
    for (command, status) in [("check", 0), ("diff", 1)] {
        let (mut own, mut skipping, mut memory) = (f64::MAX, f64::MAX, 0.0_f64);
        for _ in 0..5 {
            let start = Instant::now();
            serde_json::from_reader::<_, IgnoredAny>(BufReader::new(File::open(&path)?))?;
            skipping = skipping.min(start.elapsed().as_secs_f64() * 1e3);

            let cost = run(&binary, command, &path, status)?;
            (own, memory) = (own.min(cost.0), memory.max(cost.1));
        }
        report(&format!("{command} of a 200 MiB plan, and skipping it"), "ms", own, skipping, 2.0);
        report(&format!("{command} of a 200 MiB plan, peak memory"), "MiB", memory, 100.0, 1.0);
    }
    growth(&binary, "diff", "classes in a plan", [300, 3_000].map(plan_of_classes))?;
    growth(&binary, "check", "gzip literals", [80, 800].map(template_of_literals))
}
