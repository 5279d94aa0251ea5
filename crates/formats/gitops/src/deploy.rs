//! Describes what one deployer deploys.

use touchpaper_core::{Data, Span, Table, Unknown, Value};
use touchpaper_fleet::Digest;
use touchpaper_format::{
    Description,
    manifest::{Built, Manifest},
};
use touchpaper_format_helm::{Charts, Deployment};
use touchpaper_lang_kustomize::{Build, Object};

use crate::{
    argo,
    configs::Configs,
    deployer::{Deployer, find, is_deployer, list},
    helm_release,
    remote::{Inputs, other_revision},
    repository::Repository,
};

const REMOTE: &str = "this deploys what is not in the project, so its objects are not known";

/// The fields that say which repository a deployer reads, and which cluster it writes to.
const ENDS: [&str; 6] = [
    "spec.source.repoURL",
    "spec.sourceRef.name",
    "spec.chart.spec.sourceRef.name",
    "spec.destination.name",
    "spec.destination.server",
    "spec.kubeConfig",
];

pub(crate) struct Deploy<'c, 'd> {
    pub(crate) repository: &'c Repository<'d>,
    pub(crate) charts: &'c mut Charts<'d>,
    pub(crate) description: &'c mut Description<'d>,
}

/// `spec` as a document of no kind, so that the user data in its strings is checked.
pub(crate) fn strings_of<'d>(object: &Value<'d>, spec: &Value<'d>) -> Manifest<'d> {
    let metadata = Table::of(Span::NONE, [("name", object.find("metadata.name").cloned())]);
    let fields = [("metadata", Some(metadata.into())), ("spec", Some(spec.clone()))];
    let value = Value::new(Data::Table(Table::of(spec.span(), fields)), spec.span());
    Manifest::built(vec![Built { value, former_names: Vec::new() }])
}

