//! What needs no Helm to test: places, unknowns and limits. Each expected text is what Helm 4.2.0 prints.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

use std::{collections::BTreeMap, path::PathBuf};

use touchpaper_core::{Budget, Data, Fingerprint, Sources, Span, Unknown, Value};
use touchpaper_files::Reader;
use touchpaper_lang_helm::{Chart, Release, Rendered};
use touchpaper_syntax::template::{self, Part};

/// Renders one template. With `is_veiled`, a layer of which nothing is known lies over the `values`.
fn render<T>(
    template: &str,
    values: &str,
    is_veiled: bool,
    look: impl Fn(&Sources, &Chart<'_>, &Rendered) -> T,
) -> T {
    let files: BTreeMap<PathBuf, Vec<u8>> = BTreeMap::from([
        ("Chart.yaml".into(), "name: nodes".into()),
        ("values.yaml".into(), values.into()),
        ("templates/a.yaml".into(), format!("wanted:{template}").into()),
        ("templates/other.yaml".into(), "kind: Other\n{{ fail \"not run\" }}".into()),
    ]);
    let (sources, budget) = (Sources::default(), Budget::default());
    let reader = Reader::new(&files, &sources);
    let chart = Chart::open(&reader, &budget, "", std::rc::Rc::new(|text| text.contains("wanted")))
        .unwrap();
    let veil =
        sources.unknown(Unknown::placeholder(Span::NONE).computed_from(Fingerprint::of("veil")));
    let values = Vec::from_iter(is_veiled.then(|| Value::new(Data::Unknown, veil)));
    look(
        &sources,
        &chart,
        &chart.render(&reader, &budget, &Release { values, ..Release::default() }),
    )
}

fn printed(template: &str, values: &str) -> String {
    render(template, values, false, |_, _, rendered| {
        assert!(rendered.failures.is_empty(), "{template}");
        template::outline(&rendered.outputs[0].parts).trim().replace("wanted:", "")
    })
}

/// What all that is unknown in the output is computed from.
fn fingerprint(template: &str, values: &str, is_veiled: bool) -> Fingerprint {
    fn of_parts(sources: &Sources, parts: &[Part<'_>]) -> Fingerprint {
        let of_part = |part: &Part<'_>| match part {
            Part::Text(..) => None,
            Part::Hole(span) => Some(sources.fingerprint_of_holes(*span, 1)),
            Part::If(condition, then, otherwise) => Some(
                Fingerprint::of(condition)
                    .and(of_parts(sources, then))
                    .and(of_parts(sources, otherwise)),
            ),
            Part::Repeat(body) => Some(of_parts(sources, body)),
        };
        parts.iter().filter_map(of_part).fold(Fingerprint::of(()), Fingerprint::and)
    }
    render(template, values, is_veiled, |sources, _, rendered| {
        of_parts(sources, &rendered.outputs[0].parts)
    })
}

#[test]
fn values_print_as_in_helm() {
    let values =
        "big: 1048576\nrelease: 1.30\nflag: on\nmode: 0755\nmap: {a10: 1, a2: [x, {k: 'y'}]}";
    for (template, expected) in [
        (
            "{{ .Values.big }} {{ quote .Values.big }} {{ int .Values.big }}",
            "1.048576e+06 \"1.048576e+06\" 1048576",
        ),
        ("{{ .Values.release }} {{ .Values.flag }} {{ .Values.mode }}", "1.3 true 493"),
        ("[{{ .Values.none }}{{ quote .Values.none }}{{ (.Values.none).a }}]", "[]"),
        ("{{ range $key, $_ := .Values.map }}{{ $key }} {{ end }}.", "a10 a2 ."),
        ("{{ toYaml .Values.map | nindent 2 }}", "\n  a2:\n  - x\n  - k: \"y\"\n  a10: 1"),
        ("{{ toToml (pick .Values \"mode\") }}", "mode = 493.0"),
        ("{{ printf \"%d\" .Values.mode }}", "%!d(float64=493)"),
        ("{{ false | default 1 }} {{ merge (dict \"a\" 0) (dict \"a\" 2) }}", "1 map[a:2]"),
    ] {
        assert_eq!(printed(template, values), expected, "{template}");
    }
}

#[test]
fn each_byte_leads_back_to_where_it_is_written() {
    let template = "{{ tpl .Values.text . | trim | quote }} {{ toYaml .Values.map }}";
    let values = "text: |\n  first\n  second {{ .Values.word }}\nword: third\nmap: {fourth: 5}";
    render(template, values, false, |sources, _, rendered| {
        let text = template::render(sources, &rendered.outputs[0].parts, false).each[0].source;
        for (word, file) in [
            ("wanted", "templates/a.yaml"),
            ("second", "values.yaml"),
            ("third", "values.yaml"),
            ("fourth", "values.yaml"),
        ] {
            let start = text.text().find(word).unwrap();
            let span = text.span(start..start + word.len());
            let written = sources
                .passages_in(span)
                .first()
                .map_or(sources.resolve(span), |passage| passage.written);
            assert_eq!(
                (sources.of(written).unwrap().name(), sources.text_at(written)),
                (file, Some(word))
            );
        }
    });
}

#[test]
fn an_unknown_changes_with_its_inputs_and_with_nothing_else() {
    for (template, is_veiled) in [
        ("{{ sha256sum .Values.a }}", false),
        ("{{ if .Capabilities.APIVersions.Has .Values.a }}x{{ end }}", false),
        ("{{ $v := 1 }}{{ if .Release.IsInstall }}{{ $v = .Values.a }}{{ end }}{{ $v }}", false),
        (
            "{{ $m := dict }}{{ if .Release.IsInstall }}{{ $_ := set $m \"k\" .Values.a }}{{ end }}{{ $m.k }}",
            false,
        ),
        ("{{ $m := .Capabilities.Any }}{{ $_ := set $m \"k\" .Values.a }}{{ $m.k }}", false),
        ("{{ .Values.a | quote }}", true),
    ] {
        let before = fingerprint(template, "a: one\nb: one", is_veiled);
        assert!(
            before.is_same_as(fingerprint(&format!("\n{template}"), "b: two\na: one", is_veiled)),
            "{template}"
        );
        assert!(
            !before.is_same_as(fingerprint(template, "a: two\nb: one", is_veiled)),
            "{template}"
        );
    }
    for template in [
        "{{ now }}",
        "{{ randAlpha 3 }}",
        "{{ if lookup \"\" \"\" \"\" \"\" }}x{{ end }}",
        "{{ keys .Values }}",
    ] {
        let [before, after] = [(); 2].map(|()| fingerprint(template, "a: 1\nb: 2", false));
        assert!(!before.is_same_as(after), "{template}");
    }
}

#[test]
fn no_template_takes_unbounded_time_memory_or_stack() {
    let grown = |name: &str, grow: &str| {
        format!(
            "{{{{ $v := {name} }}}}{{{{ range until 100000 }}}}{{{{ $v = {grow} }}}}{{{{ end }}}}{{{{ $v }}}}"
        )
    };
    for template in [
        r#"{{ define "a" }}{{ if 1 }}{{ print (include "a" .) (include "a" .) }}{{ end }}{{ end }}{{ include "a" . }}"#.into(),
        r#"{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}"#.into(),
        "{{ tpl .Values.text . }}".into(),
        r#"{{ $m := dict }}{{ $_ := set $m "m" $m }}{{ toYaml $m }}"#.into(),
        "{{ repeat 9000000000000 \"ab\" }}".into(),
        "{{ indent 9000000000000 \"ab\" }}".into(),
        "{{ range 9000000000000 }}{{ end }}".into(),
        "{{ range until 9000 }}{{ range until 9000 }}{{ end }}{{ end }}".into(),
        grown("\"a\"", "print $v $v"),
        grown("list", "list $v $v"),
        grown("dict", "dict \"a\" $v"),
    ] {
        render(&template, "text: '{{ tpl .Values.text . }}'", false, |_, _, rendered| {
            assert!(rendered.outputs.is_empty() && rendered.unknowns.len() == 1, "{template}");
        });
    }
}

#[test]
fn what_go_cannot_parse_is_a_fault_at_its_cause() {
    let too_deep = format!("{{{{ {}1 }}}}", "(".repeat(100_000));
    for (template, at) in [
        ("{{ if 1 }}a", "{{ if 1 }}"),
        ("{{ end }}", "{{ end }}"),
        ("{{ .Values.max-pods }}", ".m"),
        ("{{ print 'ab' }}", "'ab'"),
        ("{{ (print 1 }}", "("),
        ("{{/* a }}", "{{"),
        ("{{ if false }}{{ Values.a }}{{ end }}", "Values"),
        ("{{ with $a := 1 }}{{ $a }}{{ end }}{{ if false }}{{ $a.b }}{{ end }}", "$a"),
        (&too_deep, &too_deep),
    ] {
        render(template, "", false, |sources, chart, _| {
            let places: Vec<_> =
                chart.template_faults().map(|fault| sources.text_at(fault.span())).collect();
            assert_eq!(places, [Some(at)]);
        });
    }
}
