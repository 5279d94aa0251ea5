//! Patches of both kinds: reading them, and finding the objects that they apply to.

use touchpaper_core::{Budget, Data, Fingerprint, Span, Unknown, Value};
use touchpaper_syntax::{template::Actions, yaml};

use super::{json_patch, merge, step::Transform};
use crate::{
    accumulation::Patch,
    context::{Outcome, Stop, fails},
    fields::{field, flag, text, text_of},
    object::{Id, Object, set, table_at},
    selector::{Pattern, Selector},
};

/// What a patch may do to the identity of an object.
#[derive(Clone, Copy, Default)]
struct Options {
    allows_name_change: bool,
    allows_kind_change: bool,
    /// Whether an object that a JSON patch renames is still found by its old name.
    remembers_names: bool,
}

impl<'s> Transform<'_, 's> {
    /// An entry of `patches`, or a transformer with the same fields.
    pub(super) fn patch(&mut self, config: &Value<'s>) -> Outcome {
        self.read_and_apply(config, true)
    }

    /// An entry of `patchesJson6902`, or a transformer with the same fields.
    pub(super) fn json_patch(&mut self, config: &Value<'s>) -> Outcome {
        self.read_and_apply(config, false)
    }

    fn read_and_apply(&mut self, config: &Value<'s>, is_of_patches: bool) -> Outcome {
        let inline = field(config, "patch").or(field(config, "jsonOp"));
        let patch = match (inline, field(config, "path")) {
            (Some(inline), None) => self.inline_patch(inline, is_of_patches),
            (None, Some(named)) => self.patch_file(named)?,
            // Before version 5, `patches` took what `patchesStrategicMerge` takes.
            (None, None) if config.as_str().is_some() => return self.strategic_merge(config),
            _ => {
                let cause = "this patch does not have exactly one of `patch` and `path`";
                return fails(config.span(), cause, "give one of them");
            }
        };
        let allows = |name| field(config, "options").is_some_and(|options| flag(options, name));
        let options = Options {
            allows_name_change: allows("allowNameChange"),
            allows_kind_change: allows("allowKindChange"),
            remembers_names: is_of_patches,
        };
        self.apply(patch, config, options)
    }

    /// An entry of `patchesStrategicMerge`, which is a patch or the path of one.
    pub(super) fn strategic_merge(&mut self, entry: &Value<'s>) -> Outcome {
        let patch = match text_of(entry).contains(['\n', '{']) && text_of(entry).contains(':') {
            true => self.inline_patch(entry, false),
            false => self.patch_file(entry)?,
        };
        self.apply(patch, entry, Options::default())
    }

    fn patch_file(&self, named: &Value<'s>) -> Outcome<Patch<'s>> {
        let source = self.cx.read(self.folder, named)?;
        Ok(Patch { source, is_applied: false, effect: None, stream: self.cx.parse_file(source) })
    }

    /// With `is_trimmed`, a block scalar that ends the patch loses its last line break.
    fn inline_patch(&self, written: &Value<'s>, is_trimmed: bool) -> Patch<'s> {
        let (cx, text) = (self.cx, text_of(written));
        let stream = cx.parse_once(written.span(), || match is_trimmed {
            true => {
                let start = text.len() - text.trim_start().len();
                cx.source_of(&cx.slice(cx.source_of(written), start..start + text.trim().len()))
            }
            false => cx.source_of(written),
        });
        let start = stream.documents.first().and_then(|first| cx.sources.of(first.span()));
        Patch {
            source: start.unwrap_or_else(|| cx.source_of(written)),
            is_applied: false,
            effect: None,
            stream,
        }
    }

    fn apply(&mut self, mut patch: Patch<'s>, config: &Value<'s>, options: Options) -> Outcome {
        let content = patch.documents().iter().map(|document| self.cx.fingerprint(document));
        let target = field(config, "target");
        let aim = [target, field(config, "options")].into_iter().flatten();
        let step = content.chain(aim.map(|part| self.cx.fingerprint(part)));
        let step = step.fold(Fingerprint::of("patch"), Fingerprint::and);

        let mut named = target.into_iter().chain(patch.documents());
        if named.any(|named| self.cx.interest.kinds.contains(&text(named, "kind"))) {
            let reason = "this patch is given no objects, so what it makes of them is not known";
            patch.effect = Some(Unknown::new(config.span(), reason).computed_from(step));
        }
        let outcome = match target {
            _ if !patch.stream.faults.is_empty() => self.unreadable(&patch, config.span()),
            Some(target) => self.apply_to_target(&mut patch, target, options, step),
            None => self.apply_by_name(&mut patch, options, step),
        };
        self.all.patches.push(patch);
        outcome.map_err(|stop| match stop {
            Stop::Unknown(unknown) if !unknown.fingerprint().is_tracked() => {
                Stop::Unknown(unknown.computed_from(step))
            }
            other => other,
        })
    }

    fn unreadable(&mut self, patch: &Patch<'s>, named: Span) -> Outcome {
        if Actions::of(patch.source).ranges().next().is_none() {
            self.all.faults.extend_from_slice(&patch.stream.faults);
            return Ok(());
        }
        let unknown = Unknown::new(named, "this patch is a template, so it is not applied");
        Err(Stop::Unknown(unknown.computed_from(Fingerprint::of(patch.source.text()))))
    }

    fn apply_to_target(
        &mut self,
        patch: &mut Patch<'s>,
        target: &Value<'s>,
        options: Options,
        step: Fingerprint,
    ) -> Outcome {
        let selector = Selector::parse(self.cx, target)?;
        self.all.pay_to_search(self.cx, selector.weight(), target.span())?;
        let objects = self.all.objects.iter().enumerate();
        let selected: Vec<_> = objects
            .filter(|(_, object)| selector.targets(object))
            .map(|(index, _)| index)
            .collect();
        let names_a_kind = !matches!(selector.kind, Pattern::Any);
        if self.cx.interest.kinds.iter().any(|kind| selector.kind.matches(kind)) {
            self.all.reach_unknown_parts(step, names_a_kind && selected.is_empty());
        }
        patch.is_applied = !selected.is_empty();

        let document = match patch.documents() {
            [] => return Ok(()),
            [document] => document,
            [_, second, ..] => {
                let cause = "a patch with a target holds more than one document";
                return fails(second.span(), cause, "give each document an entry of its own");
            }
        };
        match document.data() {
            Data::List(operations) => {
                refuse_loose_json(patch.source.text(), operations)?;
                for index in selected {
                    let object = &mut self.all.objects[index];
                    if options.remembers_names {
                        object.remember_id();
                    }
                    json_patch::apply(self.cx, object.reprint(self.cx)?, operations)?;
                }
                Ok(())
            }
            _ => self.merge_into(&selected, document, options),
        }
    }

    fn apply_by_name(
        &mut self,
        patch: &mut Patch<'s>,
        options: Options,
        step: Fingerprint,
    ) -> Outcome {
        let stream = patch.stream.clone();
        if let Some(operations) =
            stream.documents.iter().find(|document| document.get("kind").is_none())
        {
            let cause = "this patch does not say which object it is for";
            return fails(operations.span(), cause, "give it a `target`");
        }
        for document in yaml::objects(&stream.documents) {
            let id = Id::of(document);
            self.all.pay_to_search(self.cx, 1, document.span())?;
            let is_named = |object: &Object<'_>| {
                object.has_had_name(|name| name == id.name)
                    && object.ids().any(|own| is_same_object(own, id))
            };
            let objects = self.all.objects.iter().enumerate();
            let named: Vec<_> =
                objects.filter(|(_, object)| is_named(object)).map(|(index, _)| index).collect();
            let span = document.find("metadata.name").unwrap_or(document).span();
            match named[..] {
                [_] => patch.is_applied = true,
                _ if id.has_own_rules() => {}
                [] if self.all.unseen().is_some() => {
                    if self.cx.interest.kinds.contains(&id.kind) {
                        self.all.reach_unknown_parts(step, true);
                    }
                }
                [] => {
                    let help =
                        "its `apiVersion`, kind, name and namespace must all be the object's";
                    return fails(span, "this patch matches no object", help);
                }
                _ => {
                    return fails(span, "this patch matches several objects", "give it a `target`");
                }
            }
            self.merge_into(&named, document, options)?;
        }
        Ok(())
    }

    /// `selected` is in order.
    fn merge_into(&mut self, selected: &[usize], patch: &Value<'s>, options: Options) -> Outcome {
        let id = Id::of(patch);
        if id.kind.is_empty() || id.name.is_empty() {
            let help = "give it a `kind` and a `metadata.name`; with a target, any name will do";
            return fails(patch.span(), "this is neither an object nor a list of operations", help);
        }
        if merge::deletes(patch) {
            let mut indices = 0..;
            let is_kept = |index| selected.binary_search(&index).is_err();
            self.all.objects.retain(|_| indices.next().is_some_and(is_kept));
            return Ok(());
        }
        // At the top, kustomize takes this to mean that the object stays as it is.
        if patch.get("$patch").is_some_and(|directive| text_of(directive) == "replace") {
            return Ok(());
        }
        let merge = merge::Merge { cx: self.cx, has_schema: self.all.has_schema };
        for &index in selected {
            let object = &mut self.all.objects[index];
            if options.allows_name_change || options.allows_kind_change {
                object.remember_id();
            }
            let patch = without_identity(self.cx.copy(patch, 0)?, options);
            self.cx.spend(Budget::weight_of(object.value()) / 16, patch.span())?;
            let value = object.edit(self.cx)?;
            let name = value.find("metadata.name").cloned();
            if let Some(table) = value.as_table_mut() {
                merge.entries(table, &patch)?;
            }
            if let Some(name) = name.filter(|_| value.find("metadata.name").is_none())
                && let Some(metadata) = table_at(value, "metadata", name.span())
            {
                set(metadata, "name", name);
            }
            object.end_merge();
        }
        Ok(())
    }
}

