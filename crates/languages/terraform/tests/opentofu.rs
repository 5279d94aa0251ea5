//! The evaluator against real OpenTofu, on generated code. `.ci/real/opentofu` runs it.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

mod common;

use std::{collections::BTreeMap, fs, process::Command};

use common::{
    as_json, evaluate,
    grammar::{ASSIGNMENTS, DECLARATIONS, Generator},
    with_files,
};
use serde_json::Value as Json;
use touchpaper_core::Sources;
use touchpaper_lang_terraform::Kind;
use touchpaper_syntax::hcl;

/// The state after OpenTofu has applied `files`.
fn apply(files: &[(&str, &str)], variable_files: &[&str]) -> Json {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let tofu = |arguments: &[&str]| {
        let ran = Command::new("tofu").args(arguments).current_dir(&folder).output().unwrap();
        assert!(ran.status.success(), "{:.3000}", String::from_utf8_lossy(&ran.stderr));
        ran.stdout
    };
    tofu(&["get", "-no-color"]);
    let given = variable_files.iter().flat_map(|name| ["-var-file", name]);
    tofu(&Vec::from_iter(["apply", "-auto-approve", "-no-color"].into_iter().chain(given)));
    serde_json::from_slice::<Json>(&tofu(&["show", "-json"])).unwrap()["values"].take()
}

#[derive(Default)]
struct Tally {
    same: usize,
    unknown: usize,
    wrong: Vec<String>,
}

impl Tally {
    fn count(&mut self, what: &str, ours: Option<Json>, theirs: &Json) {
        match ours {
            Some(ours) if ours == *theirs => self.same += 1,
            Some(ours) => self.wrong.push(format!("{what} is {theirs}, not {ours}")),
            None => self.unknown += 1,
        }
    }

    fn finish(mut self, subject: &str) {
        let Self { same, unknown, .. } = self;
        println!(
            "{subject}: {same} agree, {unknown} are left unknown, and {} differ",
            self.wrong.len()
        );
        self.wrong.sort_by_key(String::len);
        assert!(self.wrong.is_empty(), "{}", self.wrong[..self.wrong.len().min(25)].join("\n"));
        assert!(same > 4 * unknown, "too few are known for this to prove much");
    }
}

/// Each is evaluated twice: with the variables that OpenTofu is given, and with none.
#[test]
#[ignore = "needs OpenTofu"]
fn whatever_is_known_of_an_expression_is_what_opentofu_computes() {
    let (mut generator, mut tally) = (Generator::seeded(), Tally::default());
    for assignments in ASSIGNMENTS {
        let expressions: Vec<_> = (0..750).map(|_| generator.expression('S', 4).text()).collect();
        let items: String =
            expressions.iter().map(|each| format!("try({each}, null),\n")).collect();
        let code = format!("{DECLARATIONS}output \"all\" {{\n  value = [\n{items}]\n}}\n");
        let state = apply(&[("main.tf", &code), ("terraform.tfvars", assignments)], &[]);
        let values = state["outputs"]["all"]["value"].as_array().unwrap();
        for (expression, value) in expressions.iter().zip(values).filter(|(_, own)| own.is_string())
        {
            let code = format!("{DECLARATIONS}output \"one\" {{\n  value = {expression}\n}}\n");
            let files = [("main.tf", &*code), ("terraform.tfvars", assignments)];
            tally.count(expression, common::output(&files, &with_files(&[]), "one"), value);
            if let Some(ours) =
                common::output(&files[..1], &with_files(&[]), "one").filter(|ours| ours != value)
            {
                tally.wrong.push(format!("{expression} can be {value}, and not only {ours}"));
            }
        }
    }
    tally.finish("expressions");
}

