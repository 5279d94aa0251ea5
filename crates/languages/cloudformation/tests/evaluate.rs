//! Expressions, in a template that has a little of everything.

use touchpaper_core::{Budget, Fingerprint, HOLE, Sources};
use touchpaper_lang_cloudformation::{Defaults, Outcome, Shape, Stack, Term};
use touchpaper_syntax::{template, yaml};

const TEMPLATE: &str = "
Parameters:
  Open: {Type: String}
  Stage: {Type: String, Default: dev}
  Zones: {Type: CommaDelimitedList, Default: 'a, b'}
  Token: {Type: String, NoEcho: true, Default: hunter2}
  Image: {Type: 'AWS::SSM::Parameter::Value<String>', Default: /images/latest}
Mappings:
  Sizes:
    dev: {Disk: 20, Colour: red}
    prod: {Disk: 80, Colour: blue}
Conditions:
  IsProd: !Equals [!Ref Stage, prod]
  IsDev: {'Fn::Equals': [dev, {Ref: Stage}]}
  IsOpen: !Not [!Equals [!Ref Open, '']]
  Both: !And [!Condition IsDev, {Condition: IsOpen}]
  Either: !Or [!Condition IsDev, !Condition IsOpen]
  Circle: !Not [!Condition Circle]
Resources:
  Firewall:
    Type: AWS::EC2::SecurityGroup
    Properties: {GroupDescription: nodes, SecurityGroupIngress: [{FromPort: 443}]}
  Queue:
    Type: AWS::SQS::Queue
    Properties: {DelaySeconds: 5}
  Loop:
    Type: Custom::Loop
    Properties: {Own: !Ref Loop}
  Subject:
    Condition: IsDev
    Properties:
      Value: ";

/// Gives `look` the value of `expression`, and what its resource rules out.
fn with<T>(
    template: &str,
    expression: &str,
    defaults: Defaults,
    look: impl for<'s> FnOnce(&'s Sources, &Term<'s>, Fingerprint) -> T,
) -> T {
    let (sources, budget) = (Sources::default(), Budget::default());
    let stream =
        yaml::parse(&sources, sources.add("stack.yaml", format!("{template}{expression}")));
    assert!(stream.faults.is_empty(), "{expression}");
    let stack = Stack::new(&sources, &budget, &stream.documents[0], &stream.tags, defaults);
    let resource =
        stack.resource(stream.documents[0].find("Resources.Subject").expect("it is there"));
    assert_eq!(resource.exists == Outcome::Known(true), defaults == Defaults::Values);
    look(&sources, resource.properties.get("Value").expect("it has a value"), resource.ruled_out)
}

/// Each way that the text turns out, with `?` for a hole.
fn texts(expression: &str, defaults: Defaults) -> String {
    with(TEMPLATE, expression, defaults, |sources, term, _| {
        let each = template::render(sources, &term.to_parts(sources), false).each;
        let mut texts: Vec<_> =
            each.iter().map(|one| one.source.text().replace(HOLE, "?")).collect();
        texts.sort();
        texts.join(" | ")
    })
}

#[test]
fn functions_give_text_in_both_spellings() {
    for (expression, as_placeholders, as_values) in [
        ("!Ref Stage", "?", "dev"),
        ("{Ref: Open}", "?", "?"),
        ("!Ref Token", "?", "?"),
        ("!Ref Image", "?", "?"),
        ("'${Stage}'", "${Stage}", "${Stage}"),
        (
            "!Sub '${Stage} ${!Stage} ${AWS::Region} ${Queue.Arn} ${'",
            "? ${Stage} ? ? ${",
            "dev ${Stage} ? ? ${",
        ),
        ("{'Fn::Sub': ['${Stage}-${B}${B}', {Stage: a, B: !Ref Stage}]}", "a-??", "a-devdev"),
        ("!Join ['-', [a, !Ref 'AWS::NoValue', 1]]", "a-1", "a-1"),
        ("!Join ['-', [!If [IsProd, a, !Ref 'AWS::NoValue'], b]]", "a-b | b", "b"),
        ("{'Fn::Join': ['+', !Ref Zones]}", "?", "a+b"),
        ("!Join ['', !If [IsProd, [a, b], [c]]]", "ab | c", "c"),
        ("!Select [1, !Split [':', 'a:b:c']]", "b", "b"),
        ("!Select [5, [a]]", "?", "?"),
        ("!FindInMap [Sizes, !Ref Stage, Disk]", "?", "20"),
        ("!FindInMap [Sizes, prod, Disk]", "80", "80"),
        ("!FindInMap [Sizes, test, Disk, {DefaultValue: 1}]", "1", "1"),
        ("!Join ['', [!Base64 ab, '.']]", "YWI=.", "YWI=."),
        ("!Join ['', ['a{{resolve:ssm:', !Ref Stage, '}}b']]", "a?b", "a?b"),
        ("!Sub '{{resolve:ssm:${Open}}} {a = {b = 1}}'", "? {a = {b = 1}}", "? {a = {b = 1}}"),
        ("!If [Both, a, b]", "a | b", "a | b"),
        ("!If [Either, a, b]", "a | b", "a"),
        ("!If [Circle, a, b]", "a | b", "a | b"),
        ("!Join ['', [!If [IsProd, p, ''], !If [IsDev, d, '']]]", " | d | p", "d"),
        ("!ImportValue Shared", "?", "?"),
        ("!GetAtt Loop.Own", "?", "?"),
    ] {
        assert_eq!(texts(expression, Defaults::Placeholders), as_placeholders, "{expression}");
        assert_eq!(texts(expression, Defaults::Values), as_values, "{expression}");
    }
}

