//! Seeded overlays of three levels, with a component.

use crate::project::Project;

/// The ways to write each thing. In each, `§` and a letter stand for a further thing.
#[rustfmt::skip]
const GRAMMAR: &[(char, &[&str])] = &[
    ('S', &["a", "b-c", "\"a\"", "5", "\"5\"", "'7'", "true", "\"true\"", "on", "\"off\"", "1.10", "0755",
        "x/y/z", "\"\"", "2024-01-02", "\"two\\nlines\\n\"", "\"a: b\"", "10Gi", "é"]),
    ('T', &["a", "b-c", "\"5\"", "\"on\"", "x/y"]),
    ('V', &["§S", "§S", "§S", "{k: §S}", "[§S, §S]", "{}", "[]", "null", "{k: null, j: {i: §S}}"]),
    ('N', &["one", "two"]),
    ('K', &["Class", "Class", "Pool"]),
    ('f', &["role", "size", "flag", "text"]),
    ('M', &["§f: §S", "§f: §S", "§f: null", "extra: §V", "tags: {team: §S}", "tags: {team: null, new: §S}",
        "tags: {$patch: replace, only: §S}", "tags: {$patch: delete}", "tags: {}", "terms: [{name: c, id: §S}]",
        "deep: {er: {$patch: replace, k: §V}}", "terms: [{$patch: replace}, {name: a}]", "§f: §V"]),
    ('G', &["{kind: §K}", "{kind: Class, name: §N}", "{kind: Class, name: \".*§N.*\"}", "{name: \"one|two\"}",
        "{kind: \"Cl.*\", labelSelector: \"§L\"}", "{group: example.com, version: v1, name: p-§N}",
        "{kind: §K, namespace: \"default|ns\"}", "{kind: Class, annotationSelector: \"note=a\"}",
        "{kind: Class, name: o}", "{group: example.com, labelSelector: \"§L,§L\"}"]),
    ('L', &["tier=web", "tier!=web", "tier", "!tier", "tier in (web, a)", "tier notin (b-c)", "team==a"]),
    ('P', &["/spec/§f", "/spec/§f", "/spec/§f", "/spec/extra", "/spec/tags/team", "/spec/tags/a~1b", "/spec/terms/0/id",
        "/spec/terms/1", "/spec/terms/-1", "/metadata/labels/tier"]),
    ('O', &["{op: add, path: §P, value: §S}", "{op: replace, path: §P, value: §S}", "{op: add, path: /spec/extra, value: §V}",
        "{op: remove, path: /spec/§f}", "{op: add, path: /spec/terms/-, value: {name: d, id: §S}}",
        "{op: copy, from: §P, path: /spec/extra}", "{op: move, from: §P, path: /spec/moved}",
        "{op: replace, path: /metadata/name, value: three}", "{op: test, path: /spec/tags/zone, value: z}"]),
    ('p', &[
        "- target: §G\n  patch: |\n    - §O\n",
        "- target: §G\n  patch: |-\n    - §O\n    - §O\n",
        "- target: §G\n  path: operations.yaml\n",
        "- target: §G\n  patch: |\n    - op: add\n      path: /spec/text\n      value: |\n        last\n        lines\n",
        "- target: §G\n  patch: '[{\"op\": \"add\", \"path\": \"§P\", \"value\": \"json\"}]'\n",
        "- target: §G\n  patch: |\n    kind: Any\n    metadata: {name: any, labels: {tier: §T}}\n    spec: {§M}\n",
        "- target: §G\n  patch: |\n    kind: Any\n    metadata: {name: any}\n    spec:\n      text: |\n        last\n",
        "- target: {kind: Class, name: two}\n  options: {allowNameChange: true}\n  patch: |\n    kind: Class\n    metadata: {name: four}\n",
        "- patch: |\n    §H\n    spec: {§M}\n",
        "- patch: |\n    §H\n    spec: {§M}\n    ---\n    §H\n    spec: {§M}\n",
        "- patch: |\n    apiVersion: example.com/v1\n    kind: Pool\n    metadata: {name: two}\n    $patch: §D\n",
        "- path: merge.yaml\n",
    ]),
    ('m', &["§M\n", "§M\n", "§M", "text: |\n    unended", "text: >\n    folded\n    \"text\"", "text: |+\n    kept\n\n"]),
    ('D', &["delete", "replace", "merge"]),
    ('H', &["apiVersion: example.com/v1\n    kind: §K\n    metadata: {name: §N}"]),
    ('s', &["{kind: ConfigMap, name: values, fieldPath: data.§k}", "{kind: ConfigMap, name: values, fieldPath: data.§k}",
        "{kind: Class, name: §N}", "{kind: Class, name: §N, fieldPath: spec.§f}",
        "{kind: Pool, name: one, fieldPath: \"spec.terms.[name=b].id\"}", "{kind: Pool, name: one, fieldPath: spec.terms.0.name}",
        "{kind: ConfigMap, name: values, fieldPath: data.path, options: {delimiter: /, index: 1}}"]),
    ('k', &["word", "number", "path", "file", "quoted", "env"]),
    ('t', &["fieldPaths: [spec.§f]", "fieldPaths: [spec.terms.*.id]", "fieldPaths: [\"spec.terms.[name=a].id\"]",
        "fieldPaths: [\"spec.tags.[a.b/c]\", spec.made.0.k], options: {create: true}",
        "fieldPaths: [\"spec.terms.[name=e].id\"], options: {create: true}", "fieldPaths: [spec.tags]",
        "fieldPaths: [spec.text], options: {delimiter: \"=\", index: §i}", "fieldPaths: [spec.text], reject: [{name: §N}]",
        "fieldPaths: [spec.text], reject: [{labelSelector: \"§L\"}]"]),
    ('i', &["0", "1", "9", "-1"]),
    ('r', &["- source: {kind: Pool, name: one, fieldPath: spec.tags}\n  targets:\n  - {select: §g, fieldPaths: [spec.tags]}\n",
        "- source: §s\n  targets:\n  - {select: §g, §t}\n", "- path: replacement.yaml\n"]),
    ('g', &["{kind: §K}", "{kind: Class, name: §N}", "{kind: §K, labelSelector: \"§L\"}", "{kind: Class, name: \"t.*\"}"]),
    ('b', &[
        "kind: PatchTransformer\ntarget: §G\npatch: |\n  - §O\n",
        "kind: PatchJson6902Transformer\ntarget: {kind: Class, name: §N}\npath: operations.yaml\n",
        "kind: PatchStrategicMergeTransformer\npaths: [merge.yaml]\n",
        "kind: PrefixSuffixTransformer\nprefix: t-\nsuffix: -t\nfieldSpecs: [{kind: §K, path: metadata/name}]\n",
        "kind: PrefixTransformer\nprefix: t-\nfieldSpecs: [{kind: Pool, path: spec/ref/name}]\n",
        "kind: LabelTransformer\nlabels: {team: §T}\nfieldSpecs: [{path: spec/template/labels, create: true}]\n",
        "kind: AnnotationsTransformer\nannotations: {note: §T}\nfieldSpecs: [{path: spec/tags}]\n",
        "kind: ReplacementTransformer\nreplacements:\n§r",
    ]),
    ('I', &["includeTemplates: true", "includeSelectors: true", "includeSelectors: false",
        "fields: [{kind: Pool, path: spec/template/labels, create: true}]", "fields: [{path: \"spec/terms[]/tags\", create: true}]"]),
    ('o', &["spec:\n  role: §S\n  size: §S\n  flag: §S\n  text: |\n    a = b\n    c = $(ROLE)\n  tags: {team: §S, zone: z}\n  \
        terms: [{name: a, id: §S}, {name: b, id: §S}]\n  ref: {name: §N}\n"]),
];

