//! The arithmetic part of CEL, with every number a double.
//!
//! CEL itself won't mix `2` with `0.5`, divides integers without a remainder, and finds a wrong name or type only on
//! the branch that runs. So the tree is checked whole, and its integers are made doubles, before the crate runs it.

use cel::common::ast::{CallExpr, Expr, IdedExpr, LiteralValue, SourceInfo, operators as op};
use cel::parser::Parser;
use cel::{Context, Value};

use crate::domain::words::counted;
use crate::error::Error;

/// The parser and the evaluator recurse, so these bound their stack.
const MAX_CHARACTERS: usize = 1000;
const MAX_DEPTH: u16 = 32;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 5] =
    [("sqrt", f64::sqrt), ("abs", f64::abs), ("log", f64::ln), ("exp", f64::exp), ("double", |x| x)];
/// `f64::min` and `f64::max` would hide the NaN of an empty denominator.
const BINARY: [(&str, Binary); 3] = [
    ("pow", f64::powf),
    ("min", |a, b| if a.is_nan() || a < b { a } else { b }),
    ("max", |a, b| if a.is_nan() || a > b { a } else { b }),
];
const SYNTAX: &str = "use numbers, counts, metrics, + - * /, comparisons, && || !, `a ? b : c`, \
    sqrt(x), abs(x), log(x), exp(x), pow(x, y), min(x, y) and max(x, y)";

pub(super) struct Expression {
    tree: IdedExpr,
    /// The counts and metrics that it reads, in order.
    pub(super) names: Vec<Name>,
}

pub(super) struct Name {
    pub(super) name: String,
    at: Position,
}

/// A line and a column, counted from 1.
type Position = (usize, usize);

pub(super) struct Fault {
    at: Position,
    cause: String,
    hint: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Number,
    Truth,
}

impl Expression {
    pub(super) fn parse(source: &str) -> Result<Self, Fault> {
        if source.len() > MAX_CHARACTERS {
            let cause = format!("it is longer than {MAX_CHARACTERS} characters");
            return Err(Fault { at: (1, 1), cause, hint: "shorten it".into() });
        }
        let parsed = Parser::new().max_recursion_depth(MAX_DEPTH).parse_with_source_info(source);
        let (mut tree, info) = parsed.map_err(|errors| {
            let count = |from_one: isize| usize::try_from(from_one).unwrap_or_default().max(1);
            let (at, cause) = errors.errors.first().map(|first| (first.pos, first.msg.as_str())).unwrap_or_default();
            let cause = cause.split(" expecting ").next().unwrap_or(cause).replace("Syntax error", "syntax error");
            Fault { at: (count(at.0), count(at.1)), cause, hint: SYNTAX.into() }
        })?;
        let mut checker = Checker { info: &info, names: Vec::new() };
        checker.expect(&mut tree, Type::Number)?;
        Ok(Self { tree, names: checker.names })
    }

    pub(super) fn evaluate(&self, value_of: impl Fn(&str) -> Option<f64>) -> Option<f64> {
        let mut context = Context::default();
        for Name { name, .. } in &self.names {
            context.add_variable_from_value(name, value_of(name)?);
        }
        for (name, function) in UNARY {
            context.add_function(&own_name(name), move |x: f64| function(x)).ok()?;
        }
        for (name, function) in BINARY {
            context.add_function(&own_name(name), move |x: f64, y: f64| function(x, y)).ok()?;
        }
        match context.resolve(&self.tree) {
            Ok(Value::Float(value)) if value.is_finite() => Some(value),
            _ => None,
        }
    }
}

/// Keeps our functions apart from those of CEL's library.
fn own_name(function: &str) -> String {
    format!("sastmark_{function}")
}

impl Name {
    pub(super) fn fault(&self, cause: String, hint: String) -> Fault {
        Fault { at: self.at, cause, hint }
    }
}

