//! Every chart among the cases, with its defaults and with each of its values files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::compare::{Trial, known};

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
#[ignore = "needs helm"]
fn each_case_prints_what_helm_prints() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../conformance/cases");
    let mut compared = 0;
    for description in files_below(&cases).iter().filter(|path| path.ends_with("Chart.yaml")) {
        let (folder, mut trial) = (description.parent().unwrap(), Trial::default());
        for path in files_below(folder) {
            trial.files.insert(
                Path::new("chart").join(path.strip_prefix(folder).unwrap()),
                fs::read(&path).unwrap(),
            );
        }
        // Helm reads the name `n` as false.
        let text = fs::read_to_string(description).unwrap();
        trial.write("chart/Chart.yaml", &text.replace("name: n\n", "name: nodes\n"));
        let names = trial.files.keys().map(|name| name.to_str().unwrap().to_owned());
        for values_file in
            names.filter(|name| name.starts_with("chart/values-")).map(Some).chain([None])
        {
            let trial = Trial { values_files: Vec::from_iter(values_file), ..trial.clone() };
            let mut real =
                trial.helm().unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
            for (name, parts) in trial.claims(&[]).outputs {
                let text = known(&parts)
                    .unwrap_or_else(|| panic!("{}: {name} has unknowns", folder.display()));
                let ours: Vec<_> =
                    text.split("\n---\n").map(str::trim).filter(|text| !text.is_empty()).collect();
                assert_eq!(ours, real.remove(&name).unwrap_or_default(), "{}", folder.display());
            }
            assert!(real.is_empty(), "{}: {real:?}", folder.display());
            compared += 1;
        }
    }
    println!("{compared} releases of the cases' charts are equal");
    assert!(compared >= 20);
}
