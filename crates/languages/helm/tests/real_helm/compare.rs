//! Runs Helm and the evaluator on the same files.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Command};

use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use regex_automata::meta::Regex;
use touchpaper_core::{Budget, Data, Sources, Span, Text, Unknown, Value};
use touchpaper_files::Reader;
use touchpaper_lang_helm::{Chart, Release, read_values, set};
use touchpaper_syntax::template::Part;

/// Seeded choices. `TOUCHPAPER_SEED` gives others.
pub(crate) struct Dice(TestRng);

impl Dice {
    pub(crate) fn new() -> Self {
        let seed = std::env::var("TOUCHPAPER_SEED").map_or(0, |seed| seed.parse().unwrap());
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub(crate) fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.below(choices.len())]
    }
}

/// A chart in the folder `chart`, and how it is installed.
#[derive(Clone, Default)]
pub(crate) struct Trial {
    pub(crate) files: BTreeMap<PathBuf, Vec<u8>>,
    pub(crate) values_files: Vec<String>,
    pub(crate) sets: Vec<(String, String)>,
}

/// What the evaluator says of a trial.
#[derive(Default)]
pub(crate) struct Claims {
    /// What each template prints, by Helm's name for it.
    pub(crate) outputs: BTreeMap<String, Vec<Part<'static>>>,
    /// The files in which Helm would stop.
    pub(crate) failing: Vec<String>,
}

impl Trial {
    pub(crate) fn write(&mut self, name: &str, text: &str) {
        self.files.insert(name.into(), text.into());
    }

    /// Helm's documents by the names of their templates, or its error.
    pub(crate) fn helm(&self) -> Result<BTreeMap<String, Vec<String>>, String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in &self.files {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        let mut helm = Command::new("helm");
        helm.current_dir(&folder).env("KUBECONFIG", "/dev/null").args(["template", "./chart"]);
        helm.args(self.values_files.iter().map(|name| format!("--values={name}")));
        helm.args(self.sets.iter().map(|(path, value)| format!("--set={path}={value}")));
        let output = helm.output().expect("helm is installed");
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        let mut documents = BTreeMap::<String, Vec<String>>::new();
        for document in String::from_utf8_lossy(&output.stdout).split("---\n# Source: ").skip(1) {
            let (name, text) = document.split_once('\n').unwrap();
            documents.entry(name.to_owned()).or_default().push(text.trim().to_owned());
        }
        Ok(documents)
    }

    /// The values under the top keys `hidden` are unknown to the evaluator.
    pub(crate) fn claims(&self, hidden: &[&str]) -> Claims {
        let (sources, budget) = (Sources::default(), Budget::default());
        budget.allow(usize::MAX / 2);
        let reader = Reader::new(&self.files, &sources);
        let chart =
            Chart::open(&reader, &budget, "chart", std::rc::Rc::new(|text| text.contains(':')))
                .unwrap();
        let mut release = Release::default();
        for name in &self.values_files {
            release.values.extend(read_values(&reader, reader.text(name).unwrap()).0);
        }
        for (path, value) in &self.sets {
            release.values.push(set(&release.values, &path.into(), &value.into(), false).unwrap());
        }
        for key in hidden {
            let hole = sources.unknown(Unknown::placeholder(Span::NONE));
            let layer = set(&[], &(*key).into(), &Text::unknown(hole), false).unwrap();
            assert!(matches!(layer.get(key).map(Value::data), Some(Data::Unknown)));
            release.values.push(layer);
        }
        let rendered = chart.render(&reader, &budget, &release);
        let places = rendered.failures.iter().map(|failure| failure.span);
        let places: Vec<Span> =
            places.chain(chart.template_faults().map(|fault| fault.span())).collect();
        Claims {
            outputs: rendered
                .outputs
                .into_iter()
                .map(|output| (output.name, output.parts))
                .collect(),
            failing: places
                .iter()
                .filter_map(|place| Some(sources.file_of(*place)?.name().to_owned()))
                .collect(),
        }
    }
}

/// The text of `parts`, if all of it is known.
pub(crate) fn known(parts: &[Part<'_>]) -> Option<String> {
    parts
        .iter()
        .map(|part| if let Part::Text(text, ..) = part { Some(&**text) } else { None })
        .collect()
}

/// Whether `text` is one of the ways in which `parts` can turn out, but for white space at its ends.
pub(crate) fn allows(parts: &[Part<'_>], text: &str) -> bool {
    if let Some(known) = known(parts) {
        return known.trim() == text;
    }
    let syntax = regex_automata::util::syntax::Config::new().unicode(false).utf8(false);
    let pattern = format!("(?s)^(?:{})$", pattern(parts));
    Regex::builder().syntax(syntax).build(&pattern).unwrap().is_match(&format!("\n{text}\n"))
}

fn pattern(parts: &[Part<'_>]) -> String {
    let of_part = |part: &Part<'_>| match part {
        Part::Text(text, ..) => text.bytes().map(|byte| format!("\\x{byte:02x}")).collect(),
        Part::Hole(_) => ".*".to_owned(),
        Part::If(_, then, otherwise) => format!("(?:{}|{})", pattern(then), pattern(otherwise)),
        Part::Repeat(body) => format!("(?:{})*", pattern(body)),
    };
    parts.iter().map(of_part).collect()
}
