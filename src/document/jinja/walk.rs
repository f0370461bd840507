//! Walks an expression's tree, and hands each operation its operands in the form that it needs.

use std::collections::BTreeMap;

use minijinja::Value;
use minijinja::machinery::ast::{BinOpKind, CallArg, Compare, CompareOpKind, Expr, Filter, UnaryOpKind};
use minijinja::machinery::parse_expr;
use minijinja::value::ValueKind;

use super::doubt;
use super::engine::Engine;
use super::error::{self, ExpressionError};
use super::refuse::{check_factor, check_order};
use super::value::{
    as_text, is_from_flag, is_list, is_text, plain, plain_throughout, respell, spelt, text_if_from_flag,
};
use crate::base::limits;
use crate::base::wording::{Invalid, quoted};

type Outcome<T = Value> = Result<T, ExpressionError>;

/// What a walk finds besides the value.
#[derive(Default)]
pub struct Notes {
    /// Each dotted name that it reads.
    pub used: Vec<String>,
    /// The undefined names that a filter took for empty, with no `default` to say that this is meant.
    pub passed_over: Vec<String>,
    /// The first sign that the value is not the one that was meant.
    pub doubt: Option<Invalid>,
}

pub fn evaluate(
    source: &str,
    names: &BTreeMap<String, Value>,
    engine: &Engine,
    budget: &mut usize,
    notes: &mut Notes,
) -> Outcome {
    Walk { source, names, engine, budget, notes }.value(&parse_expr(source)?)
}

struct Walk<'a> {
    source: &'a str,
    names: &'a BTreeMap<String, Value>,
    engine: &'a Engine,
    budget: &'a mut usize,
    notes: &'a mut Notes,
}