/// A type, and a value that converts to it. The value is written as JSON, which is HCL too.
fn typed_value(generator: &mut Generator, depth: usize) -> (String, [String; 2]) {
    let scalars: [(&str, &[&str]); 4] = [
        ("string", &[r#""a""#, "1.30", "true", "58", "1e3", "null", r#""""#]),
        ("number", &[r#""58.0""#, r#""-1""#, "2", "0.50", r#""1e2""#, "null"]),
        ("bool", &[r#""1""#, r#""0""#, r#""true""#, "false", "null"]),
        ("any", &[r#""a""#, r#""b""#]),
    ];
    let form = if depth == 0 { 9 } else { generator.below(9) };
    if form > 6 {
        let (name, values) = generator.pick(&scalars);
        return (name.to_owned(), [0, 1].map(|_| generator.pick(values).to_owned()));
    }
    let (inner, [one, other]) = typed_value(generator, depth - 1);
    let (second, [extra, default]) = typed_value(generator, 0);
    match form {
        0 => (format!("list({inner})"), [format!("[{one}, {other}]"), format!("[{other}]")]),
        1 => (
            format!("map({inner})"),
            [format!(r#"{{"b": {one}, "a": {other}}}"#), format!(r#"{{"c": {one}}}"#)],
        ),
        2 => ("set(string)".to_owned(), [r#"["b", 10, "a", "b", 9]"#.to_owned(), "[]".to_owned()]),
        3 => (
            "map(any)".to_owned(),
            [r#"{"a": 1, "b": "x", "c": true}"#.to_owned(), r#"{"a": "1"}"#.to_owned()],
        ),
        4 => (
            format!("tuple([{inner}, {second}])"),
            [format!("[{one}, {extra}]"), format!("[{other}, {default}]")],
        ),
        _ => (
            format!(
                "object({{ a = {inner}, b = optional({second}, {default}), c = optional(string) }})"
            ),
            [format!(r#"{{"a": {one}, "z": 1}}"#), format!(r#"{{"a": {other}, "b": {extra}}}"#)],
        ),
    }
}

#[test]
#[ignore = "needs OpenTofu"]
fn variables_get_their_values_and_types_as_in_opentofu() {
    let names = [
        "terraform.tfvars",
        "terraform.tfvars.json",
        "b.auto.tfvars",
        "a.auto.tfvars.json",
        "z.tfvars",
        "y.tfvars.json",
    ];
    let (mut generator, mut tally) = (Generator::seeded(), Tally::default());
    let (mut root, mut inner, mut call) = (String::new(), String::new(), String::new());
    let mut assigned: [Vec<String>; 6] = Default::default();
    let mut subjects = Vec::new();
    for number in 0..300 {
        let (constraint, values) = typed_value(&mut generator, 3);
        let (name, default) = (format!("v{number}"), &values[0]);
        let nullable = default == "null" || generator.below(2) == 0;
        let block = format!(
            "variable \"{name}\" {{\n type = {constraint}\n default = {default}\n nullable = {nullable}\n}}\n"
        );
        inner += &format!("{block}output \"{name}\" {{ value = var.{name} }}\n");
        root +=
            &format!("{block}output \"{name}\" {{ value = [var.{name}, module.inner.{name}] }}\n");
        let given = generator.pick(&["null", &values[1], &format!("var.{name}")]).to_owned();
        call += &format!("{name} = {given}\n");
        for (file, lines) in names.iter().zip(&mut assigned) {
            let value = &values[generator.below(2)];
            match generator.below(4) {
                0 if file.ends_with(".json") => lines.push(format!("\"{name}\":\n{value}")),
                0 => lines.push(format!("{name} = {value}")),
                _ => {}
            }
        }
        subjects.push((name, format!("{constraint} of {values:?}, given {given},")));
    }
    root += &format!("module \"inner\" {{\nsource = \"./inner\"\n{call}}}\n");
    let texts = names.iter().zip(assigned).map(|(name, lines)| match name.ends_with(".json") {
        true => format!("{{{}}}", lines.join(",\n")),
        false => lines.join("\n"),
    });
    let texts: Vec<_> = texts.collect();
    let mut files = vec![("main.tf", &*root), ("inner/main.tf", &*inner), (".old.tf", &*inner)];
    files.extend(names.into_iter().zip(texts.iter().map(String::as_str)));

    let state = apply(&files, &names[4..]);
    evaluate(&files, &with_files(&names[4..]), |evaluator| {
        let outputs = evaluator.outputs();
        for (name, what) in subjects {
            tally.count(
                &what,
                as_json(outputs.get(&name).unwrap()),
                &state["outputs"][&name]["value"],
            );
        }
    });
    tally.finish("variables");
}

/// A way to repeat a block, and a string that tells its instances apart.
fn repetition(generator: &mut Generator) -> (&'static str, &'static str) {
    generator.pick(&[
        ("", r#""only""#),
        ("count = length(var.names)", "var.names[count.index]"),
        (r#"count = var.description == "a" ? 1 : 0"#, r#""n${count.index + 1}""#),
        ("for_each = toset(var.names)", "each.value"),
        (
            "for_each = { for at, name in var.names : \"k\\\"${at}\" => name if name != \"b\" }",
            r#""${each.key}${each.value}""#,
        ),
        ("lifecycle {\n enabled = length(var.names) > 1\n}", r#""enabled""#),
    ])
}

fn collect_resources(module: &Json, found: &mut BTreeMap<String, Json>) {
    for resource in module["resources"].as_array().into_iter().flatten() {
        found.insert(
            resource["address"].as_str().unwrap().to_owned(),
            resource["values"]["input"].clone(),
        );
    }
    module["child_modules"]
        .as_array()
        .into_iter()
        .flatten()
        .for_each(|inner| collect_resources(inner, found));
}

#[test]
#[ignore = "needs OpenTofu"]
fn modules_make_the_instances_that_they_make_in_opentofu() {
    const FOLDERS: [(&str, &str); 3] = [("", "./a"), ("a/", "../shared/b"), ("shared/b/", "")];
    let (mut generator, mut tally) = (Generator::seeded(), Tally::default());
    let mut texts = Vec::new();
    for (level, (folder, callee)) in FOLDERS.into_iter().enumerate() {
        let mut code = "variable \"names\" { default = [\"a\", \"b\"] }\nvariable \"description\" { default = \"a\" }\n\
            output \"text\" { value = templatefile(\"${path.module}/text.tpl\", { names = var.names }) }\n".to_owned();
        for number in 0..[6, 3, 0][level] {
            let (repeat, key) = repetition(&mut generator);
            let names = generator.pick(&[
                "var.names",
                "[]",
                r#"["a"]"#,
                r#"concat(["c"], slice(var.names, 0, min(1, length(var.names))))"#,
            ]);
            let call = format!("module.m{number}");
            code += &format!(
                "module \"m{number}\" {{\nsource = \"{callee}\"\n{repeat}\nnames = {names}\ndescription = {key}\n}}\n"
            );
            let texts = match repeat.split(' ').next() {
                Some("for_each") => format!("[for key, own in {call} : [key, own.text]]"),
                Some("count") => format!("[{call}[*].text, try({call}[1].text, null)]"),
                _ => format!("try({call}.text, \"none\")"),
            };
            code +=
                &format!("resource \"terraform_data\" \"of_m{number}\" {{\ninput = {texts}\n}}\n");
        }
        for number in 0..3 {
            let (repeat, key) = repetition(&mut generator);
            let input = format!(
                "[{key}, var.description, path.module, fileset(path.module, \"*.{{tpl,txt}}\"), file(\"text.tpl\")]"
            );
            code += &format!(
                "resource \"terraform_data\" \"r{number}\" {{\n{repeat}\ninput = {input}\n}}\n"
            );
        }
        texts.push((format!("{folder}main.tf"), code));
        texts.push((
            format!("{folder}text.tpl"),
            format!("%{{ for name in names ~}}\n{level}${{name}}\n%{{ endfor ~}}\n"),
        ));
    }
    let files: Vec<_> = texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();

    let mut theirs = BTreeMap::new();
    collect_resources(&apply(&files, &[])["root_module"], &mut theirs);
    evaluate(&files, &with_files(&[]), |evaluator| {
        let instances = evaluator.instances(&|kind, _| kind == Kind::Resource);
        let mut addresses: Vec<_> = instances.iter().map(|instance| instance.address()).collect();
        addresses.sort();
        assert_eq!(addresses, Vec::from_iter(theirs.keys().cloned()));
        for instance in instances {
            let ours = as_json(&evaluator.argument(&instance, "input").unwrap().value);
            tally.count(&instance.address(), ours, &theirs[&instance.address()]);
        }
    });
    tally.finish("instances");
}

const SYNTAX: &str = r#"resource "a" b {
  c = [for k, v in d.e[*].f : "${k}-%{ if !v }\n%{ endif }" if v >= -1.5e3] # g
  h { i = j.0.k }
  l = {
    m     = n ? o(p...) : (1 + 2) * 3
    "q" : { for r in s : r => t::u(r)... }, /* v */
  }
  w = <<-E
    x ${y["z"]} $${
  E
}
"#;

/// Each file is valid code with one character removed, or one added.
#[test]
#[ignore = "needs OpenTofu"]
fn a_file_is_refused_exactly_if_opentofu_refuses_it() {
    let (mut generator, folder) = (Generator::seeded(), tempfile::tempdir().unwrap());
    let mut files = Vec::new();
    for at in 0..SYNTAX.len() {
        let (before, after) = SYNTAX.split_at(at);
        files.push(format!("{before}{}", &after[1..]));
        for _ in 0..6 {
            let added = generator.pick(&Vec::from_iter("\n ,.:=\"{}[]()$%~*-\\#/a1".chars()));
            files.push(format!("{before}{added}{after}"));
        }
    }
    for (number, text) in files.iter().enumerate() {
        fs::write(folder.path().join(format!("f{number}.tf")), text).unwrap();
    }
    let arguments = ["fmt", "-check", "-no-color"];
    let ran = Command::new("tofu").args(arguments).current_dir(&folder).output().unwrap();
    let (complaints, mut tally) = (String::from_utf8_lossy(&ran.stderr), Tally::default());
    for (number, text) in files.iter().enumerate() {
        let sources = Sources::default();
        let is_taken = hcl::parse(&sources, sources.add("main.tf", text)).is_ok();
        let is_valid = !complaints.contains(&format!(" f{number}.tf line"));
        tally.count(
            &format!("whether this is valid:\n{text}"),
            Some(is_taken.into()),
            &is_valid.into(),
        );
    }
    tally.finish("files");
}
