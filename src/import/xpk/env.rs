//! `--env` and `--env-file`.

use crate::base::json::Value;
use crate::base::wording::{Invalid, quoted};
use crate::import::Surroundings;
use crate::import::command_line::Flags;
use crate::import::json::put;
use crate::import::template::is_variable_name;

pub fn read(
    flags: &mut Flags,
    outside: &dyn Surroundings,
    spec: &mut Value,
    notes: &mut Vec<String>,
) -> Result<(), Invalid> {
    if let Some(path) = flags.text("--env-file") {
        for (index, line) in outside.file(&path)?.lines().enumerate() {
            let line = line.trim_start();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let line = line.strip_prefix("export ").unwrap_or(line);
            let (name, value) = line.split_once('=').map_or((line, None), |(name, value)| (name, Some(value)));
            let name = name.trim();
            let place = format!("line {} of {}", index + 1, quoted(&path));
            check_name(name, &place)?;
            let value = match value {
                Some(value) => value.to_owned(),
                None => {
                    notes.push(format!(
                        "`{name}` has the value that it has in this shell; if that is a secret, \
                         write `{name} = {{ secret = \"NAME\", key = \"KEY\" }}` instead"
                    ));
                    outside.variable(name).ok_or_else(|| {
                        let message = format!("{place} copies `{name}` from the environment, where it is not set");
                        Invalid::new(message, format!("export it, or write `{name}=VALUE`"))
                    })?
                }
            };
            put(spec, &["env", name], value);
        }
    }
    for pair in flags.all("--env") {
        let (name, value) = (pair.split_once('=')).ok_or_else(|| {
            Invalid::new(format!("`--env` {} has no value", quoted(&pair)), "write `--env NAME=VALUE`")
        })?;
        check_name(name, "`--env`")?;
        put(spec, &["env", name], value);
    }
    Ok(())
}

fn check_name(name: &str, place: &str) -> Result<(), Invalid> {
    if is_variable_name(name) {
        return Ok(());
    }
    Err(Invalid::new(
        format!("{} in {place} is not a variable's name", quoted(name)),
        "write `NAME=VALUE`, with only letters, digits and `_` in the name",
    ))
}
