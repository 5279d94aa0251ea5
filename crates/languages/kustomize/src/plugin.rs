//! Charts and plugins. They are never run, so all that is known is what they are computed from.

use touchpaper_core::{Fingerprint, Unknown, Value, limits};
use touchpaper_files::path;

use crate::{
    accumulation::Accumulation,
    context::Context,
    fields::{each_scalar, field, list, text, text_of},
    object::Object,
};

struct Inputs<'c, 's> {
    cx: &'c Context<'s>,
    fingerprint: Fingerprint,
    is_of_interest: bool,
}

impl<'c, 's> Inputs<'c, 's> {
    /// `config`, and each file that any text in it names from `folder`.
    fn of(cx: &'c Context<'s>, config: &Value<'_>, folder: &str) -> Self {
        let (fingerprint, is_of_interest) = (cx.fingerprint(config), cx.is_of_interest(config));
        let mut inputs = Self { cx, fingerprint, is_of_interest };
        each_scalar(config, &mut |scalar| {
            let text = text_of(scalar);
            if text.contains(['.', '/']) && !text.contains([' ', '\n', ':']) {
                inputs.add_file(&path::join(folder, text));
            }
        });
        inputs
    }

    fn add_file(&mut self, name: &str) {
        if !self.cx.budget.is_overrun()
            && let Ok(bytes) = self.cx.reader.bytes(name)
        {
            self.is_of_interest |=
                (self.cx.interest.is_mentioned_in)(&String::from_utf8_lossy(&bytes));
            self.fingerprint =
                self.fingerprint.and(Fingerprint::of((path::base_name(name), bytes)));
        }
    }

    fn add_folder(&mut self, folder: &str, depth: usize) {
        self.cx.reader.files_in(folder).iter().for_each(|name| self.add_file(name));
        for inner in self.cx.reader.folders_in(folder).iter().filter(|_| depth < limits::DEPTH) {
            self.add_folder(inner, depth + 1);
        }
    }
}

impl<'s> Accumulation<'s> {
    /// Notes a plugin, or whatever else `config` asks for that is not followed.
    pub(crate) fn add_plugin(
        &mut self,
        cx: &Context<'s>,
        config: &Value<'_>,
        folder: &str,
        alters_objects: bool,
    ) {
        let inputs = Inputs::of(cx, config, folder);
        let reason = match alters_objects {
            true => "this may alter any object of the build, and it is not applied",
            false => "this generator is not run, so its objects are not known",
        };
        let unknown = Unknown::new(config.span(), reason).computed_from(inputs.fingerprint);
        self.add_unknown(unknown, inputs.is_of_interest, alters_objects);
    }

    /// Notes the charts of a kustomization.
    pub(crate) fn add_charts(&mut self, cx: &Context<'s>, kustomization: &Value<'s>, folder: &str) {
        let home = field(kustomization, "helmGlobals").and_then(|all| field(all, "chartHome"));
        let home = path::join(folder, home.map_or("charts", text_of));
        let older = list(kustomization, "helmChartInflationGenerator");
        for chart in list(kustomization, "helmCharts").iter().chain(older) {
            if cx.is_of_interest(chart) {
                self.unfollowed.push(Object::new(chart.clone()));
            }
            let mut inputs = Inputs::of(cx, chart, folder);
            inputs.add_folder(&path::join(&home, text(chart, "name")), 0);
            let reason = "kustomize would run Helm for this chart, so its objects are not known";
            let unknown = Unknown::new(chart.span(), reason).computed_from(inputs.fingerprint);
            self.add_unknown(unknown, inputs.is_of_interest, false);
        }
    }
}