#[test]
fn a_reference_to_a_resource_stays_recognisable() {
    for (expression, expected) in [
        ("!Ref Queue", None),
        ("!GetAtt Queue.Arn", Some("Arn")),
        ("{'Fn::GetAtt': [Queue, Arn]}", Some("Arn")),
        ("!Sub '${Queue.Arn}'", Some("Arn")),
    ] {
        with(TEMPLATE, expression, Defaults::Values, |_, term, _| {
            let Shape::Reference { resource, attribute, .. } = &term.shape else {
                panic!("{expression}")
            };
            assert_eq!((resource.as_str(), attribute.as_deref()), ("Queue", expected));
        });
    }
}

#[test]
fn a_fingerprint_changes_with_what_the_value_is_computed_from() {
    // The expression, an edit, and whether the value and what is ruled out stay the same.
    for (expression, from, to, expected) in [
        ("!Ref Firewall", "443", "80", [true, true]),
        ("!Ref Firewall", "nodes", "hosts", [false, true]),
        ("!GetAtt Queue.Arn", "Seconds: 5", "Seconds: 6", [false, true]),
        ("!GetAtt Queue.Arn", "Seconds: 5", "Seconds: '5'", [true, true]),
        ("!Ref Open", "Open: {Type: String}", "Open: {Type: Number}", [false, true]),
        ("!Ref Token", "hunter2", "hunter3", [false, true]),
        ("!Ref Image", "latest", "old", [false, true]),
        ("!FindInMap [Sizes, !Ref Stage, Disk]", "20", "30", [false, true]),
        ("!FindInMap [Sizes, !Ref Stage, Disk]", "80", "90", [true, false]),
        ("!FindInMap [Sizes, !Ref Stage, Disk]", "blue", "green", [true, true]),
        ("!FindInMap [Sizes, !Ref Open, Disk]", "80", "90", [false, true]),
        ("!If [IsProd, !Ref Queue, a]", "Seconds: 5", "Seconds: 6", [true, false]),
        ("!If [IsProd, a, b]", "Stage, prod", "Stage, test", [true, false]),
        ("!If [IsOpen, a, b]", "Open, ''", "Open, x", [false, true]),
        ("!Ref Loop", "443", "443", [false, true]),
    ] {
        let of = |template: &str| {
            with(template, expression, Defaults::Values, |sources, term, ruled_out| {
                [term.fingerprint(sources), ruled_out]
            })
        };
        let (old, new) = (of(TEMPLATE), of(&TEMPLATE.replace(from, to)));
        assert_eq!([0, 1].map(|at| old[at].is_same_as(new[at])), expected, "{expression}: {to}");
    }
}

#[test]
fn spelling_is_no_part_of_a_fingerprint() {
    let of = |expression| {
        with(TEMPLATE, expression, Defaults::Values, |sources, term, _| term.fingerprint(sources))
    };
    assert!(of("!Sub 'a ${Open} b'").is_same_as(of("!Join [' ', [a, !Ref Open, b]]")));
    assert!(of("!Sub 'a${Stage}'").is_same_as(of("adev")));
}

#[test]
fn a_value_within_a_line_remembers_where_it_is_written() {
    for expression in [
        "!Sub ['key = ${A}', {A: secret}]",
        "!Sub ['key = ${A}', {A: !Sub ['${B}', {B: secret}]}]",
        "!Join ['', ['key = ', secret]]",
    ] {
        with(TEMPLATE, expression, Defaults::Values, |sources, term, _| {
            let text = template::render(sources, &term.to_parts(sources), false).each[0].source;
            let written = sources.passages_in(text.whole())[0].written;
            assert_eq!(sources.text_at(sources.resolve(written)), Some("secret"), "{expression}");
        });
    }
}

#[test]
fn one_assumption_settles_every_condition_on_the_same_value() {
    let expression = "[!If [IsProd, a, b], !If [IsDev, c, !Ref 'AWS::NoValue']]";
    with(TEMPLATE, expression, Defaults::Placeholders, |sources, term, _| {
        let is_prod = term.first_condition().expect("it has one");
        let value = term.assuming(is_prod).to_value(sources);
        assert_eq!(touchpaper_core::Inline(&value).to_string(), r#"["a"]"#);
    });
}

#[test]
fn text_that_multiplies_ends_as_an_untracked_unknown() {
    let repeat = |inner: String, _| format!("!Sub ['${{A}}${{A}}${{A}}${{A}}', {{A: {inner}}}]");
    let expression = (0..20).fold("x".repeat(4096), repeat);
    with(TEMPLATE, &expression, Defaults::Values, |sources, term, _| {
        assert!(!term.fingerprint(sources).is_tracked());
    });
}
