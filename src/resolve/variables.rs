//! Merges the user's variables with pwc's: one entry for each, in an order in which references resolve.

use super::context::{NamedTable, SpecContext, key_of};
use super::order;
use crate::base::SmallMap;
use crate::base::diagnostic::codes;
use crate::base::limits;
use crate::base::source::At;
use crate::base::wording::quoted;
use crate::document::Either;
use crate::ir::choices::Target;
use crate::ir::{Container, Store, Variable, VariableStore, VariableValue, text};
use crate::spec::{VariableSourceKeys, Variables};

type Env = SmallMap<String, Variable>;

pub fn apply(container: &mut Container, written: &Variables, cx: &mut SpecContext<'_>) {
    for (name, value) in written.iter() {
        let resolved = match &value.value {
            Either::Short(text) => Some(VariableValue::Text(text.0.clone())),
            Either::Long(keys) => from_source(name, keys, cx),
        };
        if let Some(resolved) = resolved {
            replace(&mut container.env, name, value.with(resolved), cx);
        }
    }
    if !written.is_empty() {
        if cx.target == Target::JobSet {
            define_completion_index(container);
        }
        sort(&mut container.env, cx);
    }
}

/// The Job controller adds this variable last, where no other can refer to it.
fn define_completion_index(container: &mut Container) {
    const NAME: &str = "JOB_COMPLETION_INDEX";
    let refers = |variable: &&Variable| references(variable).any(|name| name == NAME);
    let cause = container.env.values().find(refers).map(|variable| variable.value.span);
    if let Some(cause) = cause
        && !container.env.contains_key(NAME)
    {
        container.define(NAME, VariableValue::completion_index(), cause);
    }
}

/// The names of the variables that this one refers to.
fn references(variable: &Variable) -> impl Iterator<Item = &str> {
    text::references(if let VariableValue::Text(text) = &*variable.value { text } else { "" })
}

fn from_source(name: &At<String>, keys: &VariableSourceKeys, cx: &mut SpecContext<'_>) -> Option<VariableValue> {
    let table = NamedTable::at("variable", name);
    let sources =
        [("secret", key_of(&keys.secret)), ("config_map", key_of(&keys.config_map)), ("field", key_of(&keys.field))];
    cx.exactly_one(&sources, &table)?;
    for key in [("key", key_of(&keys.key)), ("optional", key_of(&keys.optional))] {
        cx.only_with(key, "`secret` or `config_map`", keys.field.is_none());
    }
    if let Some(field) = &keys.field {
        return Some(VariableValue::Field(field.value.clone()));
    }
    let key = cx.require(&keys.key, &table, "key = \"token\"")?.value;
    let store = store(&keys.secret, &keys.config_map)?.value;
    let is_optional = keys.optional.is_some_and(|optional| *optional);
    Some(VariableValue::Entry { from: VariableStore { store, is_optional }, key })
}

pub fn store(secret: &Option<At<String>>, config_map: &Option<At<String>>) -> Option<At<Store>> {
    let secret = secret.as_ref().map(|name| name.with(Store::Secret(name.value.clone())));
    secret.or(config_map.as_ref().map(|name| name.with(Store::ConfigMap(name.value.clone()))))
}

fn replace(env: &mut Env, name: &At<String>, mut value: At<VariableValue>, cx: &mut SpecContext<'_>) {
    if let Some(ours) = env.get(name.as_str()).cloned() {
        match (&mut value.value, &ours.value.value) {
            (VariableValue::Text(text), _) if *text == format!("$({name})") => return,
            (VariableValue::Text(text), our_value) if text::references(text).any(|other| other == name.as_str()) => {
                *text = match our_value {
                    VariableValue::Text(our_text) if text.len() <= limits::LINE_BYTES => {
                        text::substitute(text, name, our_text)
                    }
                    // What is read at run time cannot be pasted in, so it moves to a name of its own.
                    _ => {
                        env.insert(format!("PWC_{name}"), ours.clone());
                        text::substitute(text, name, &format!("$(PWC_{name})"))
                    }
                };
            }
            (VariableValue::Text(text), VariableValue::Text(our_text)) if text.contains(our_text) => {}
            (theirs, our_value) if theirs == our_value => {}
            _ => warn_of_dropping(name, &ours, cx),
        }
    }
    env.insert(name.value.clone(), Variable { value, is_added: false, needed_by: None });
}

fn warn_of_dropping(name: &At<String>, ours: &Variable, cx: &mut SpecContext<'_>) {
    let Some(feature) = ours.needed_by else {
        return;
    };
    let what = match &ours.value.value {
        VariableValue::Text(text) => quoted(text),
        _ => "a value".to_owned(),
    };
    cx.sink
        .report(codes::DROPPED_VALUE, name.span, format!("`{name}` replaces {what}, which {feature} needs"))
        .help(format!("delete it, or keep pwc's value by writing `$({name})` within yours"));
}

fn sort(env: &mut Env, cx: &mut SpecContext<'_>) {
    // A variable that names itself means a controller's value, or nothing: `verify` judges that.
    let needs = |index: usize| {
        let names = env.get_index(index).into_iter().flat_map(|(_, variable)| references(variable));
        names.filter_map(|name| env.get_index_of(name)).filter(|&other| other != index).collect()
    };
    match order::sort(env.len(), needs) {
        Ok(order) if order.is_sorted() => {}
        Ok(order) => *env = order::arrange(std::mem::take(env), &order).collect(),
        Err(circle) => {
            let members = circle.iter().filter_map(|&index| env.get_index(index));
            let members: Vec<_> = members.map(|(name, variable)| variable.value.with(name.as_str())).collect();
            order::report(&members, "variables refer to each other", cx.sink)
                .help("give one of them a value of its own, or write `$$(NAME)` for the text `$(NAME)`");
        }
    }
}
