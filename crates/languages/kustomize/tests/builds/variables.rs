//! Flux's variables.

use touchpaper_core::{Fingerprint, Table};
use touchpaper_lang_kustomize::Variables;

use crate::project::{project, shown, with_builder};

/// What becomes of the YAML `written`, and what that is computed from.
fn filled(written: &str, metadata: &str, unseen: Option<&str>) -> (String, Fingerprint) {
    let object = format!(
        "apiVersion: a.b/v1\nkind: Class\nmetadata: {{name: a, {metadata}}}\nspec: {written}\n"
    );
    with_builder(&project(&[("class.yaml", &object)]), |builder, _, _| {
        let mut variables = Variables::default();
        for (name, value) in [
            ("word", "w"),
            ("port", "80"),
            ("quote", "\""),
            ("empty", ""),
            ("list", "[a]"),
            ("lines", "a\nb\n"),
        ] {
            variables.set(name, value.into());
        }
        unseen.into_iter().for_each(|source| variables.add_unseen(Fingerprint::of(source)));
        let mut build = builder.build("", &Table::default());
        builder.substitute(&mut build, &variables);
        let spec = build.objects[0].value().get("spec").unwrap();
        (shown(spec), builder.fingerprint(spec))
    })
}

#[test]
fn variables_are_filled_in_as_flux_fills_them_in() {
    for (written, expected) in [
        ("a-${word}-$word", "\"a-w-$word\""),
        ("a${absent}b", "\"ab\""),
        ("${absent}", "null"),
        ("${absent:=${word}-x}", "\"w-x\""),
        ("${empty:-d}${word:=d}", "\"dw\""),
        ("$${word} $$", "\"${word} $\""),
        ("${lines}", "\"ab\""),
        ("\"${port}\"", "80"),
        ("${quote}${port}${quote}", "\"80\""),
        ("${list}", "a list"),
        ("\"${port}\\n\"", "\"80\\n\""),
        ("a-${word/w/x}", "?\"a-?\""),
    ] {
        assert_eq!(filled(written, "", None).0, expected, "{written}");
    }
}

#[test]
fn an_object_can_be_exempt() {
    let exempt = "annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}";
    assert_eq!(filled("${word}", exempt, None).0, "\"${word}\"");
}

#[test]
fn a_variable_that_an_unseen_source_may_give_is_unknown() {
    let (shown, fingerprint) = filled("${word}-${other:=d}", "", Some("secret"));
    assert_eq!(shown, "?\"w-?\"");
    assert!(
        fingerprint.is_same_as(filled("${word}-${other:=d} # The same.", "", Some("secret")).1)
    );
    assert_ne!(fingerprint, filled("${word}-${other:=e}", "", Some("secret")).1);
    assert_ne!(fingerprint, filled("${word}-${other:=d}", "", Some("another")).1);
}
