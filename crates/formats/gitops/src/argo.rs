//! Argo CD's Applications.

use touchpaper_core::{Entry, Fingerprint, HOLE, Span, Table, Text, Unknown, Value, limits};
use touchpaper_files::path;
use touchpaper_format_helm::{Deployment, Layer};
use touchpaper_lang_kustomize::Build;
use touchpaper_syntax::yaml;

use crate::{
    deployer::{Deployer, edits, find, flag, list, text},
    repository::{Found, Repository},
};

/// One of an Application's sources.
pub(crate) struct Source<'a, 'd> {
    pub(crate) repository: &'a Repository<'d>,
    pub(crate) deployer: &'a Deployer<'d>,
    pub(crate) config: &'a Value<'d>,
}

/// The sources of an Application that give objects. Others only lend their files.
pub(crate) fn sources_of<'v, 'd>(
    application: &'v Value<'d>,
) -> impl Iterator<Item = &'v Value<'d>> {
    let sources = match list(application, "spec.sources") {
        [] => list(application, "spec.source"),
        several => several,
    };
    sources.iter().filter(|source| find(source, "path").or(find(source, "chart")).is_some())
}

/// The sources of an Application that lend their files to the others, as `$name/`.
pub(crate) fn lenders_of<'v, 'd>(
    application: &'v Value<'d>,
) -> impl Iterator<Item = &'v Value<'d>> {
    list(application, "spec.sources").iter().filter(|source| find(source, "ref").is_some())
}

