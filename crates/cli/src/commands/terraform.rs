//! `touchpaper terraform`: the protocol of the `external` data source.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::json;
use touchpaper::{Compiler, Encoding, Input, Target, UserData, project::Selection};

use crate::{Status, files, options::ReadOptions, output, report};

const KEYS: [&str; 6] = ["nodespec", "node", "fragments", "os_version", "variant", "gzip"];

#[derive(clap::Args)]
#[command(
    after_help = r#"The query, on standard input, has `nodespec` (YAML or JSON text) or `fragments` (a JSON list of TOML
texts), and may have `node`, `os_version`, `variant` and `gzip`. The result has `toml`, `base64` and
`eks_module_fragment`, which can follow the header of terraform-aws-modules/eks.

Example:
  data "external" "user_data" {
    program = ["touchpaper", "terraform"]
    query   = { nodespec = file("node.yaml") }
  }"#
)]
pub(crate) struct Args {
    #[command(flatten)]
    read: ReadOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let stdin = Path::new("-");
    let query: BTreeMap<String, Option<String>> =
        parse(&files::read_whole(stdin)?, "the query must be a JSON object of strings")?;
    if let Some(key) = query.keys().find(|key| !KEYS.contains(&key.as_str())) {
        bail!("the query has the unknown key `{key}`; the keys are {}", KEYS.join(", "));
    }
    let get = |key: &str| query.get(key).and_then(Option::as_deref).filter(|text| !text.is_empty());
    let gzip = get("gzip").map(str::parse).transpose().context("`gzip`")?.unwrap_or(false);
    let target = Target::new(
        get("os_version").map(str::parse).transpose()?,
        get("variant").map(str::parse).transpose()?,
    );
    let choose = |compiler: Compiler| {
        let compiler = compiler.target(args.read.target().or(target)).gzipped(gzip);
        get("node").filter(|_| get("nodespec").is_some()).into_iter().fold(compiler, Compiler::node)
    };
    let project = args.read.project_with(choose);

    let rendered = match (get("nodespec"), get("fragments")) {
        (Some(spec), None) => {
            project.render(&Selection::default().piped(Some("nodespec.yaml".into()), spec.into()))
        }
        (None, Some(list)) => {
            let fragments: Vec<String> =
                parse(list.as_bytes(), "`fragments` must be `jsonencode` of a list of strings")?;
            project.compiler_for(stdin)?.merge(
                fragments
                    .into_iter()
                    .enumerate()
                    .map(|(index, text)| Input::new(format!("fragments[{index}]"), text)),
            )
        }
        _ => bail!("the query must have either `nodespec` or `fragments`"),
    };
    let rendered = match rendered {
        Ok(rendered) => rendered,
        Err(error) => return super::refuse(error),
    };
    report::to_stderr(rendered.report());
    let [node] = rendered.nodes() else {
        let names: Vec<_> = rendered.nodes().iter().map(UserData::name).collect();
        bail!(
            "the spec describes several nodes ({}): choose one with `node` in the query",
            names.join(", ")
        );
    };
    let base64 = node.encode(if gzip { Encoding::GzipBase64 } else { Encoding::Base64 });
    let mut result = json!({ "toml": node.as_toml(), "base64": String::from_utf8(base64)? });
    match node.to_eks_module_fragment() {
        Some(fragment) => result["eks_module_fragment"] = fragment.into(),
        None => output::say(
            "note",
            "there is no `eks_module_fragment`, since the EKS module sets `cluster-dns-ip` itself",
        ),
    }
    output::print_json(&result)?;
    Ok(Status::Fine)
}

/// serde's own message would quote the text, which may hold a secret.
fn parse<T: serde::de::DeserializeOwned>(json: &[u8], wanted: &str) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| {
        anyhow!("{wanted}; it is not at line {}, column {}", error.line(), error.column())
    })
}
