//! Evaluates a root module in each of its environments, and has each consumer claim what is its own.

use touchpaper_core::{Budget, Source};
use touchpaper_fleet::EnvironmentName;
use touchpaper_format::{Context, Description, Entry};
use touchpaper_format_aws as aws;
use touchpaper_format_helm::Charts;
use touchpaper_lang_terraform::{
    Defaults, Evaluator, Inputs, Kind, Module, Modules, Object, Shape, Term, is_code,
};

use crate::{
    environments,
    hooks::Knowledge,
    launch::{Templates, resources},
    library, modules,
    moves::Moves,
    objects,
    own_result::OwnResults,
    record,
    search::Search,
    stray::{self, TextUses},
    unfollowed,
};

pub(crate) fn describe<'s>(cx: Context<'s>, entries: &[&Entry]) -> Description<'s> {
    let (modules, mut charts) = (Modules::new(cx.files), Charts::new(cx));
    let (mut found, uses) = (Description::default(), TextUses::default());
    let interest = &environments::Interest::new(cx.formats);
    for entry in entries {
        // What outgrows this becomes unknown, and is no error. It also grows with each byte of
        // code, which must not make room for more user data to be unpacked.
        let root = Root {
            cx,
            entry,
            modules: &modules,
            budget: &Budget::default(),
            uses: &uses,
            interest,
        };
        if entry.files.iter().any(|name| is_code(name)) {
            for (environment, inputs) in environments::of(cx, &modules, entry) {
                found.absorb(root.in_environment(environment, inputs, &mut charts));
            }
        }
        for name in entry.files.iter().filter(|name| !is_code(name) && !cx.files.is_judged(name)) {
            if let Ok(file) = cx.files.text(name) {
                found.absorb(root.loose_file(file));
            }
        }
    }
    found.groups.retain(|group| !uses.is_superfluous(group));
    found
}

#[derive(Clone, Copy)]
struct Root<'r, 's> {
    cx: Context<'s>,
    entry: &'r Entry,
    modules: &'r Modules<'s>,
    budget: &'r Budget,
    uses: &'r TextUses,
    interest: &'r environments::Interest,
}

impl<'s> Root<'_, 's> {
    fn search(
        self,
        module: &Module<'s>,
        environment: Option<EnvironmentName>,
        inputs: &Inputs,
        work: impl FnOnce(&mut Search<'_, 's>),
    ) -> Description<'s> {
        let hooks = Knowledge {
            cx: self.cx,
            entry: self.entry,
            own_results: OwnResults::default(),
            interest: self.interest,
        };
        let mut search = Search {
            cx: self.cx,
            evaluator: Evaluator::new(self.modules, module, inputs, self.budget, &hooks),
            environment,
            own_results: &hooks.own_results,
            moves: Moves::default(),
            found: Description::default(),
        };
        work(&mut search);
        record::finish(search)
    }

    fn in_environment(
        self,
        environment: Option<EnvironmentName>,
        inputs: Inputs,
        charts: &mut Charts<'s>,
    ) -> Description<'s> {
        let (registry, root) = (self.cx.registry, self.modules.in_folder(&self.entry.name));
        let found = self.evaluate(environment.clone(), &inputs, charts);
        if library::launches_ours(registry, &found)
            || !library::has_only_defaults(registry, self.entry, root, &inputs)
        {
            return found;
        }
        let open = self.evaluate(
            environment,
            &Inputs { defaults: Defaults::Placeholders, ..inputs },
            charts,
        );
        if library::launches_ours(registry, &open) { open } else { found }
    }

    fn evaluate(
        self,
        environment: Option<EnvironmentName>,
        inputs: &Inputs,
        charts: &mut Charts<'s>,
    ) -> Description<'s> {
        self.search(self.modules.in_folder(&self.entry.name), environment, inputs, |search| {
            add_launches(search);
            objects::add_all(search, &self.entry.name, charts);
            fill_unread_templates(search);
            search.evaluator.visit_all();
            let assigned = search.evaluator.assigned().clone();
            stray::add(search, &assigned, self.uses);
        })
    }

    /// Terragrunt's file, or a variable file that is not in use. Its text is judged where it stands.
    fn loose_file(self, file: Source<'s>) -> Description<'s> {
        let is_json = file.name().ends_with(".json");
        let module =
            if is_json { self.modules.empty(&self.entry.name) } else { self.modules.of_file(file) };
        let variable_files = Vec::from_iter(is_json.then(|| file.name().to_owned()));
        let environment = Some(file.name().into());
        self.search(
            module,
            environment,
            &Inputs { variable_files, ..Inputs::default() },
            |search| {
                let mut top_level = search.evaluator.top_level();
                top_level.fields.extend(search.evaluator.assigned().fields.clone());
                let deploys_ours = environments::leads_to_ours(self.cx, file);
                unfollowed::note_file(search, file, &top_level, deploys_ours);
                search.evaluator.visit_all();
                stray::add(search, &top_level, self.uses);
            },
        )
    }
}

/// Adds the node groups of AWS's resources and of the public modules that make them.
fn add_launches(search: &mut Search<'_, '_>) {
    search.moves = Moves::new(search.evaluator.moves());
    let is_wanted = |kind, name: &str| kind == Kind::Resource && aws::Kind::of(name).is_some();
    let resources = search.evaluator.instances(&is_wanted);
    let mut templates = Templates::new(search, &resources);
    for call in search.evaluator.instances(&|kind, _| kind == Kind::Module) {
        if !call.is_followed && !modules::add(search, &call, &mut templates) {
            unfollowed::note_call(search, &call);
        }
    }
    resources::add_users(search, &resources, &mut templates);
    resources::add_unused(search, &resources, &templates);
    for group in &mut search.found.groups {
        group.delivery.moved_from = search.moves.former_name(&group.name);
    }
}

/// The `template` of a `template_file` is no finished text, even where nothing asks for the result.
fn fill_unread_templates(search: &mut Search<'_, '_>) {
    for source in search
        .evaluator
        .instances_of_interest(&|kind, name| kind == Kind::Data && name == "template_file")
    {
        let Some(given) = search.arguments(&source) else { continue };
        if let Some(template) = given.get("template").filter(|text| !text.is_claimed()) {
            let none = Term::leaf(Shape::Object(Object::default()), source.span);
            search.evaluator.template_string(
                template,
                given.get("vars").unwrap_or(&none),
                source.span,
            );
        }
    }
}