impl<'d> Source<'_, 'd> {
    /// The files in its folder that override its parameters, and the values files that it lacks.
    pub(crate) fn unread_files(&self, found: &Found) -> Vec<Unknown> {
        let files = self.repository.cx.files;
        let own = format!(".argocd-source-{}.yaml", self.deployer.object.name());
        let overrides =
            [".argocd-source.yaml", &own].map(|name| files.text(&path::join(&found.folder, name)));
        let mut unknowns = Vec::new();
        for file in overrides.into_iter().flatten() {
            let unknown = Unknown::new(
                file.span(0..0),
                "this overrides an Application's parameters, and it is not applied",
            );
            unknowns.push(unknown.computed_from(Fingerprint::of(file.text())));
        }
        for layer in self.values(Some(found)) {
            if let Layer::File { name, span, is_optional: false } = layer
                && !files.is_file(&name)
            {
                let unknown = Unknown::new(
                    span,
                    "this values file is not there, so Argo CD cannot make the chart's objects",
                );
                unknowns.push(unknown.computed_from(Fingerprint::of(name)));
            }
        }
        unknowns
    }

    /// Its folder, if that is in this repository.
    pub(crate) fn folder(&self) -> Option<Found> {
        let repository = self.repository;
        let written =
            find(self.config, "path")?.as_str().filter(|_| find(self.config, "chart").is_none())?;
        // Every repository has a top, so this one's counts only if it can be built.
        let is_top = path::join("", written).is_empty();
        repository.folder(self.deployer.file, written, |folder| {
            !is_top || repository.is_chart(folder) || repository.builder().file_in(folder).is_some()
        })
    }

    pub(crate) fn is_chart(&self, folder: &str) -> bool {
        let has_another_type =
            ["kustomize", "directory"].iter().any(|key| find(self.config, key).is_some());
        !has_another_type && self.repository.is_chart(folder)
    }

    pub(crate) fn deployment(&self, found: &Found) -> Deployment<'d> {
        let name = find(self.config, "helm.releaseName").or(self.deployer.find("metadata.name"));
        let namespace = find(self.config, "helm.namespace")
            .or(self.deployer.find("spec.destination.namespace"));
        Deployment {
            chart: found.folder.clone(),
            span: find(self.config, "path").unwrap_or(self.config).span(),
            environment: Some(self.deployer.environment(&found.folder)),
            name: name.cloned(),
            namespace: namespace.cloned(),
            values: self.values(Some(found)),
            ..Deployment::default()
        }
    }

    /// The values that it gives a `chart` of this repository or a remote one, the later ones winning.
    pub(crate) fn values(&self, chart: Option<&Found>) -> Vec<Layer<'d>> {
        let (config, sources) = (self.config, self.repository.cx.sources);
        let file = |named: &Value<'_>| match self.file(named, chart) {
            Ok(name) => Layer::File {
                name,
                span: named.span(),
                is_optional: flag(config, "helm.ignoreMissingValueFiles"),
            },
            Err(unknown) => Layer::Unknown(unknown),
        };
        let mut layers: Vec<_> = list(config, "helm.valueFiles").iter().map(file).collect();
        // `valuesObject` takes the place of `values`.
        let inline = find(config, "helm.valuesObject").or(find(config, "helm.values"));
        layers.extend(inline.map(|inline| match inline.as_text() {
            Some(text) => Layer::Yaml(yaml::embed(sources, &text)),
            None => Layer::Values(inline.clone()),
        }));
        let set = |parameter: &Value<'_>, value, is_string| {
            Some(Layer::Set {
                path: parameter.get("name")?.as_text()?.into_owned(),
                value,
                is_string,
            })
        };
        for parameter in list(config, "helm.parameters") {
            let value = parameter.get("value").and_then(Value::as_text).unwrap_or_default();
            layers.extend(set(parameter, value.into_owned(), flag(parameter, "forceString")));
        }
        for parameter in list(config, "helm.fileParameters") {
            let value = self.content(parameter.get("path").unwrap_or(parameter), chart);
            layers.extend(set(parameter, value, true));
        }
        layers
    }

    /// The name of a file that it gives Helm. `$name/` starts at the top of another of the sources.
    fn file(&self, named: &Value<'_>, chart: Option<&Found>) -> Result<String, Unknown> {
        let written = named.as_text().filter(|path| !path.as_str().contains("://"));
        // In a file that is read alone, `$name` has been taken for a placeholder.
        let name = written.as_ref().map(Text::as_str).and_then(|written| {
            match written.strip_prefix(['$', HOLE]) {
                _ if written.match_indices(HOLE).any(|(at, _)| at > 0) => None,
                Some(rest) => self.repository.file(self.deployer.file, rest.split_once('/')?.1),
                None if written.starts_with('/') => Some(path::join(&chart?.top, &written[1..])),
                None => Some(path::join(&chart?.folder, written)),
            }
        });
        let inputs = self.repository.builder().fingerprint(named);
        name.ok_or(
            Unknown::new(named.span(), "this file is not in the project").computed_from(inputs),
        )
    }

    fn content(&self, named: &Value<'_>, chart: Option<&Found>) -> Text<'d> {
        let cx = self.repository.cx;
        let file = self.file(named, chart).and_then(|name| {
            let unknown =
                |reason| Unknown::new(named.span(), reason).computed_from(Fingerprint::of(&name));
            cx.files.text(&name).map_err(|why| unknown(why.reason()))
        });
        match file {
            Ok(file) => Text::new(file.text(), file.whole()),
            Err(unknown) => Text::unknown(cx.sources.unknown(unknown)),
        }
    }

    /// The objects of a folder that is no chart.
    pub(crate) fn build(&self, folder: &str) -> Build<'d> {
        let (repository, config) = (self.repository, self.config);
        if find(config, "directory").is_none() && repository.builder().file_in(folder).is_some() {
            return repository.builder().build(folder, &self.edits());
        }
        let depth = if flag(config, "directory.recurse") { limits::DEPTH } else { 0 };
        let (include, exclude) =
            (text(config, "directory.include"), text(config, "directory.exclude"));
        let mut files = repository.manifests_in(folder, depth);
        files.retain(|name| {
            let relative = name.strip_prefix(folder).unwrap_or(name).trim_start_matches('/');
            (include.is_empty() || matches(include, relative)) && !matches(exclude, relative)
        });
        let mut build = repository.builder().read(&files);
        // A values file or a kustomization that lies among them is not deployed, and so not judged.
        let is_object = |object: &touchpaper_lang_kustomize::Object<'_>| !object.name().is_empty();
        build.objects.retain(is_object);
        let used: std::collections::HashSet<_> =
            build.objects.iter().map(|object| repository.file_of(object.value())).collect();
        build.files.retain(|file| used.contains(file.name()));
        build
    }

    fn edits(&self) -> Table<'d> {
        let Some(config) = find(self.config, "kustomize") else { return Table::default() };
        let keys = [
            "namespace",
            "namePrefix",
            "nameSuffix",
            "commonAnnotations",
            "patches",
            "components",
            "replicas",
        ];
        let mut edits = edits(config, keys.map(|key| (key, key)));
        if let Some(pairs) = find(config, "commonLabels").cloned() {
            edits.insert(match flag(config, "labelWithoutSelector") {
                true => Entry::new(
                    "labels",
                    Value::list([Table::of(Span::NONE, [("pairs", Some(pairs))])]),
                ),
                false => Entry::new("commonLabels", pairs),
            });
        }
        edits
    }
}

/// Whether `name` fits a pattern such as `*.yaml` or `{a.yaml,b/*}`, in which `*` also stands for slashes.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let choices =
        pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    match choices {
        Some((start, (choices, end))) => choices
            .split(',')
            .any(|choice| matches_stars(&format!("{start}{}{end}", choice.trim()), name)),
        None => matches_stars(pattern, name),
    }
}

fn matches_stars(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    between
        .and_then(|between| {
            middle.split('*').try_fold(between, |left, part| Some(left.split_once(part)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    #[test]
    fn patterns_match_as_in_argo_cd() {
        for (pattern, name, expected) in [
            ("*.yaml", "a/b.yaml", true),
            ("{a.yaml,b/*}", "b/c.yaml", true),
            ("{a.yaml,b/*}", "c.yaml", false),
            ("*-{prod,all}*.yaml", "pool-all-1.yaml", true),
            ("a*a", "a", false),
            ("", "a.yaml", false),
        ] {
            assert_eq!(super::matches(pattern, name), expected, "{pattern} {name}");
        }
    }
}
