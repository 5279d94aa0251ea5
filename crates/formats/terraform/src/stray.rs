//! User data and manifests that no known consumer has claimed.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use touchpaper_core::{Fingerprint, Span, Unknown};
use touchpaper_files::path::base_name;
use touchpaper_fleet::{
    Image, NodeGroup, System, signs, unwrap_base64,
    user_data::{Base64Field, Written},
};
use touchpaper_format::recognise::{Template, folded};
use touchpaper_format_aws::TERRAFORM_ENCODING;
use touchpaper_lang_terraform::{Instance, Made, Object, Term};
use touchpaper_syntax::template::{self, Part};

use crate::{
    modules::eks::FRAGMENT,
    objects::{self, opens_as_yaml},
    search::{Existence, Search},
    terms::looks_like_settings,
};

const LAUNCHER: &str = "user-data";
/// Even the smallest term has this size.
const SIZE_PER_VISIT: usize = 8;

struct Strays<'a, 'm, 's> {
    search: &'a mut Search<'m, 's>,
    /// The local that each value is, by its place.
    locals: HashMap<Span, &'s str>,
    /// How many groups have each name so far.
    counts: HashMap<String, usize>,
    /// The call of the module that made what is looked at.
    module: Option<Rc<Instance>>,
}

/// What becomes of the text at each place, in any environment or call.
#[derive(Default)]
pub(crate) struct TextUses {
    claimed: RefCell<HashSet<Span>>,
    /// The texts that go somewhere unknown.
    strayed: RefCell<HashSet<Span>>,
}

impl TextUses {
    /// Whether `group` is text that goes nowhere here, and is judged for a node group elsewhere.
    pub(crate) fn is_superfluous(&self, group: &NodeGroup<'_>) -> bool {
        group.launcher == LAUNCHER
            && self.claimed.borrow().contains(&group.span)
            && !self.strayed.borrow().contains(&group.span)
    }
}

/// Adds what looks like ours among all the values that were made. `named` are further values with names.
pub(crate) fn add<'s>(search: &mut Search<'_, 's>, named: &Object<'s>, uses: &TextUses) {
    let locals = search.evaluator.locals();
    let by_place = locals.iter().map(|(name, field)| (field.value.span, *name)).collect();
    let mut strays = Strays { search, locals: by_place, counts: HashMap::new(), module: None };
    // Nothing but a known consumer has claimed anything yet.
    for (_, local) in locals
        .iter()
        .filter(|(_, local)| strays.search.evaluator.afford(local.value.size / SIZE_PER_VISIT))
    {
        let claimed = texts_in(&local.value).into_iter().filter(|text| text.is_claimed());
        uses.claimed.borrow_mut().extend(claimed.map(|text| text.span));
    }
    locals.iter().for_each(|(name, field)| strays.encoded(name, &field.value));
    named.fields.iter().for_each(|(name, field)| strays.encoded(name, &field.value));
    // The last made come first, so that a whole claims its pieces before they are seen alone.
    while let Some(Made { term, module }) = strays.search.evaluator.take_made() {
        strays.module = module;
        match (term.as_object(), term.as_parts()) {
            _ if term.is_claimed() => {}
            (Some(object), _) => strays.object(&term, object),
            (_, Some(parts)) if term.is_used() => {
                uses.strayed.borrow_mut().insert(term.span);
                strays.text(&term, parts);
            }
            // What a caller has passed may be meant for another operating system's text.
            (_, Some(_)) => strays.text(&term, &strays.search.evaluator.own_text(&term)),
            _ => {}
        }
    }
}

fn texts_in<'t, 's>(term: &'t Term<'s>) -> Vec<&'t Term<'s>> {
    match term.as_parts() {
        Some(_) => vec![term],
        None => term.shape.children().flat_map(texts_in).collect(),
    }
}

impl<'s> Strays<'_, '_, 's> {
    fn existence(&self) -> Existence {
        self.module.as_deref().map(Existence::of).unwrap_or_default()
    }

