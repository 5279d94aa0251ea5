//! Generated templates, each in a file of its own.

use std::{collections::BTreeMap, path::Path};

use touchpaper_syntax::template::outline;

use crate::{
    compare::{Dice, Trial, allows, known},
    grammar::{HELPERS, VALUES, generate},
};

const TEMPLATES: usize = 3_000;
/// Helm stops at its first failure, so each that is claimed takes a run of its own.
const FAILURES_TRIED: usize = 25;
const HIDDEN: [&str; 7] = ["word", "blank", "flag", "unset", "words", "other", "big"];

fn chart(templates: impl IntoIterator<Item = (usize, String)>) -> Trial {
    let mut trial = Trial::default();
    trial.write("chart/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\nappVersion: 1.10\n");
    trial.write("chart/values.yaml", VALUES);
    trial.write("chart/templates/_helpers.tpl", HELPERS);
    trial.write("chart/.helmignore", "# old\n*.bak\nhidden/\n");
    for name in ["a.toml", "b.bak", "deep/c.toml", "hidden/d.toml"] {
        trial.write(&format!("chart/files/{name}"), &format!("\u{feff}[{name}]\r\n\nb = 1\n"));
    }
    for (number, template) in templates {
        // JSON keeps every byte, and is YAML that Helm takes.
        let text = format!(
            r#"{{{{ define "{number}" }}}}{{{{ $x := "" }}}}{template}{{{{ end }}}}v: {{{{ include "{number}" . | toJson }}}}"#
        );
        trial.write(&format!("chart/templates/{number}.yaml"), &text);
    }
    trial
}

fn number_of(name: &str) -> Option<usize> {
    Path::new(name).file_stem()?.to_str()?.parse().ok()
}

#[test]
#[ignore = "needs helm"]
fn generated_templates_print_what_helm_prints() {
    let mut dice = Dice::new();
    let all: BTreeMap<usize, String> =
        (0..TEMPLATES).map(|number| (number, generate('T', 3 + number % 2, &mut dice))).collect();
    let claims = chart(all.clone()).claims(&[]);
    let mut wrong = Vec::new();

    let mut sound = all.clone();
    let failing: Vec<_> =
        claims.failing.iter().filter_map(|name| sound.remove_entry(&number_of(name)?)).collect();
    for failure in failing.iter().take(FAILURES_TRIED) {
        if chart([failure.clone()]).helm().is_ok() {
            wrong.push(format!("Helm does not stop at {}", failure.1));
        }
    }

    let mut refused = 0;
    let mut real = BTreeMap::new();
    for batch in Vec::from_iter(sound.clone()).chunks(200) {
        let mut batch = BTreeMap::from_iter(batch.to_vec());
        real.extend(loop {
            let error = match chart(batch.clone()).helm() {
                Ok(documents) => break documents,
                Err(error) => error,
            };
            let name =
                error.split(['(', ':', ' ', '\n']).find(|word| word.starts_with("c/templates/"));
            let number = name.and_then(number_of).unwrap_or_else(|| panic!("{error}"));
            refused += 1;
            batch.remove(&number).unwrap();
        });
    }

    let with_unknowns = chart(sound).claims(&HIDDEN);
    let mut whole = 0;
    for (name, documents) in &real {
        whole += usize::from(claims.outputs.get(name).is_some_and(|parts| known(parts).is_some()));
        // Two things are assumed of an unknown map: that its known keys come first, and that a value
        // of it which is quoted is set.
        let template = &all[&number_of(name).unwrap()];
        let is_assumed = template.contains("range $k")
            || template.contains("other") && template.contains("quote");
        let both = if is_assumed { &[&claims][..] } else { &[&claims, &with_unknowns] };
        for parts in both.iter().filter_map(|claims| claims.outputs.get(name)) {
            if !allows(parts, &documents[0]) {
                wrong.push(format!(
                    "{}\n  ours: {}\n  Helm: {}",
                    template,
                    outline(parts).trim(),
                    documents[0]
                ));
                break;
            }
        }
    }
    println!(
        "{} templates compared, {whole} of them wholly known; both stop at {}, only Helm at {refused}",
        real.len(),
        failing.len()
    );
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(25)].join("\n")
    );
    assert!(whole * 10 >= real.len() * 9 && refused * 50 < real.len());
}
