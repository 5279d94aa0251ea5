//! The node group that a class makes with a pool.

use touchpaper_core::{
    Budget, Entry, Fault, Gzip, HOLE, Node, Overlap, Piece, Source, Value, rules,
};
use touchpaper_fleet::{
    NodeGroup, UserData, Visibility,
    launch::{ClusterDetails, Launch},
    user_data::Generated,
};
use touchpaper_format::{
    Context,
    manifest::{Fields, Map, Object, group_of, weight_of_group},
};

use super::{Class, POOL_KUBELET};
use crate::{
    custom, delivery, image::Selection, instances, kubelet, pool, release::is_v1beta1, storage,
};

impl<'d> Class<'d> {
    fn cluster_details(&self, pool: Option<Object<'_>>) -> ClusterDetails {
        let Selection { is_custom, is_public, is_ours, .. } = self.selection;
        let lacks_kubelet = is_v1beta1(self.object) && pool.is_none();
        if is_custom && is_public {
            custom::cluster_details(self.family())
        } else if !is_ours || is_custom || lacks_kubelet || kubelet::reserves_late(&self.late) {
            ClusterDetails::Unknown
        } else {
            ClusterDetails::FromLauncher
        }
    }

    /// Counts this many copies of it, and says whether there is room for them.
    pub(crate) fn fits(&self, cx: Context<'_>, copies: usize) -> bool {
        let weight = || {
            weight_of_group([&self.settings], &self.diagnostics)
                + Budget::weight_of(self.object.value) / 4
        };
        copies == 0 || cx.budget.spend(weight().saturating_mul(copies), self.object.span())
    }

    pub(crate) fn into_group(mut self, cx: Context<'d>, pool: Option<Object<'d>>) -> NodeGroup<'d> {
        match pool {
            Some(pool) => delivery::add_pool(cx.sources, &mut self.delivery, pool, self.object),
            None => delivery::without_pool(cx.sources, &mut self.delivery, self.object),
        }
        if self.is_ours() && !self.selection.is_custom {
            self.add_pool(cx, pool);
        }
        let launch = Launch {
            cluster_details: self.cluster_details(pool),
            disks: storage::disks(self.spec()),
            made_for: self.selection.made_for,
            ..Launch::default()
        };
        let no_text = || {
            cx.sources.embed(String::new(), vec![Piece::new(0, self.object.span(), None)], false)
        };
        let generated = Generated {
            settings: Node::new(self.object.span(), self.settings),
            // Without any text of the user's, every setting is the launcher's.
            text: Some(self.user_data.unwrap_or_else(no_text)),
            is_verbatim: self.selection.is_custom,
            gzip: Gzip::NotBy("Karpenter"),
        };
        let objects: Vec<_> = pool.into_iter().chain([self.object]).collect();
        let group =
            group_of(&objects, "karpenter", pool.unwrap_or(self.object).span(), self.delivery);
        let mut group = NodeGroup {
            image: self.selection.image,
            user_data: if self.selection.is_ours {
                UserData::Generated(generated)
            } else {
                UserData::None
            },
            launch,
            launch_values: self.late,
            missing_facts: self.missing_facts,
            has_gaps: group.has_gaps || self.has_gaps,
            diagnostics: self.diagnostics,
            ..group
        };
        let is_only_a_hole = |text: Source<'_>| text.text().trim().chars().eq([HOLE]);
        if self.user_data.is_some_and(is_only_a_hole) {
            group.visibility = Visibility::Unseen;
        }
        if let Some(pool) = pool.filter(|_| self.selection.is_ours) {
            instances::narrow(&mut group, pool, self.selection.is_alias);
        }
        group
    }

    fn add_pool(&mut self, cx: Context<'d>, pool: Option<Object<'d>>) {
        if let Some(pool) = pool.filter(|_| is_v1beta1(self.object)) {
            let mut fields = Fields::new(cx.sources);
            self.add_kubelet(
                cx,
                &mut fields,
                Map(pool.value.find("spec.template.spec")),
                POOL_KUBELET,
            );
            self.diagnostics.absorb(fields.finish("", pool.value));
        }
        let registration = pool::lower(cx, self.karpenter, self.object, pool, &mut self.late);
        self.diagnostics.absorb(registration.diagnostics);
        self.drop_late_labels();
        self.settings.merge(registration.settings, &mut |path, old, new| {
            let fault = Overlap::Override.fault(path, old, new).filter(|_| path.len() == 2);
            self.diagnostics.faults.extend(
                fault.map(|fault| fault.help("the NodePool's label wins: set it in one place")),
            );
        });
    }

    fn drop_late_labels(&mut self) {
        let kubernetes = self.settings.get_mut("kubernetes").and_then(Value::as_table_mut);
        let Some(labels) =
            kubernetes.and_then(|table| table.get_mut("node-labels")?.as_table_mut())
        else {
            return;
        };
        let late = self.late.iter().filter_map(|late| late.key_in(pool::LABELS));
        for (key, _) in late.filter_map(|key| labels.remove(key)).map(Entry::into_parts) {
            let message = format!(
                "the label `{}` never reaches the node: Karpenter chooses its value at launch",
                key.as_str()
            );
            let name =
                touchpaper_core::dotted(["settings", "kubernetes", "node-labels", key.as_str()]);
            self.diagnostics.faults.push(
                Fault::new(&rules::OVERRIDDEN, key.span(), message)
                    .key(name)
                    .help("narrow the NodePool's requirement instead"),
            );
        }
    }
}
