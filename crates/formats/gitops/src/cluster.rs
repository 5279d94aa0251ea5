//! Follows the deployers that are applied together, and those that they deploy in turn.

use std::collections::{BTreeMap, HashSet};

use touchpaper_core::{Source, Table};
use touchpaper_files::path;
use touchpaper_fleet::EnvironmentName;
use touchpaper_format::{Context, Description, manifest};
use touchpaper_format_helm::Charts;
use touchpaper_lang_kustomize::{Build, Object};

use crate::{
    configs::{self, Configs},
    deploy::{Deploy, strings_of},
    deployer::{Deployer, is_deployer, list, text},
    flux, helm_release,
    repository::Repository,
};

pub(crate) fn describe<'d>(cx: Context<'d>, objects: &[manifest::Object<'d>]) -> Description<'d> {
    let (repository, mut charts) = (Repository::new(cx), Charts::new(cx));
    let mut by_origin: BTreeMap<&str, Vec<&manifest::Object<'d>>> = BTreeMap::new();
    let mut description = Description::default();
    for object in objects {
        if object.is_patch {
            description
                .manifests
                .extend(object.value.get("spec").map(|spec| strings_of(object.value, spec)));
        } else {
            let origin = object.environment.map_or(object.file_name, |name| name);
            by_origin.entry(origin).or_default().push(object);
        }
    }
    for (origin, objects) in by_origin {
        let mut cluster = Cluster {
            repository: &repository,
            deploy: Deploy {
                repository: &repository,
                charts: &mut charts,
                description: &mut description,
            },
            origin: origin.into(),
            configs: Configs::new(&repository),
            searched: HashSet::new(),
            seen: HashSet::new(),
        };
        cluster.follow_all(&objects);
    }
    description
}

struct Cluster<'c, 'd> {
    repository: &'c Repository<'d>,
    deploy: Deploy<'c, 'd>,
    origin: EnvironmentName,
    configs: Configs<'c, 'd>,
    /// The folders that have been searched for what the cluster lacks.
    searched: HashSet<String>,
    /// The kind, namespace and name of each deployer that has been followed.
    seen: HashSet<[String; 3]>,
}

impl<'d> Cluster<'_, 'd> {
    fn follow_all(&mut self, given: &[&manifest::Object<'d>]) {
        let mut manifests: Vec<_> = given.iter().map(|object| object.neighbours).collect();
        manifests.dedup_by(|left, right| std::ptr::eq(*left, *right));
        for neighbours in manifests {
            let neighbours =
                neighbours.iter().filter(|value| configs::KINDS.contains(&text(value, "kind")));
            self.configs.add(&neighbours.cloned().map(Object::new).collect::<Vec<_>>());
        }
        let deployers = given.iter().map(|object| self.deployer(self.as_written(object)));
        // Flux's bootstrap deploys the others, perhaps with patches, and so has the last word on them.
        let (bootstraps, others): (Vec<_>, Vec<_>) =
            deployers.partition(|deployer| self.deploys_itself(deployer));
        for mut wave in [bootstraps, others] {
            while !wave.is_empty() {
                wave = self.follow(wave);
            }
        }
    }

    fn deployer(&self, object: Object<'d>) -> Deployer<'d> {
        Deployer {
            file: self.repository.file_of(object.value()),
            origin: self.origin.clone(),
            object,
        }
    }

    /// In a file that is read alone, each `${x}` has been made a hole. But in the patches of a Flux
    /// Kustomization, it is one of that object's own variables.
    fn as_written(&self, given: &manifest::Object<'d>) -> Object<'d> {
        let sources = self.repository.cx.sources;
        let has_variables =
            |file: Source<'_>| file.text().contains("${") && !file.text().contains("{{");
        let is_alone = given.environment.is_none() && given.value.find("spec.patches").is_some();
        if is_alone && sources.file_of(given.span()).is_some_and(has_variables) {
            let written = self.repository.builder().read(&[given.file_name.to_owned()]).objects;
            let start = sources.resolve(given.span()).range().start;
            let is_it = |object: &Object<'_>| {
                object.value().get("kind").is_some_and(|kind| kind.span().range().start == start)
            };
            if let Some(object) = written.into_iter().find(is_it) {
                return object;
            }
        }
        Object::new(given.value.clone())
    }

    fn deploys_itself(&self, deployer: &Deployer<'d>) -> bool {
        let folder = flux::folder_of(self.repository, deployer);
        folder.is_some_and(|folder| {
            path::is_within(deployer.file, &folder) || self.is_origin(&folder)
        })
    }

    fn is_origin(&self, folder: &str) -> bool {
        path::join("", &self.origin) == folder
    }

    /// Follows deployers that are applied side by side, and gives those that they deploy.
    fn follow(&mut self, mut wave: Vec<Deployer<'d>>) -> Vec<Deployer<'d>> {
        let repository = self.repository;
        wave.retain(|Deployer { object, .. }| {
            let identity = [object.kind(), object.namespace().unwrap_or_default(), object.name()];
            repository.cx.budget.spend(1, object.value().span())
                && self.seen.insert(identity.map(str::to_owned))
        });
        // All are built first, since one may have the ConfigMap that another needs.
        let mut builds = Vec::new();
        for deployer in &wave {
            let folder = flux::folder_of(repository, deployer);
            let built = folder.map(|folder| (flux::build(repository, deployer, &folder), folder));
            built.iter().for_each(|(build, _)| self.configs.add(&build.objects));
            builds.push(built);
        }
        let mut deployed = Vec::new();
        for (mut deployer, built) in wave.into_iter().zip(builds) {
            repository.builder().open_variables(&mut deployer.object);
            let build = built.as_ref().map(|(build, _)| build);
            if build.is_none_or(|build| self.may_need_variables(build)) {
                self.find_references(
                    &deployer,
                    &["spec.postBuild.substituteFrom", "spec.valuesFrom"],
                );
            }
            if build.is_some_and(|build| repository.overlays.has_nodes(build))
                || helm_release::local_chart(repository, &deployer).is_some()
            {
                self.find_references(&deployer, &["spec.sourceRef", "spec.chart.spec.sourceRef"]);
            }
            match (deployer.object.kind(), built) {
                (_, Some((mut build, folder))) => {
                    let variables = flux::variables_of(repository, &deployer, &self.configs);
                    repository.builder().substitute(&mut build, &variables);
                    self.configs.add(&build.objects);
                    let is_unaltered = variables.is_empty()
                        && flux::edits_of(repository, &deployer, &folder).is_empty();
                    // Unaltered, it is the very build that this deployer has come from.
                    if !(is_unaltered && self.is_origin(&folder)) {
                        self.deploy.source_revision(
                            &deployer,
                            "spec.sourceRef",
                            &self.configs,
                            &folder,
                        );
                        deployed.extend(self.deploy.build(&deployer, &folder, build));
                    }
                }
                ("Application", _) => deployed.extend(self.deploy.application(&deployer)),
                ("HelmRelease", _) => self.deploy.helm_release(&deployer, &self.configs),
                _ => self.deploy.not_followed(&deployer, &self.configs),
            }
        }
        deployed.into_iter().map(|object| self.deployer(object)).collect()
    }

    /// Searching is slow, and most of what a cluster deploys has nothing to do with its nodes.
    fn may_need_variables(&self, build: &Build<'d>) -> bool {
        let repository = self.repository;
        let has_variables = build.objects.iter().any(|object| flux::has_variable(object.value()));
        let may_lead_to_nodes = |object: &Object<'_>| {
            let is_remote_chart = text(object.value(), "spec.chart.spec.sourceRef.kind")
                == "HelmRepository"
                || object.value().find("spec.chartRef").is_some();
            is_deployer(object) && !is_remote_chart
                || repository.builder().is_of_interest(object.value())
        };
        has_variables
            && (repository.overlays.has_nodes(build) || build.objects.iter().any(may_lead_to_nodes))
    }

    /// Nothing in the project may deploy what a deployer refers to, as when Terraform sets Flux up.
    /// It is then looked for in the deployer's folder, in what that deploys, and in the folders above.
    fn find_references(&mut self, deployer: &Deployer<'d>, paths: &[&str]) {
        let (repository, builder) = (self.repository, self.repository.builder());

        let references: Vec<_> = paths
            .iter()
            .flat_map(|path| list(deployer.object.value(), path))
            .filter(|reference| configs::KINDS.contains(&text(reference, "kind")))
            .collect();
        let is_complete =
            |configs: &Configs<'_, '_>| references.iter().all(|reference| configs.has(reference));
        if is_complete(&self.configs) {
            return;
        }
        for (level, folder) in repository.folders_above(deployer.file).into_iter().enumerate() {
            if is_complete(&self.configs) || !self.searched.insert(folder.clone()) {
                continue;
            }
            // The folders beside its own may be other clusters'.
            let nearby = match level {
                0 => builder.build(&folder, &Table::default()).objects,
                _ => builder.read(&repository.manifests_in(&folder, 0)).objects,
            };
            self.configs.add_nearby(&nearby);
            let mut deployed = Vec::new();
            for other in nearby.into_iter().filter(|object| level == 0 && is_deployer(object)) {
                let other = self.deployer(other);
                if let Some(folder) = flux::folder_of(repository, &other) {
                    deployed.extend(flux::build(repository, &other, &folder).objects);
                }
            }
            self.configs.add_nearby(&deployed);
        }
    }
}