/// Each is in a kustomization with a chance of one in so many.
#[rustfmt::skip]
const FIELDS: &[(usize, &str)] = &[
    (2, "patches:\n§p"),
    (8, "patchesStrategicMerge:\n- merge.yaml\n- |\n  apiVersion: example.com/v1\n  kind: Class\n  metadata: {name: §N}\n  spec:\n    text: |\n      last\n"),
    (8, "patchesJson6902:\n- target: {kind: Class, name: \".*§N\"}\n  path: operations.yaml\n"),
    (6, "namespace: ns\n"),
    (4, "namePrefix: p-\n"),
    (6, "nameSuffix: -s\n"),
    (6, "commonLabels: {team: §T}\n"),
    (6, "labels:\n- {pairs: {tier: §T}, §I}\n"),
    (6, "commonAnnotations: {note: §T}\n"),
    (4, "replacements:\n§r"),
    (6, "transformers: [transformer.yaml]\n"),
    (5, "configurations: [configuration.yaml]\n"),
];

const GENERATOR: &str = "configMapGenerator:\n- name: values\n  literals: [word=w, number=12, path=a/b/c, 'quoted=\"q r\"']\n  \
    files: [file=notes.txt]\n  envs: [values.env]\n  options: {disableNameSuffixHash: §h}\n";

