//! Generated values, merged through subcharts, aliases, conditions and globals.

use touchpaper_syntax::template::outline;

use crate::compare::{Dice, Trial, allows};

const CHARTS: usize = 80;

const PARENT: &str = "
apiVersion: v2
name: c
version: 1.0.0
dependencies:
  - {name: s, version: 1.0.0, condition: 's.enabled,global.enabled'}
  - {name: s, version: 1.0.0, alias: t, condition: t.enabled, tags: [a, b], import-values: [{child: a, parent: b.a}]}
";

fn value(dice: &mut Dice, depth: usize) -> String {
    if depth > 0 && dice.below(2) == 0 {
        return map(dice, &["a", "b"], depth - 1);
    }
    dice.pick(&["null", "null", "1", "x", "false", "[]", "[{a: null}, 2]", "{}"]).to_owned()
}

fn map(dice: &mut Dice, keys: &[&str], depth: usize) -> String {
    let mut entries = Vec::new();
    for key in keys {
        let value = match *key {
            _ if dice.below(3) == 0 => continue,
            "s" | "t" => map(dice, &["a", "b", "enabled", "global"], depth),
            "global" => map(dice, &["a", "enabled"], depth),
            "enabled" => dice.pick(&["true", "true", "false", "maybe"]).to_owned(),
            "tags" => dice.pick(&["{a: false}", "{a: false, b: true}", "{}"]).to_owned(),
            _ => value(dice, depth),
        };
        entries.push(format!("{key}: {value}"));
    }
    format!("{{{}}}", entries.join(", "))
}

fn trial(dice: &mut Dice) -> Trial {
    let mut trial = Trial::default();
    trial.write("chart/Chart.yaml", PARENT);
    trial.write("chart/charts/s/Chart.yaml", "apiVersion: v2\nname: s\nversion: 1.0.0\n");
    for (folder, name) in [("chart", "top"), ("chart/charts/s", "below")] {
        trial.write(
            &format!("{folder}/templates/_a.tpl"),
            &format!(r#"{{{{ define "who" }}}}{name}{{{{ end }}}}"#),
        );
        let template =
            r#"v: {{ list .Chart.Name .Template.Name (include "who" .) .Values | toJson }}"#;
        trial.write(&format!("{folder}/templates/a.yaml"), template);
    }
    trial.write("chart/charts/s/values.yaml", &map(dice, &["a", "b", "enabled", "global"], 2));
    let top = ["a", "b", "s", "t", "global", "tags"];
    trial.write("chart/values.yaml", &map(dice, &top, 2));
    for number in 0..dice.below(3) {
        trial.write(&format!("{number}.yaml"), &map(dice, &top, 2));
        trial.values_files.push(format!("{number}.yaml"));
    }
    for _ in 0..dice.below(3) {
        let path = dice.pick(&["c.d", "s.c", "global.c", r"c.e\.f", "l[1].a", "l[0]", "b"]);
        let value = dice.pick(&["1048576", "007", "null", "True", "1.5", "{a,2}", r"a\,b", "-3"]);
        trial.sets.push((path.into(), value.into()));
    }
    trial
}

#[test]
#[ignore = "needs helm"]
fn generated_values_merge_as_in_helm() {
    let (mut dice, mut compared, mut wrong) = (Dice::new(), 0, Vec::new());
    for _ in 0..CHARTS {
        let trial = trial(&mut dice);
        let Ok(real) = trial.helm() else { continue };
        let ours = trial.claims(&[]).outputs;
        compared += 1;
        if !real.keys().eq(ours.keys())
            || real.iter().any(|(name, documents)| !allows(&ours[name], &documents[0]))
        {
            let mut shown = format!("{:?}\n", trial.sets);
            for (name, text) in trial
                .files
                .iter()
                .filter(|(name, _)| name.ends_with("values.yaml") || !name.starts_with("chart"))
            {
                shown += &format!("{}: {}\n", name.display(), String::from_utf8_lossy(text));
            }
            shown.extend(ours.values().map(|parts| format!("  ours: {}\n", outline(parts).trim())));
            shown.extend(real.values().map(|documents| format!("  Helm: {}\n", documents[0])));
            wrong.push(shown);
        }
    }
    println!("{compared} charts with subcharts compared");
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(5)].join("\n")
    );
    assert!(compared * 4 >= CHARTS * 3);
}
