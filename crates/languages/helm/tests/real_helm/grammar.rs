//! Generates templates.

use crate::compare::Dice;

/// The ways to write one thing. In each, `§` and a letter stand for a further thing.
struct Grammar {
    letter: char,
    leaves: &'static [&'static str],
    forms: &'static [&'static str],
}

pub(crate) const VALUES: &str = r##"
word: hello-World
blank: ""
lines: "[a]\nb = \"c\"\n\nd = 'e'\n"
big: 1048576
half: 1.50
count: 3
zero: 0
flag: on
unset: off
octal: 0755
list: [b, a, "", b, 2, null, [x], {k: v}]
words: [b, a10, a2]
map: {a10: 1, a2: {x: false, "y": 0}, B: [1, {c: d}], _z: "", a.b: "1", "10": x, "9": [], e: {}}
other: {a10: "", a2: {x: true, z: [a]}, B: {k: v}, _z: z, e: {f: g}, a.b: [], "9": 0}
settings: {kubernetes: {max-pods: 58, "node-labels": {a/b: "c\td"}}, mirrors: [{r: a, e: [b]}, {r: c, t: {u: 1.5}}]}
text: "{{ .Values.word }} and {{ .Values.missing }}"
numbers: [0.0001, 0.00001, 100000, 1e6, 1e20, 1e21, -0.5, 123456789.125, 9007199254740993, 1e-7, 18446744073709551615]
strings: ["yes", "1e3", "1:30", "2024-01-02", "null", "~", "- a", "-a", "a: b", "a:b", "a #b", "#", "'", "\"", " a", "a ",
  "a\n", "a\n\n", "\n", "\na", " a\nb", "a \nb", "a\r\nb", "é€", "😀", "<&>", "---", "?", "0x1F", "1_0", ".5", "=", "@", "\e", "10%", "1.2.3", "0o7", "+1", "<<"]
long:
- "aaa bbb ccc ddd eee fff ggg hhh iii jjj kkk lll mmm nnn ooo ppp qqq rrr sss ttt uuu vvv www xxx yyy zzz aaa bbb ccc ddd eee fff ggg hhh iii jjj kkk lll mmm nnn ooo"
- key: "* aaa 'bbb' ccc ddd eee fff ggg hhh iii jjj kkk lll mmm nnn ooo ppp qqq rr  sss  ttt uuu vvv www xxx yyy zzz "
- - "\t aaa \"bbb\" ccc ddd eee fff ggg hhh iii jjj kkk lll mmm nnn ooo ppp qqq rr  sss  ttt uuu \nvvv www xxx yyy zzz"
"##;

pub(crate) const HELPERS: &str = r#"
{{- define "show" }}<{{ . }}>{{ end }}
{{- define "block" -}}
a: {{ .Values.word }}
{{- if .Values.flag }}
b: |
  {{ .Values.count }}
{{- end }}
{{ end }}
"#;