    fn add_group(&mut self, term: &Term<'s>, written: Written<'s>, system: System) {
        let within = self.module.as_ref().map(|call| call.address() + ".").unwrap_or_default();
        let file =
            self.search.cx.sources.file_of(term.span).map_or("", |file| base_name(file.name()));
        let mut name = match self.locals.get(&term.span) {
            Some(local) => format!("{within}local.{local}"),
            None => format!("{within}{file}"),
        };
        let count = self.counts.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            name += &format!(" ({count})");
        }
        let group = NodeGroup {
            image: Image { system, ..Image::default() },
            user_data: written.into(),
            ..NodeGroup::new(name, LAUNCHER, term.span)
        };
        let existence = self.existence();
        self.search.add_group(group, &existence);
    }

    fn object(&mut self, term: &Term<'s>, object: &Object<'s>) {
        for (name, field) in &object.fields {
            self.encoded(name, &field.value);
        }
        let existence = self.existence();
        if objects::add_object(self.search, term, &existence) {
            return term.claim();
        }
        // It is for a module of the user's own, which hands these on to the EKS module.
        let Some(fragment) =
            object.get(FRAGMENT).filter(|own| self.search.evaluator.afford(own.size))
        else {
            return;
        };
        let selectors =
            ["ami_type", "platform"].map(|name| object.get(name).and_then(Term::constant));
        let is_ours = selectors.iter().flatten().any(|name| signs::mentions_bottlerocket(name));
        let system = if is_ours { System::Bottlerocket } else { System::Unknown };
        for branch in fragment
            .alternatives()
            .iter()
            .filter(|own| !own.term.is_claimed() && !own.term.is_empty())
        {
            if let Some(parts) = branch.term.as_parts()
                && (is_ours || looks_like_settings(self.search.cx.registry, &branch.term, true))
            {
                self.add_group(&branch.term, Written::on_unknown_way(parts.to_vec()), system);
            }
        }
        fragment.claim();
    }

    /// Adds the literals of base64 in `value`, if its `name` says that they are user data.
    fn encoded(&mut self, name: &str, value: &Term<'s>) {
        if value.is_claimed()
            || !folded(name).contains("userdata")
            || !self.search.evaluator.afford(value.size)
        {
            return;
        }
        let Some(parts) = value.as_parts() else {
            return value.shape.children().for_each(|inner| self.encoded(name, inner));
        };
        if value.constant().is_some_and(|literal| unwrap_base64(literal.as_bytes()).is_some()) {
            value.claim();
            let field = Base64Field {
                name: "user_data",
                span: value.span,
                rule: &TERRAFORM_ENCODING,
                help_to_encode: None,
                help_to_encode_once: "encode it once",
            };
            let gzip = Written::on_unknown_way(Vec::new()).gzip;
            let written =
                Written { base64_field: Some(field), gzip, ..Written::new(parts.to_vec()) };
            self.add_group(value, written, System::Unknown);
        }
    }

    fn text(&mut self, term: &Term<'s>, parts: &[Part<'s>]) {
        let (cx, outline) = (self.search.cx, template::outline(parts));
        // Most texts are mere names, and neither TOML nor YAML can say anything without these.
        if !outline.contains(['=', ':', '\n']) {
            return;
        }
        let is_manifest = objects::is_manifest(self.search, &outline);
        let may_be_applied = || opens_as_yaml(&outline) || outline.contains("kind: EC2NodeClass");
        let chooses_it = || may_be_applied() && signs::may_choose_bottlerocket(&outline);
        if !(is_manifest || signs::is_settings_document(cx.registry, &outline) || chooses_it()) {
            return;
        }
        // A whole file with markers in it is a template that something unseen fills in.
        let file = match parts {
            [Part::Text(_, place, _)] if !term.span.contains(*place) => cx.sources.of(*place),
            _ => None,
        };
        if file.is_some() && (outline.contains("${") || outline.contains("%{")) {
            let variables = Term::unknown(term.span, Fingerprint::of("variables"));
            self.search.evaluator.template_string(term, &variables, term.span);
            return;
        }
        // Nothing shows that it reaches a node as it is, so it may be filled in further on.
        let whole_file = file.filter(|file| file.text().len() == outline.len());
        let template = whole_file.and_then(|file| Template::of(cx.sources, file));
        let Template { parts, .. } = template
            .unwrap_or_else(|| Template::with_placeholders(cx.sources, parts.to_vec(), false));
        if !is_manifest && looks_like_settings(cx.registry, term, false) {
            self.add_group(term, Written::on_unknown_way(parts), System::Unknown);
        } else if is_manifest || opens_as_yaml(&outline) && !signs::is_for_another_os(&outline) {
            // What is no manifest is most likely a chart's values.
            let existence = self.existence();
            self.search.add_manifest(parts, &existence);
        } else {
            let reason = if signs::is_settings_document(cx.registry, &outline) {
                "these settings are only a part of this text"
            } else {
                "this chooses Bottlerocket in a text that is not read, such as a script"
            };
            let unknown = Unknown::new(term.span, reason);
            return self
                .search
                .found
                .diagnostics
                .unknowns
                .push(unknown.computed_from(term.fingerprint(cx.sources)));
        }
        term.claim();
    }
}
