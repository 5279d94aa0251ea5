//! Generates expressions, from a fixed seed.

use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};

/// The ways to write a value of one type. In each, `§` and a type's letter stand for a further value.
struct Grammar {
    letter: char,
    leaves: &'static [&'static str],
    forms: &'static [&'static str],
}

/// What the expressions refer to.
pub const DECLARATIONS: &str = r#"
locals { word = "w" }
variable "s" { type = string }
variable "t" { type = string }
variable "n" { type = number }
variable "b" { type = bool }
variable "c" { type = bool }
variable "l" { type = list(string) }
variable "m" { type = map(string) }
"#;

/// Variable files for those declarations.
pub const ASSIGNMENTS: [&str; 4] = [
    "s = \"a\"\nt = \"B\"\nn = 1\nb = true\nc = false\nl = [\"b\", \"a\", \"b\"]\nm = { a = \"x\", c = \"\" }",
    "s = \" a\\nb \"\nt = \"\"\nn = 0\nb = false\nc = true\nl = []\nm = {}",
    "s = \"\"\nt = \"a\"\nn = 2\nb = true\nc = true\nl = [\"\", \"a\"]\nm = { b = \"1\" }",
    "s = \"b\"\nt = \"b\"\nn = 10\nb = false\nc = false\nl = [\"1\"]\nm = { a = \"a\", b = \"a\", w = \"y\" }",
];

