//! Arithmetic, and the functions on numbers.

use touchpaper_core::Span;

use crate::value::{Shape, Term, number};

/// Terraform refuses a longer `range`.
const LONGEST_RANGE: usize = 1024;

pub(super) fn apply<'s>(name: &str, arguments: &[&str], span: Span) -> Option<Shape<'s>> {
    match (name, arguments) {
        ("tonumber", [text])
            if text.is_empty()
                || text.starts_with(char::is_alphabetic) && !text.starts_with(['i', 'I']) =>
        {
            return Some(Shape::Absent);
        }
        ("tonumber", [text]) => return number::canonical(text).map(Shape::Number),
        ("parseint", [digits, base]) => {
            let base = base.parse().ok().filter(|base| (2..=36).contains(base))?;
            return Some(Shape::Number(i64::from_str_radix(digits, base).ok()?.to_string()));
        }
        _ => {}
    }
    let parse =
        |text: &&str| number::canonical(text)?.parse::<f64>().ok().filter(|own| own.abs() < 1e15);
    let operands: Vec<f64> = arguments.iter().map(parse).collect::<Option<_>>()?;
    let result = match (name, &operands[..]) {
        ("-", [only]) => -only,
        ("abs", [only]) => only.abs(),
        ("ceil", [only]) => only.ceil(),
        ("floor", [only]) => only.floor(),
        ("signum", [only]) => f64::from(i8::from(*only > 0.0) - i8::from(*only < 0.0)),
        ("min", _) => operands.into_iter().reduce(f64::min)?,
        ("max", _) => operands.into_iter().reduce(f64::max)?,
        _ if !operands.iter().copied().all(number::is_exact) => return None,
        ("range", bounds) => return range(bounds, span),
        _ => arithmetic(name, &operands).filter(|result| number::is_exact(*result))?,
    };
    Some(Shape::Number(number::print(result)))
}

fn arithmetic(name: &str, operands: &[f64]) -> Option<f64> {
    match (name, operands) {
        ("sum", [_, ..]) => Some(operands.iter().sum()),
        ("+", [left, right]) => Some(left + right),
        ("-", [left, right]) => Some(left - right),
        ("*", [left, right]) => Some(left * right),
        ("/", [left, right]) => Some(left / right).filter(|share| share * right == *left),
        ("%", [left, right]) => Some(left % right),
        ("pow", [left, right]) if right.fract() == 0.0 => Some(left.powf(*right)),
        _ => None,
    }
}

fn range<'s>(bounds: &[f64], span: Span) -> Option<Shape<'s>> {
    let towards = |start: f64, end: f64| if end < start { -1.0 } else { 1.0 };
    let (start, end, step) = match *bounds {
        [end] => (0.0, end, towards(0.0, end)),
        [start, end] => (start, end, towards(start, end)),
        [start, end, step] if step != 0.0 => (start, end, step),
        _ => return None,
    };
    let numbers = std::iter::successors(Some(start), |last| Some(last + step));
    let numbers = numbers.take_while(|own| if step > 0.0 { *own < end } else { *own > end });
    let as_term = |own| Term::leaf(Shape::Number(number::print(own)), span);
    let items: Vec<_> = numbers.take(LONGEST_RANGE + 1).map(as_term).collect();
    (items.len() <= LONGEST_RANGE).then_some(Shape::List(items))
}