/// Which of Kubernetes' own kinds have a namespace is not followed.
fn is_same_object(own: Id<'_>, named: Id<'_>) -> bool {
    own == named || own.has_own_rules() && own == Id { namespace: own.namespace, ..named }
}

/// `patch` without the fields that only say which object it is for.
fn without_identity(mut patch: Value<'_>, options: Options) -> Value<'_> {
    if let Some(table) = patch.as_table_mut() {
        table.remove("apiVersion");
        if !options.allows_kind_change {
            table.remove("kind");
        }
        if let Some(metadata) = table.get_mut("metadata").and_then(Value::as_table_mut) {
            metadata.remove("namespace");
            if !options.allows_name_change {
                metadata.remove("name");
            }
        }
    }
    patch
}

/// kustomize reads a patch that starts with a bracket as JSON, in which keys have quotes.
fn refuse_loose_json(text: &str, operations: &[Value<'_>]) -> Outcome {
    let mut keys = operations.iter().flat_map(Value::entries).map(|entry| entry.key());
    match keys.find(|key| key.span().range().len() == key.as_str().len()) {
        Some(key) if text.starts_with('[') => {
            let help = "put keys and strings in double quotes, or start each operation with `- `";
            fails(key.span(), "a patch that starts with `[` must be JSON", help)
        }
        _ => Ok(()),
    }
}