#[rustfmt::skip]
const GRAMMAR: [Grammar; 5] = [
    Grammar {
        letter: 'S',
        leaves: &[
            r#""a""#, r#""b""#, r#""""#, r#""1""#, r#""true""#, r#"" a b ""#, r#""A\nb\n""#, r#""$${a}""#,
            r#""é\"\\""#, r#""a/<b>""#, "local.word", "var.s", "var.s", "var.t",
        ],
        forms: &[
            r#""x${§S}y""#, r#""${§N}-${§B}""#, r#""%{ if §B }a%{ else }${§S}%{ endif }""#,
            r#""a %{~ for item in §L ~} ${item}; %{ endfor }""#, r#"" ${~ §S ~} b""#,
            r#""%{ for key, item in §M }${key}=${item},%{ endfor }""#, r#""%{ for item in §L }x%{ endfor }""#,
            r#""%{ for one in §L }%{ for other in §L }${one}%{ endfor }%{ endfor }""#,
            r#""%{ for one in §L }%{ for other in §L }${other}%{ endfor }%{ endfor }""#,
            "(§B ? §S : §S)", "trimspace(§S)", "chomp(§S)", "lower(§S)", "upper(§S)", "title(§S)", "indent(2, §S)",
            r#"replace(§S, "a", §S)"#, r#"replace(§S, "/(a)|b$/", "<$1>")"#, r#"format("%s:%d%%", §S, §N)"#,
            r#"format("%q %03d %v", §S, §N, §B)"#, r#"join("-", §L)"#, r#"join(" ", §L)"#, r#"join("", §L)"#,
            "coalesce(§S, §S)", "lookup(§M, §S, §S)", "try(§M[§S], §S)", "try(§L[§N], §S)", "try(§M.a, §S)",
            r#"try("x${§M.a}", §S)"#,
            "tostring(§N)", "tostring(§B)", "base64decode(base64encode(§S))", "one([§S])", "element(§L, §N)",
            "substr(§S, §N, §N)", "trimprefix(§S, §S)", "trimsuffix(§S, §S)", "trim(§S, §S)", "strrev(§S)",
            "basename(§S)", r#"try(regex("[a-z]+", §S), §S)"#, r#"regex("(?P<x>.?)(?P<y>.?)", §S).y"#,
            r#""=${jsonencode(§L)}""#, r#""=${jsonencode(§S)}""#, "jsondecode(jsonencode(§S))",
            r#"cidrhost("10.100.0.9/16", §N)"#, r#"cidrsubnet("10.0.0.0/16", 4, §N)"#,
            r#"tostring(yamldecode("{a: on, b: 1.50, '1': 010, w: ~, '': 'x', true: 1e3}")[§S])"#,
            r#"(try({ a = null }.a, §S) == null ? "null" : "other")"#,
            r#"(lookup({ a = null }, §S, §S) == null ? "null" : "other")"#,
        ],
    },
    Grammar {
        letter: 'N',
        leaves: &["0", "1", "2", "10", "1.0", "1e1", "var.n"],
        forms: &[
            "length(§L)", "length(§M)", "length(§S)", "(§B ? §N : §N)", "(§N + §N * §N)", "(§N - §N - §N)", "(-§N + 1)",
            "(§N % 3)", "floor(§N / 4)", "ceil(§N * 0.8)", "(§N / 2)", "min(§N, §N)", "max([§N, §N]...)", "abs(§N)",
            "try(tonumber(§S), §N)", "sum([§N, §N])", "index(§L, §S)", "pow(2, §N % 4)",
        ],
    },
    Grammar {
        letter: 'B',
        leaves: &["true", "false", "var.b", "var.c"],
        forms: &[
            "(§S == §S)", "(§S != §S)", "(§N == §N)", "(§N == §S)", "(§B == §S)", "(§N < §N)", "(§N >= §N)",
            "(§B && §B)", "(§B || §B)", "(!§B || §B && §B)", "!§B", "startswith(§S, §S)", "endswith(§S, §S)",
            "strcontains(§S, §S)", "contains(§L, §S)", "can(§M[§S])", "(§S == null)", r#"(§S == "")"#, "(§L == [])",
            "alltrue([§B, §B])", "anytrue([for item in §L : item == §S])", r#"can(regex("^a", §S))"#,
        ],
    },
    Grammar {
        letter: 'L',
        leaves: &["[]", r#"["b", "a", "b"]"#, r#"["", "1"]"#, "var.l"],
        forms: &[
            "[§S, §S]", "concat(§L, §L)", "compact(§L)", "distinct(§L)", "tolist(toset(§L))", "keys(§M)",
            "values(§M)", "flatten([§L, [§L]])", "[for item in §L : upper(item) if item != §S]",
            "[for item in §L : item if §B]", "concat([§L, §L]...)",
            r#"[for key, item in §M : "${key}${item}"]"#, r#"[for at, item in §L : "${at}${item}"]"#,
            r#"[for key, item in toset(§L) : "${key}${item}"]"#, "[{ a = §S }, { a = §S }][*].a",
            "flatten([{ a = [{ b = §S }] }, { a = [] }][*].a[*].b)", "[[{ a = §S }, { a = §S }].*.a[1]]",
            r#"[for group in { for item in §L : lower(item) => item... } : join("+", group)]"#,
            "(§B ? §L : §L)", "(§B ? [§S] : [])", "split(§S, §S)", r#"regexall("a", §S)"#, r#"regexall("^a|", §S)"#,
            "sort(§L)", "reverse(§L)", "slice(§L, 0, §N)", "coalescelist(§L, §L)", r#"formatlist("%s-%s", §L, §S)"#,
            "tolist(setunion(§L, §L))", "tolist(setsubtract(§L, §L))", "[for at in range(§N % 4) : tostring(at)]",
            r#"[for pair in setproduct([§S, §S], [§S]) : join("+", pair)]"#,
        ],
    },
    Grammar {
        letter: 'M',
        leaves: &["{}", r#"{ b = "1", a = "2" }"#, "var.m"],
        forms: &[
            "{ a = §S, (§S) = §S }", "{ a = §S }", "merge(§M, §M)", "merge([for item in §L : { (item) = §S }]...)", "tomap(§M)",
            "{ for item in distinct(§L) : item => §S }", "{ for key, item in §M : key => item if §B }",
            "(§B ? §M : §M)", "zipmap([§S, §S], [§S, §S])",
        ],
    },
];

/// An expression as a tree, so that a part of it can be replaced.
#[derive(Clone)]
pub struct Expression {
    letter: char,
    form: &'static str,
    operands: Vec<Expression>,
}

impl Expression {
    pub fn text(&self) -> String {
        self.text_with(&mut |operand| operand.text())
    }

    /// Its text, with what `write` gives for each operand.
    pub fn text_with(&self, write: &mut dyn FnMut(&Self) -> String) -> String {
        let mut pieces = self.form.split('§');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (operand, piece) in self.operands.iter().zip(pieces) {
            text += &write(operand);
            text += &piece[1..];
        }
        text
    }
}

pub struct Generator(TestRunner);

impl Generator {
    pub fn seeded() -> Self {
        Self(TestRunner::deterministic())
    }

    pub fn below(&mut self, count: usize) -> usize {
        (0..count).new_tree(&mut self.0).expect("the range is not empty").current()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A string, number, boolean, list or map, by its first letter.
    pub fn expression(&mut self, letter: char, depth: usize) -> Expression {
        let grammar = GRAMMAR.iter().find(|own| own.letter == letter).expect("it has a grammar");
        let choices = if self.below(depth + 1) == 0 { grammar.leaves } else { grammar.forms };
        let form = self.pick(choices);
        let letters = form.split('§').skip(1).filter_map(|piece| piece.chars().next());
        let operands = letters.map(|letter| self.expression(letter, depth - 1)).collect();
        Expression { letter, form, operands }
    }

    /// `expression` after one small edit.
    pub fn edited(&mut self, expression: &Expression) -> Expression {
        let mut edited = expression.clone();
        if !edited.operands.is_empty() && self.below(3) > 0 {
            let position = self.below(edited.operands.len());
            edited.operands[position] = self.edited(&edited.operands[position]);
            return edited;
        }
        // The new part keeps the old one, or its operands, wherever their types fit.
        let mut kept = if self.below(2) == 0 { vec![edited] } else { edited.operands };
        if self.below(4) == 0
            && let Some(position) = kept.iter().position(|own| own.letter == expression.letter)
        {
            return kept.remove(position);
        }
        let mut new = self.expression(expression.letter, 1);
        for operand in &mut new.operands {
            if let Some(position) = kept.iter().position(|own| own.letter == operand.letter) {
                *operand = kept.remove(position);
            }
        }
        new
    }
}
