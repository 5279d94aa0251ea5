//! Checks every branch of a template, and keeps only the faults that hold whatever fills it in.

use std::collections::HashMap;

use touchpaper_core::{Fault, Span};
use touchpaper_syntax::template::{self, Part, Rendering};

use crate::{
    input::{File, Format},
    recognise,
    run::Run,
};

impl<'s> Run<'s> {
    /// A template that nothing is known to read.
    pub(crate) fn template_file(&mut self, file: File<'s>) {
        let text = file.source.text();
        let is_go = file.is_in_chart()
            || text.contains("{{") && !text.contains("${") && !text.contains("%{");
        let is_jinja = text.contains("{%") && text.contains("%}");
        let parts = match () {
            () if is_jinja => None,
            () if is_go => template::go_template(file.source),
            () => self.terraform_template(file),
        };
        let Some(parts) = parts else { return self.count_unchecked(1) };
        let outline = template::outline(&parts);
        match file.format {
            #[cfg(feature = "manifests")]
            Format::Yaml => self.yaml_template(&parts),
            #[cfg(feature = "toml")]
            Format::Toml
                if !file.discovered
                    || self.is_user_data(&outline)
                        && recognise::may_be_toml(file.source.name(), &outline) =>
            {
                self.toml_template(&parts, crate::raw::Carrier::unknown());
            }
            _ => {}
        }
    }

    fn terraform_template(&mut self, file: File<'s>) -> Option<Vec<Part<'s>>> {
        let text = file.source.text();
        let is_terraform = file.source.name().ends_with(".tftpl") || text.contains("%{");
        if !is_terraform && let Some(parts) = template::shell_variables(file.source) {
            return Some(parts);
        }
        #[cfg(feature = "terraform")]
        match crate::terraform::template(self, file.source) {
            Ok(parts) => return Some(parts),
            Err(fault) if is_terraform => {
                if !file.discovered || !recognise::is_for_another_os(text) {
                    self.report(*fault);
                }
                return None;
            }
            // It may be meant for envsubst, which has `${NAME:-default}`.
            Err(_) => {}
        }
        (!text.contains("%{")).then(|| {
            template::variables(file.source)
                .unwrap_or_else(|| vec![Part::verbatim(file.source, 0..text.len())])
        })
    }

    /// User data with placeholders.
    #[cfg(feature = "toml")]
    pub(crate) fn toml_template(&mut self, parts: &[Part<'_>], carrier: crate::raw::Carrier) {
        self.each_rendering(parts, false, |run, rendering| {
            let mut draft = crate::raw::lower(run.cx, rendering.source, carrier);
            draft.has_gaps |= rendering.has_gaps;
            run.finish(vec![draft]);
        });
    }

    /// Manifests with placeholders.
    #[cfg(feature = "manifests")]
    pub(crate) fn yaml_template(&mut self, parts: &[Part<'_>]) {
        let is_literal = parts.iter().all(|part| matches!(part, Part::Text(..)));
        self.each_rendering(parts, true, |run, rendering| {
            run.rendered_manifests(rendering, is_literal)
        });
    }

    fn each_rendering(
        &mut self,
        parts: &[Part<'_>],
        yaml: bool,
        mut check: impl FnMut(&mut Self, &Rendering<'s>),
    ) {
        let sources = self.cx.sources;
        let renderings = template::render(sources, parts, yaml);
        let (first_fault, unchecked) = (self.results.faults.len(), self.results.unchecked);
        let (mut faults, mut most_unchecked): (Vec<Fault>, _) = (Vec::new(), 0);
        for rendering in &renderings.each {
            check(self, rendering);
            faults.extend(
                self.results
                    .faults
                    .drain(first_fault..)
                    .filter(|fault| !rendering.may_exclude(sources, fault)),
            );
            most_unchecked = most_unchecked
                .max(std::mem::replace(&mut self.results.unchecked, unchecked) - unchecked);
        }
        if renderings.entangled {
            // One condition may supply what another leaves out, so only what every rendering lacks counts.
            let mut counts: HashMap<Span, usize> = HashMap::new();
            for fault in faults.iter().filter(|fault| fault.needs_complete()) {
                *counts.entry(sources.resolve(fault.span())).or_default() += 1;
            }
            faults.retain(|fault| {
                !fault.needs_complete()
                    || counts[&sources.resolve(fault.span())] >= renderings.each.len()
            });
        }
        self.results.faults.extend(faults);
        self.count_unchecked(most_unchecked + renderings.unchecked);
    }
}