impl Walk<'_> {
    fn value(&mut self, expression: &Expr) -> Outcome {
        // `vars.a.b` comes by before its parts, and stands for them.
        if let Some(name) = dotted_name(expression)
            && self.notes.used.last().is_none_or(|last| !last.starts_with(&format!("{name}.")))
        {
            self.notes.used.push(name);
        }
        match expression {
            Expr::Var(name) => Ok(self.names.get(name.id).cloned().unwrap_or_default()),
            Expr::Const(constant) => Ok(self.constant(&constant.value, expression)),
            Expr::List(list) => Ok(self.values(&list.items)?.into()),
            Expr::Tuple(tuple) => Ok(self.values(&tuple.items)?.into()),
            Expr::Map(map) => {
                let (keys, values) = (self.values(&map.keys)?, self.values(&map.values)?);
                Ok(Value::from_object(BTreeMap::from_iter(keys.iter().map(plain_throughout).zip(values))))
            }
            Expr::GetAttr(get) => self.item(&get.expr, &get.name.into()),
            Expr::GetItem(get) => self.operand(&get.subscript_expr).and_then(|key| self.item(&get.expr, &key)),
            Expr::Slice(slice) => self.slice(&slice.expr, [&slice.start, &slice.stop, &slice.step]),
            Expr::UnaryOp(unary) => match unary.op {
                UnaryOpKind::Not => Ok(respell((!self.is_true(&unary.expr)?).into())),
                UnaryOpKind::Neg => self.negate(&unary.expr),
            },
            Expr::BinOp(binary) => self.binary(&binary.left, &binary.op, &binary.right),
            Expr::Compare(chain) => self.chain(chain),
            Expr::IfExpr(choice) if self.is_true(&choice.test_expr)? => self.value(&choice.true_expr),
            Expr::IfExpr(choice) => match &choice.false_expr {
                Some(otherwise) => self.value(otherwise),
                // The engine has a value for this, which joins as empty text.
                None => self.engine.run("0 if false", &[]),
            },
            Expr::Filter(filter) => self.filter(filter),
            Expr::Test(test) => {
                let subject = self.value(&test.expr)?;
                self.call(&format!("is {}", test.name), subject, &test.args, Value::clone)
            }
            Expr::Call(_) => Err(error::unknown_call()),
        }
    }

    fn values(&mut self, expressions: &[Expr]) -> Outcome<Vec<Value>> {
        expressions.iter().map(|expression| self.operand(expression)).collect()
    }

    /// The value of an expression that is about to be read in full, which is paid for here.
    fn operand(&mut self, expression: &Expr) -> Outcome {
        let value = self.value(expression)?;
        self.charge(&value)?;
        Ok(value)
    }

    fn charge(&mut self, value: &Value) -> Outcome<()> {
        let weight = limits::VALUE_WEIGHT + value.as_str().map_or(0, str::len);
        *self.budget = self.budget.checked_sub(weight / limits::OPERAND_DISCOUNT).ok_or(ExpressionError::TooLarge)?;
        if is_list(value) || value.kind() == ValueKind::Map {
            for item in value.try_iter()? {
                self.charge(&item)?;
                if value.kind() == ValueKind::Map {
                    self.charge(&value.get_item(&item)?)?;
                }
            }
        }
        Ok(())
    }

    fn doubt(&mut self, doubt: Option<Invalid>) {
        self.notes.doubt = self.notes.doubt.take().or(doubt);
    }

    fn note_if_undefined(&mut self, expression: &Expr, value: &Value) {
        if value.is_undefined()
            && let Some(name) = dotted_name(expression)
        {
            self.notes.passed_over.push(name);
        }
    }

    fn constant(&self, value: &Value, expression: &Expr) -> Value {
        let span = expression.span();
        match self.source.get(span.start_offset as usize..span.end_offset as usize) {
            Some(spelling) if !value.is_integer() && spelling.parse().is_ok_and(f64::is_finite) => {
                spelt(value.clone(), spelling.to_owned())
            }
            _ => respell(value.clone()),
        }
    }

    fn negate(&mut self, operand: &Expr) -> Outcome {
        let value = self.value(operand)?;
        let negated = self.engine.run("-x0", &[plain(&value)])?;
        let is_literal = matches!(operand, Expr::Const(constant) if !constant.value.is_integer());
        Ok(if is_literal { spelt(plain(&negated), format!("-{value}")) } else { negated })
    }

    fn is_true(&mut self, expression: &Expr) -> Outcome<bool> {
        let value = self.value(expression)?;
        self.truth(value)
    }

    fn truth(&mut self, value: Value) -> Outcome<bool> {
        self.doubt(doubt::about_condition(&value));
        Ok(!self.engine.run("not x0", &[value])?.is_true())
    }

    /// A table's keys are text, so `vars.images[3.10]` finds the key `"3.10"`.
    fn item(&mut self, container: &Expr, key: &Value) -> Outcome {
        let container = self.value(container)?;
        if container.kind() != ValueKind::Map {
            self.charge(&container)?;
        } else if is_text(key) {
            return Ok(respell(container.get_item(key)?));
        }
        let found = self.engine.run("x0[x1]", &[text_if_from_flag(&container), plain(key)])?;
        if found.is_undefined() && container.kind() == ValueKind::Map && plain(key).is_number() {
            return Ok(container.get_item(&key.to_string().into())?);
        }
        Ok(found)
    }

    fn slice(&mut self, whole: &Expr, bounds: [&Option<Expr>; 3]) -> Outcome {
        let mut operands = vec![text_if_from_flag(&self.operand(whole)?)];
        for bound in bounds {
            operands.push(match bound {
                Some(bound) => plain(&self.value(bound)?),
                None => Value::from(()),
            });
        }
        self.engine.run("x0[x1:x2:x3]", &operands)
    }

    fn binary(&mut self, left: &Expr, operator: &BinOpKind, right: &Expr) -> Outcome {
        let first = self.operand(left)?;
        let symbol = match operator {
            BinOpKind::ScAnd if self.truth(first.clone())? => return self.value(right),
            BinOpKind::ScOr if !self.truth(first.clone())? => return self.value(right),
            BinOpKind::ScAnd | BinOpKind::ScOr => return Ok(first),
            BinOpKind::Eq => "==",
            BinOpKind::Ne => "!=",
            BinOpKind::Lt => "<",
            BinOpKind::Lte => "<=",
            BinOpKind::Gt => ">",
            BinOpKind::Gte => ">=",
            BinOpKind::In => "in",
            BinOpKind::Add => "+",
            BinOpKind::Sub => "-",
            BinOpKind::Mul => "*",
            BinOpKind::Div => "/",
            BinOpKind::FloorDiv => "//",
            BinOpKind::Rem => "%",
            BinOpKind::Pow => "**",
            BinOpKind::Concat => "~",
        };
        let second = self.operand(right)?;
        if symbol == "*" {
            for (value, expression) in [(&first, left), (&second, right)] {
                let is_literal = matches!(expression, Expr::Const(_));
                check_factor(value, is_literal)?;
                if !is_literal {
                    self.doubt(doubt::about_factor(value));
                }
            }
        }
        self.operate(&first, symbol, &second)
    }

    /// `a < b < c`.
    fn chain(&mut self, chain: &Compare) -> Outcome {
        let mut left = self.operand(&chain.expr)?;
        for link in &chain.ops {
            let symbol = match link.op {
                CompareOpKind::Eq => "==",
                CompareOpKind::Ne => "!=",
                CompareOpKind::Lt => "<",
                CompareOpKind::Lte => "<=",
                CompareOpKind::Gt => ">",
                CompareOpKind::Gte => ">=",
                CompareOpKind::In => "in",
                CompareOpKind::NotIn => "not in",
            };
            let right = self.operand(&link.expr)?;
            if !self.operate(&left, symbol, &right)?.is_true() {
                return Ok(respell(false.into()));
            }
            left = right;
        }
        Ok(respell(true.into()))
    }

    fn operate(&mut self, left: &Value, symbol: &str, right: &Value) -> Outcome {
        let operands = match symbol {
            "~" => [as_text(left), as_text(right)],
            "<" | "<=" | ">" | ">=" => {
                check_order(&[left.clone(), right.clone()])?;
                [plain_throughout(left), plain_throughout(right)]
            }
            "in" | "not in" if is_text(&text_if_from_flag(right)) => [as_text(left), as_text(right)],
            "in" | "not in" if is_from_flag(left) && right.try_iter()?.any(|item| item == as_text(left)) => {
                [as_text(left), plain_throughout(right)]
            }
            "==" | "!=" | "+" if is_text(left) || is_text(right) => [text_if_from_flag(left), text_if_from_flag(right)],
            "==" | "!=" | "in" | "not in" => [plain_throughout(left), plain_throughout(right)],
            _ => [plain(left), plain(right)],
        };
        self.doubt(doubt::about_operation(&operands[0], symbol, &operands[1]));
        self.engine.operate(symbol, &operands)
    }

    fn filter(&mut self, filter: &Filter) -> Outcome {
        let input = filter.expr.as_ref().ok_or_else(error::unknown_call)?;
        let subject = self.operand(input)?;
        if filter.name != "default" {
            self.note_if_undefined(input, &subject);
        }
        self.doubt(doubt::about_subject(&as_text(&subject), filter.name));
        let form: fn(&Value) -> Value = match filter.name {
            "default" => Value::clone,
            "length" => text_if_from_flag,
            "abs" | "float" | "int" | "max" | "min" => plain_throughout,
            _ => as_text,
        };
        let result = self.call(&format!("| {}", filter.name), subject.clone(), &filter.args, form);
        let result = match (result, subject.as_str()) {
            (Err(ExpressionError::Invalid(_)), Some(text)) if matches!(filter.name, "int" | "float") => {
                let message = format!("{} is not a number", quoted(text));
                return Err(error::invalid(
                    message,
                    "keep a unit outside the variable, as in `${{ vars.size * 2 }}Gi`",
                ));
            }
            (result, _) => result?,
        };

        // These three give back one of the values that they were given, which keeps its spelling.
        let given = match filter.name {
            "abs" => vec![subject],
            "max" | "min" => subject.try_iter()?.collect(),
            _ => return Ok(result),
        };
        check_order(&given)?;
        let wanted = plain(&result);
        Ok(given.into_iter().find(|value| plain_throughout(value) == wanted).unwrap_or(result))
    }

    /// Calls a filter or a test, with every operand put in the same `form`.
    fn call(&mut self, callee: &str, subject: Value, arguments: &[CallArg], form: fn(&Value) -> Value) -> Outcome {
        let (mut operands, mut written) = (vec![form(&subject)], Vec::new());
        for argument in arguments {
            let (prefix, expression) = match argument {
                CallArg::Pos(expression) => (String::new(), expression),
                CallArg::Kwarg(name, expression) => (format!("{name}="), expression),
                CallArg::PosSplat(expression) => ("*".to_owned(), expression),
                CallArg::KwargSplat(expression) => ("**".to_owned(), expression),
            };
            written.push(format!("{prefix}x{}", operands.len()));
            let value = self.operand(expression)?;
            if callee != "| default" {
                self.note_if_undefined(expression, &value);
            }
            operands.push(form(&value));
        }
        self.engine.run(&format!("x0 {callee}({})", written.join(", ")), &operands)
    }
}

fn dotted_name(mut expression: &Expr) -> Option<String> {
    let mut steps = Vec::new();
    while let Expr::GetAttr(get) = expression {
        steps.push(get.name);
        expression = &get.expr;
    }
    let Expr::Var(root) = expression else { return None };
    steps.push(root.id);
    steps.reverse();
    Some(steps.join("."))
}