#[rustfmt::skip]
const GRAMMAR: [Grammar; 8] = [
    Grammar {
        letter: 'T',
        leaves: &["a", " b ", "\n", "\n  c\n", "{{/* c */}}", " {{- /* c */ -}} ", "}}", "{{ `{{` }}", "{{ $x }}", "\r\n"],
        forms: &[
            "§T§T", "§T§T§T", "{{ §A }}", "{{ §S }}", "{{ §S }}", " {{- §S -}} ", "{{ §A | toYaml }}", "{{ §A | toJson }}",
            "{{ if §A }}§T{{ end }}", "{{ if §B }}§T{{ else if §A }}§T{{ else }}§T{{ end }}",
            "{{- with §A }}{{ . }}{{ else with §A -}} {{ . }}{{ else }}§T{{ end }}",
            "{{ range §L }}{{ . }}§T{{ else }}§T{{ end }}", "{{ range $k, $v := §M }}{{ $k }}={{ $v }}§T{{ end }}",
            "{{ range $i, $v := §L }}{{ if eq $i §N }}{{ break }}{{ end }}{{ $v }}{{ end }}",
            "{{ range $v := §L }}{{ if not $v }}{{ continue }}{{ end }}{{ $x = print $x $v }}{{ end }}{{ $x }}",
            "{{ if §B }}{{ $x = §A }}{{ end }}{{ $x }}", "{{ if §B }}{{ $x := §A }}{{ end }}{{ $x }}", "{{ range 3 }}{{ . }}{{ end }}",
            r#"{{ $m := §M }}{{ if §B }}{{ $_ := set $m §K §A }}{{ end }}{{ toJson $m }}{{ hasKey $m "a2" }}"#,
            r#"{{ $m := §M }}{{ $_ := merge $m §M }}{{ $m.a2 }}"#, r#"{{ template "show" §A }}"#, r#"{{ template "show" }}"#,
            r#"{{ range $path, $bytes := $.Files.Glob §G }}{{ $path }}:{{ toString $bytes }}{{ end }}"#,
        ],
    },
    Grammar {
        letter: 'S',
        leaves: &[
            r#""a""#, r#""""#, r#"" a b ""#, r#""A\nb\n""#, r#""é\"\\\x41\u00a0""#, "`r\"\\n`", r#""12""#, r#""5Gi""#, r#""a,b,,c""#,
            "$.Values.word", "$.Values.blank", "$.Values.lines", "$.Release.Name", "$.Chart.Name", "$.Chart.AppVersion",
            r#"(include "block" $)"#, "(tpl $.Values.text $)", r#"($.Files.Get "files/a.toml")"#, r#"($.Files.Get "files/b.bak")"#,
            r#"($.Files.Get "./files/a.toml")"#, r#"($.Files.Get "values.yaml")"#, "$.Template.BasePath",
        ],
        forms: &[
            "(indent §N §S)", "(§S | nindent 2)", "(trim §S)", r#"(trimAll "a \n" §S)"#, "(trimPrefix §S §S)", "(trimSuffix §S §S)",
            "(trunc §N §S)", "(substr 0 §N §S)", "(substr 1 -1 (print §S 1))", "(upper §S)", "(lower §S)", "(title §S)", "(nospace §S)", "(replace §S §S §S)",
            "(repeat 2 §S)", "(quote §A)", "(quote §A §A)", "(squote §A)", "(cat §A §A)", "(toString §A)", "(print §A §A §A)",
            "(println §A §A)", r#"(printf "%s-%v" §A §A)"#, r#"(printf "%d%%%q" §A §S)"#, r#"(printf "%5s|%-4v|%03d" §S §A §N)"#,
            r#"(printf "%.0f %f %t %T %x" §A §A §A §A §N)"#, r#"(printf "%s %s" §S)"#, r#"(printf "%s" §S §A)"#,
            "(toYaml §A)", "(toYaml §L)", "(toYaml §M)", "(toJson §A)", "(toRawJson §A)", "(toPrettyJson §A)", "(toToml §M)", "(b64enc §S)",
            "(b64dec (b64enc §S))", "(join §S §L)", r#"(join "," §A)"#, "(kindOf §A)", "(typeOf §A)", r#"(include "show" §A)"#,
            "(base §S)", r#"(regexFind "[a-z]+\\d*" §S)"#, r#"(regexReplaceAll "(a|l)(\\w?)" §S "${2}$1-$3")"#,
            r#"(regexReplaceAllLiteral "b*" §S "$1")"#, r#"(regexReplaceAll "(?m)^\\s*|[^a-z]$" §S "_")"#,
            r#"(split "," §S)._1"#, r#"(tpl "{{ .Values.big }}{{ include \"show\" 1 }}" $)"#,
        ],
    },
    Grammar {
        letter: 'N',
        leaves: &["0", "1", "2", "3", "0x2", "(int $.Values.count)"],
        forms: &["(len §L)", "(len §M)", "(len §S)", "(int (mod §A 7))", "(int (mod (atoi §S) 5))", "(int (sub §N §N))"],
    },
    Grammar {
        letter: 'B',
        leaves: &["true", "false", "$.Values.flag", "$.Values.unset"],
        forms: &[
            "(eq §S §S)", "(ne §S §S)", "(eq §A §A)", "(eq §S §S §S)", "(lt §N §N)", "(ge §S §S)", "(gt $.Values.half 1.0)", "(le §N (add 1 §N))",
            "(not §A)", "(empty §A)", "(and §B §B)", "(or §B §B)", "(contains §S §S)", "(hasPrefix §S §S)", "(hasSuffix §S §S)",
            "(hasKey §M §K)", "(has §A §L)", r#"(kindIs "map" §A)"#, r#"(typeIs "string" §A)"#, "(deepEqual §A §A)", "(any §A §A)", "(all §A §A)",
            r#"(regexMatch "^[[:alpha:]-]+$" §S)"#, r#"(eq $.Values.word "hello-World")"#,
            r#"(semverCompare (print (index (list ">=" "<" ">" "<=" "=" "" "!=" "~" "^" ">= ") §D) (index §V §D)) (index §V §D))"#,
            r#"(semverCompare (print ">=" (index §V §D) ", <" (index §V §D) " || " (index §V §D)) (index §V §D))"#,
        ],
    },
    Grammar {
        letter: 'L',
        leaves: &["(list)", "$.Values.list", "$.Values.words", "$.Values.numbers", "$.Values.strings", "$.Values.long", r#"($.Files.Lines "files/a.toml")"#],
        forms: &[
            "(list §A §A)", "(splitList §S §S)", "(append §L §A)", "(prepend §L §A)", "(concat §L §L)", "(rest §L)", "(initial §L)", "(reverse §L)",
            "(compact §L)", "(uniq §L)", "(without §L §A)", "(sortAlpha §L)", "(sortAlpha (keys §M))", "(keys §M)", "(toStrings §L)", "(until §N)",
            "(untilStep §N §N -1)", "(slice §L 0 1)", "(pluck §K §M §M)", "(fromYamlArray (toYaml §L))", "(fromJsonArray (toJson §L))",
        ],
    },
    Grammar {
        letter: 'M',
        leaves: &["(dict)", "(deepCopy $.Values.map)", "(deepCopy $.Values.other)", "(deepCopy $.Values.settings)"],
        forms: &[
            "(dict §K §A)", "(dict §K §A §K §A)", "(dict §S §A)", "(set §M §K §A)", "(unset §M §K)", "(pick §M §K §K)", "(omit §M §K)",
            "(merge §M §M)", "(mergeOverwrite §M §M)", "(merge (dict \"a\" §C) (dict \"a\" §C))", "(mustMergeOverwrite (dict \"a\" §C) (dict \"a\" §C))",
            "(fromYaml (toYaml §M))", "(fromJson (toJson §M))", r#"(fromYaml (include "block" $))"#,
        ],
    },
    Grammar {
        letter: 'A',
        leaves: &["$.Values.big", "$.Values.half", "$.Values.zero", "$.Values.octal", "$.Values.missing", "($.Values.missing).a", "1e6", "'a'", "-1", "$.Values.map.a2.x"],
        forms: &[
            "§S", "§S", "§N", "§B", "§L", "§M", "(default §A §A)", "(coalesce §A §A)", "(ternary §A §A §B)", "(and §A §A)", "(§A | or §A)", "(first §L)", "(last §L)",
            "(index §M §K)", "(index $.Values.strings (add §D (mul §D 3)))", "(index $.Values.numbers §D)", "(get §M §K)", r#"(dig "a2" §K §A §M)"#, "§M.a2",
            "(int §A)", "(int64 §A)", "(float64 §A)", "(floor §A)", "(add1 §A)", "(add §A §A)", "(mul §A §N)", "(div §A 2)", "(max §A §A)", "(min §A §N)", r#"(required "needed" §A)"#,
        ],
    },
    Grammar {
        letter: 'C',
        leaves: &["nil", "0", "1", "false", r#""""#, r#""s""#, "(list)", "(list 1)", "(dict)", r#"(dict "b" 1)"#, r#"(dict "b" nil "c" "")"#],
        forms: &["(dict \"b\" §C)", "§C"],
    },
];

/// The things that hold no others.
fn word(letter: char, dice: &mut Dice) -> Option<&'static str> {
    Some(dice.pick(match letter {
        'K' => &[r#""a2""#, r#""a10""#, r#""B""#, r#""x""#, r#""e""#, r#""a-1""#, r#""a01""#, r#""on""#],
        'D' => &["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"],
        'G' => &[r#""files/*""#, r#""files/**""#, r#""**.toml""#, r#""files/**/*.toml""#, r#""*/{a,z}.to?l""#, r#""*""#],
        'V' => &[r#"(list "1.19" "1.19.0" "v1.19.3" "1.19-0" "1.20.0-eks.1" "1" "2.0.0+b" "0.3.1" "1.20.0" "0.3.5")"#],
        _ => return None,
    }))
}

pub(crate) fn generate(letter: char, depth: usize, dice: &mut Dice) -> String {
    if let Some(word) = word(letter, dice) {
        return word.to_owned();
    }
    let grammar = GRAMMAR.iter().find(|grammar| grammar.letter == letter).unwrap();
    let is_leaf = depth == 0 || depth < 3 && dice.below(4) == 0;
    let mut pieces = dice.pick(if is_leaf { grammar.leaves } else { grammar.forms }).split('§');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        text += &generate(piece.chars().next().unwrap(), depth - 1, dice);
        text += &piece[1..];
    }
    text
}