#[rustfmt::skip]
const BESIDE: &[(&str, &str)] = &[
    ("operations.yaml", "- §O\n"),
    ("merge.yaml", "apiVersion: example.com/v1\nkind: §K\nmetadata: {name: §N}\nspec:\n  §m"),
    ("replacement.yaml", "source: §s\ntargets:\n- {select: §g, §t}\n"),
    ("transformer.yaml", "apiVersion: builtin\nmetadata: {name: it}\n§b"),
    ("configuration.yaml", "nameReference:\n- kind: Class\n  fieldSpecs: [{kind: Pool, path: spec/ref/name}]\n\
        commonLabels: [{kind: Pool, path: spec/selector, create: true}]\nvarReference: [{kind: Class, path: spec/text}]\n"),
];

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn expand(&mut self, form: &str) -> String {
        let mut parts = form.split('§');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let (_, forms) = GRAMMAR.iter().find(|(letter, _)| part.starts_with(*letter)).unwrap();
            let form = forms[self.below(forms.len())];
            text += &(self.expand(form) + &part[1..]);
        }
        text
    }
}

/// The kustomization to build is that of `top`.
pub(crate) fn overlay(seed: u64) -> Project {
    let mut random = Random(seed);
    let mut files = vec![
        ("base/notes.txt".to_owned(), "first\nsecond\n".to_owned()),
        ("base/values.env".to_owned(), "# a comment\n  env=\"e\" \r\n\nempty=\n".to_owned()),
    ];
    let objects = [
        ("Class", "one", "tier: web"),
        ("Class", "two", ""),
        ("Pool", "one", "tier: a"),
        ("Pool", "two", ""),
    ];
    let objects = objects.map(|(kind, name, labels)| {
        format!("apiVersion: example.com/v1\nkind: {kind}\nmetadata: {{name: {name}, labels: {{{labels}}}}}\n§o")
    });
    files.push(("base/objects.yaml".to_owned(), objects.join("---\n")));

    let generator = GENERATOR.replace("§h", ["true", "false"][random.below(2)]);
    let vars =
        "vars:\n- {name: ROLE, objref: {apiVersion: example.com/v1, kind: Class, name: one}}\n";
    let base = format!("resources: [objects.yaml]\n{generator}{}", [vars, "", ""][random.below(3)]);
    let merged =
        "configMapGenerator:\n- {name: values, behavior: merge, literals: [word=merged]}\n";
    let middle = format!("resources: [../base]\n{}", [merged, ""][random.below(2)]);
    let top =
        format!("resources: [../middle]\n{}", ["components: [../part]\n", ""][random.below(2)]);
    let part =
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: []\n".to_owned();
    for (folder, mut text) in [("base", base), ("middle", middle), ("part", part), ("top", top)] {
        text.extend(
            FIELDS.iter().filter(|(odds, _)| random.below(*odds) == 0).map(|(_, form)| *form),
        );
        files.push((format!("{folder}/kustomization.yaml"), text));
        files.extend(
            BESIDE.iter().map(|(name, form)| (format!("{folder}/{name}"), (*form).to_owned())),
        );
    }
    files.into_iter().map(|(name, form)| (name.into(), random.expand(&form).into_bytes())).collect()
}