impl<'d> Deploy<'_, 'd> {
    fn list(&mut self, deployer: &Deployer<'d>, unknown: Option<Unknown>) {
        self.description.diagnostics.unknowns.extend(unknown.map(|unknown| deployer.own(unknown)));
    }

    /// Objects that come from another repository, or go to another cluster, may not be the same objects.
    fn absorb(&mut self, deployer: &Deployer<'d>, mut described: Description<'d>) {
        let parts = ENDS.into_iter().filter_map(|path| deployer.find(path));
        let ends = parts
            .filter_map(|part| Digest::of_value(self.repository.cx.sources, part))
            .reduce(Digest::and);
        for manifest in &mut described.manifests {
            manifest.applied_by = manifest.applied_by.into_iter().chain(ends).reduce(Digest::and);
        }
        self.description.absorb(described);
    }

    /// Describes the `build` of `folder`, less the deployers in it, which it gives.
    pub(crate) fn build(
        &mut self,
        deployer: &Deployer<'d>,
        folder: &str,
        mut build: Build<'d>,
    ) -> Vec<Object<'d>> {
        if deployer.has_deployed(folder) {
            return Vec::new();
        }
        let deployers = build.objects.extract_if(.., |object| is_deployer(object)).collect();
        let environment = deployer.environment(folder);
        self.absorb(deployer, self.repository.overlays.describe(build, Some(&environment)));
        deployers
    }

    fn chart(&mut self, deployer: &Deployer<'d>, deployment: &Deployment<'d>) {
        if !deployer.has_deployed(&deployment.chart) {
            let described = self.charts.deploy(deployment).unwrap_or_default();
            self.absorb(deployer, described);
        }
    }

    /// Lists the revision of the source at `path`, if it is not the main branch and `folder` has nodes.
    pub(crate) fn source_revision(
        &mut self,
        deployer: &Deployer<'d>,
        path: &str,
        configs: &Configs<'_, 'd>,
        folder: &str,
    ) {
        let source =
            deployer.find(path).and_then(|reference| configs.look_up(deployer, reference).object);
        let source = source.filter(|source| source.kind() == "GitRepository");
        self.revision(
            deployer,
            source.as_ref().and_then(|source| find(source.value(), "spec.ref")),
            folder,
        );
    }

    fn revision(&mut self, deployer: &Deployer<'d>, revision: Option<&Value<'_>>, folder: &str) {
        let unknown = revision.and_then(|revision| other_revision(self.repository, revision));
        self.list(deployer, unknown.filter(|_| self.repository.has_bottlerocket(folder)));
    }

    /// Describes an Argo CD Application, and gives the deployers that it deploys.
    pub(crate) fn application(&mut self, deployer: &Deployer<'d>) -> Vec<Object<'d>> {
        let (repository, mut deployed) = (self.repository, Vec::new());
        for config in argo::sources_of(deployer.object.value()) {
            let source = argo::Source { repository, deployer, config };
            let (found, plugin) = (source.folder(), find(config, "plugin"));
            let Some(found) = found.filter(|_| plugin.is_none()) else {
                let mut inputs = Inputs::of(repository, deployer, config);
                inputs.add_values(&source.values(None));
                for lender in argo::lenders_of(deployer.object.value()) {
                    inputs.add_fingerprint(repository.builder().fingerprint(lender));
                }
                inputs.follow_paths(deployer, config);
                let reason =
                    plugin.map_or(REMOTE, |_| "a plugin makes these objects, and it is not run");
                self.unknown_part(deployer, config, inputs, reason);
                continue;
            };
            for source in argo::lenders_of(deployer.object.value()).chain([config]) {
                self.revision(deployer, find(source, "targetRevision"), &found.folder);
            }
            for unknown in source.unread_files(&found) {
                self.list(deployer, repository.has_bottlerocket(&found.folder).then_some(unknown));
            }
            if source.is_chart(&found.folder) {
                self.chart(deployer, &source.deployment(&found));
            } else {
                deployed.extend(self.build(deployer, &found.folder, source.build(&found.folder)));
            }
        }
        deployed
    }

    pub(crate) fn helm_release(&mut self, deployer: &Deployer<'d>, configs: &Configs<'_, 'd>) {
        let repository = self.repository;
        let Some(mut deployment) = helm_release::local_chart(repository, deployer) else {
            return self.not_followed(deployer, configs);
        };
        deployment.values.extend(helm_release::values(repository, deployer, configs));
        self.source_revision(deployer, "spec.chart.spec.sourceRef", configs, &deployment.chart);
        if let Some(renderers) = deployer.find("spec.postRenderers")
            && repository.has_bottlerocket(&deployment.chart)
        {
            let unknown = Unknown::new(
                renderers.span(),
                "these patch what the chart makes, and they are not applied",
            );
            self.list(
                deployer,
                Some(unknown.computed_from(repository.builder().fingerprint(renderers))),
            );
        }
        self.chart(deployer, &deployment);
    }

    /// For an ApplicationSet, and for an object of Flux's whose source is not in the project.
    pub(crate) fn not_followed(&mut self, deployer: &Deployer<'d>, configs: &Configs<'_, 'd>) {
        let Some(spec) = deployer.find("spec") else { return };
        let mut inputs = Inputs::of(self.repository, deployer, spec);
        inputs.add_values(&helm_release::values(self.repository, deployer, configs));
        inputs.follow_paths(deployer, spec);
        if deployer.object.kind() == "ApplicationSet" {
            inputs.add_files_of_set(deployer, spec);
        }
        let references =
            ["sourceRef", "chartRef", "chart.spec.sourceRef", "postBuild.substituteFrom"];
        for reference in references.iter().flat_map(|path| list(spec, path)) {
            inputs.add_fingerprint(configs.look_up(deployer, reference).fingerprint);
        }
        let reason = match deployer.object.kind() {
            "ApplicationSet" => {
                "the Applications of this set are not made, so what they pass on is not known"
            }
            _ => REMOTE,
        };
        self.unknown_part(deployer, spec, inputs, reason);
    }

    /// Lists `config` if it may bear on nodes. Any user data in it is still checked.
    fn unknown_part(
        &mut self,
        deployer: &Deployer<'d>,
        config: &Value<'d>,
        inputs: Inputs<'_, 'd>,
        reason: &'static str,
    ) {
        let place = ["chart", "path"].iter().find_map(|key| config.get(key)).unwrap_or(config);
        let unknown = inputs.unknown(place.span(), reason);
        if !inputs.bears_on_nodes {
            return self.description.diagnostics.unknowns_when_compared.push(deployer.own(unknown));
        }
        self.list(deployer, Some(unknown));
        let manifest = strings_of(deployer.object.value(), config);
        self.description.manifests.push(manifest.in_environment(Some(&deployer.origin)));
    }
}
