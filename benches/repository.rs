//! The CPU time of `check` on a whole repository, against ripgrep on the same kinds of file.
//!
//! It generates a repository. With `TOUCHPAPER_REPOSITORIES`, it also runs on each folder in that folder.

mod binary;

use std::{fs, io, path::Path};

use touchpaper_benches::{
    MANIFESTS, Manifest,
    processes::{self, Cost, command, is_installed, race},
    report,
};

/// The kinds of file that `check` reads, source included.
const KINDS: &str = "*.{toml,yaml,yml,json,tf,tofu,tfvars,hcl,tpl,tftpl,tmpl,template,gotmpl,j2,jinja,\
                     sh,bash,ps1,mk,go,rs,ts,js,mjs,cjs,py,rb,java,kt,cs,php,scala,groovy,jsonnet,libsonnet,cue,nix}";

/// The least cost of `check` and of ripgrep.
fn check_and_search(binary: &Path, repository: &Path) -> io::Result<[Cost; 2]> {
    let search = format!("-il --hidden --glob {KINDS} --glob !.git bottlerocket .");
    race(7, [vec![command(binary, "check", repository)], vec![command("rg", &search, repository)]])
}

/// Two hundred services, each with source, manifests and Terraform. One in twenty has nodes.
fn generate(root: &Path) -> io::Result<()> {
    let deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 2\n  template:\n    spec:\n      containers:\n".to_owned()
        + &"        - {name: web, image: \"registry.example.com/web:${TAG}\", args: [--settings, /etc/web]}\n".repeat(30);
    let module = (0..12).map(|index| {
        format!("resource \"aws_iam_policy\" \"p{index}\" {{\n  name   = \"${{var.name}}-{index}\"\n  policy = file(\"${{path.module}}/policy.json\")\n  tags   = merge(local.settings.tags, {{ team = var.team }})\n}}\n")
    });
    let (module, policy) = (
        module.collect::<String>(),
        "{\"Effect\": \"Allow\", \"Action\": \"s3:GetObject\"},\n".repeat(60),
    );
    fs::create_dir_all(root.join(".git"))?;
    for service in 0..200 {
        let folder = root.join(format!("services/{service}"));
        let write = |name: &str, text: &str| processes::write(&folder, name, text);
        for index in 0..5 {
            write(&format!("src/file{index}.go"), "package main\n")?;
            write(&format!("deploy/web{index}.yaml"), &deployment)?;
            write(&format!("infra/part{index}.tf"), &module)?;
        }
        write("infra/policy.json", &format!("[{policy}{{}}]"))?;
        if service % 20 == 0 {
            write(
                "deploy/nodes.yaml",
                &Manifest::new(MANIFESTS[service / 20 % MANIFESTS.len()].0).text,
            )?;
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    if !is_installed("rg", "a whole repository") {
        return Ok(());
    }
    let (binary, generated) = (binary::build_binary()?, tempfile::tempdir()?);
    generate(generated.path())?;
    let [check, search] = check_and_search(&binary, generated.path())?;
    report("a generated repository, and ripgrep", "ms", check.cpu, search.cpu, 1.5);
    report("a generated repository, peak memory", "MiB", check.memory, 50.0, 1.0);

    let Some(folder) = std::env::var_os("TOUCHPAPER_REPOSITORIES") else { return Ok(()) };
    let (mut totals, mut most_memory) = ([0.0; 2], 0.0_f64);
    for entry in fs::read_dir(folder)?.flatten().filter(|entry| entry.path().is_dir()) {
        let [check, search] = check_and_search(&binary, &entry.path())?;
        report(&entry.file_name().to_string_lossy(), "ms", check.cpu, search.cpu, 12.0);
        totals = [totals[0] + check.cpu, totals[1] + search.cpu];
        most_memory = most_memory.max(check.memory);
    }
    report("all of them, and ripgrep", "ms", totals[0], totals[1], 1.5);
    report("peak memory on any of them", "MiB", most_memory, 50.0, 1.0);
    Ok(())
}
