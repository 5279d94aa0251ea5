//! A copy of a case's inputs, in which the binary runs.

use std::{fs, path::Path, process::Command};

use serde_json::Value as Json;
use touchpaper_conformance::cases::Case;

use super::expected::Expected;
use crate::sandbox::{BINARY, Ran, Sandbox};

pub(super) struct Trial {
    sandbox: Sandbox,
    expected: Expected,
}

impl Trial {
    pub(super) fn of(case: &Case) -> Self {
        let sandbox = Sandbox::with(&[]);
        for (path, bytes) in case.inputs() {
            sandbox.write(path.to_str().unwrap(), bytes);
        }
        let expected = serde_json::from_value(case.json("expected.json")).unwrap_or_default();
        Self { sandbox, expected }
    }

    /// The file or folder that is called `stem`, with any ending.
    fn named(&self, stem: &str) -> Option<String> {
        let has_stem = |name: &String| name.split('.').next() == Some(stem);
        self.sandbox.list(".").into_iter().find(has_stem)
    }

    fn plan(&self) -> Option<String> {
        fs::exists(self.sandbox.path("plan.json")).unwrap().then(|| "plan.json".to_owned())
    }

    /// What `diff` compares, if the case has two sides.
    pub(super) fn sides(&self) -> Option<Vec<String>> {
        match (self.named("old"), self.named("new")) {
            (Some(old), Some(new)) => Some(vec![old, new]),
            _ => Some(vec![self.plan()?]),
        }
    }

    /// Runs `check` or `show` on `input.*`, the plan, the new side or else the folder.
    pub(super) fn on_input(&self, command: &str, flags: &[&str]) -> Ran {
        let new_side = || self.sides()?.pop();
        let input = self.named("input").or_else(new_side);
        self.run(command, input.iter().chain(&self.expected.args), flags)
    }

    /// Runs `diff` or `check-update`.
    pub(super) fn on_sides(&self, command: &str, flags: &[&str]) -> Ran {
        self.run(command, self.sides().iter().flatten(), flags)
    }

    fn run<'a>(
        &self,
        command: &str,
        arguments: impl Iterator<Item = &'a String>,
        flags: &[&str],
    ) -> Ran {
        let mut binary = Command::new(BINARY);
        binary.arg(command).args(arguments).args(self.expected.target_flags()).args(flags);
        binary.current_dir(self.sandbox.path(".")).env_clear().output().unwrap().into()
    }
}

/// What `ran` printed as JSON, or a complaint.
pub(super) fn json(ran: &Ran) -> Result<Json, String> {
    serde_json::from_str(&ran.stdout)
        .map_err(|_| format!("no JSON, and status {:?}: {}", ran.status, ran.stderr.trim_end()))
}

pub(super) fn both_streams(ran: Ran) -> String {
    ran.stdout + &ran.stderr
}

pub(super) fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

pub(super) fn is_in_file(json: &Json, file: &str) -> bool {
    Path::new(text(&json["file"])).ends_with(file)
}