impl Fault {
    /// The error, with the faulty line and a mark under the column.
    pub(super) fn error(self, place: &str, source: &str) -> Error {
        let (line, column) = self.at;
        let position = if line > 1 { format!("line {line}, column {column}") } else { format!("column {column}") };
        let text = source.lines().nth(line - 1).unwrap_or_default();
        let cause = format!("{}\n  | {text}\n  | {:>column$}", self.cause, "^");
        Error::new(cause).place(format!("{place}, {position}")).hint(self.hint)
    }
}

struct Checker<'a> {
    info: &'a SourceInfo,
    names: Vec<Name>,
}

impl Checker<'_> {
    fn expect(&mut self, node: &mut IdedExpr, wanted: Type) -> Result<(), Fault> {
        let at = self.position(node.id);
        let fault = |cause: &str| Fault { at, cause: cause.into(), hint: SYNTAX.into() };
        let double = |value: f64| Expr::Literal(LiteralValue::Double(value.into()));
        match &node.expr {
            Expr::Literal(LiteralValue::Int(whole)) => node.expr = double(*whole.inner() as f64),
            Expr::Literal(LiteralValue::UInt(whole)) => node.expr = double(*whole.inner() as f64),
            _ => {}
        }
        let found = match &mut node.expr {
            Expr::Literal(LiteralValue::Double(_)) => Type::Number,
            Expr::Literal(LiteralValue::Boolean(_)) => Type::Truth,
            Expr::Ident(name) => {
                self.names.push(Name { name: name.clone(), at });
                Type::Number
            }
            Expr::Call(call) => {
                let (parameters, result) = signature(call, wanted).map_err(|cause| fault(&cause))?;
                call.args
                    .iter_mut()
                    .zip(parameters)
                    .try_for_each(|(argument, wanted)| self.expect(argument, wanted))?;
                result
            }
            _ => return Err(fault("this is no number")),
        };
        match (wanted, found) {
            (Type::Number, Type::Truth) => Err(fault("this is a condition, and a number is needed")),
            (Type::Truth, Type::Number) => Err(fault("this is a number, and a condition is needed")),
            _ => Ok(()),
        }
    }

    fn position(&self, id: u64) -> Position {
        let offset = self.info.offset_for(id).map_or(0, |(start, _)| start as usize);
        let before = self.info.source.get(..offset).unwrap_or_default();
        (before.matches('\n').count() + 1, before.chars().rev().take_while(|c| *c != '\n').count() + 1)
    }
}

/// The types that a call takes and gives. A function gets its own name here, and may be written as `math.sqrt`.
fn signature(call: &mut CallExpr, wanted: Type) -> Result<(Vec<Type>, Type), String> {
    use Type::{Number, Truth};
    let name = call.func_name.clone();
    let in_math = call.target.take().is_none_or(|target| matches!(&target.expr, Expr::Ident(space) if space == "math"));
    let arity = match name.as_str() {
        op::ADD | op::SUBSTRACT | op::MULTIPLY | op::DIVIDE | op::NEGATE => return Ok((vec![Number; 2], Number)),
        op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS | op::EQUALS | op::NOT_EQUALS => {
            return Ok((vec![Number; 2], Truth));
        }
        op::LOGICAL_AND | op::LOGICAL_OR | op::LOGICAL_NOT => return Ok((vec![Truth; 2], Truth)),
        op::CONDITIONAL => return Ok((vec![Truth, wanted, wanted], wanted)),
        _ if in_math && UNARY.iter().any(|(known, _)| *known == name) => 1,
        _ if in_math && BINARY.iter().any(|(known, _)| *known == name) => 2,
        _ => return Err(format!("`{}` is no function or operator here", name.replace(['_', '@'], ""))),
    };
    if call.args.len() != arity {
        return Err(format!("`{name}` takes {}", counted(arity, "argument")));
    }
    call.func_name = own_name(&name);
    Ok((vec![Number; arity], Number))
}
