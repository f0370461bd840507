//! `pwc explain`: the manual's page for a diagnostic code, a rule or a key.

use super::{Failure, Result, streams};
use crate::base::diagnostic::codes::{self, Page};
use crate::base::wording::{columns, quoted, suggest};
use crate::render::diagnostics;
use crate::spec::schema::{Key, Reference};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
#[command(after_help = "\
Examples:
  pwc explain unknown-key
  pwc explain suspicious-value/tiny-memory
  pwc explain max_restarts
  pwc explain pathways       a table, with its keys
  pwc explain --list")]
pub struct Explain {
    /// A code or a rule as a diagnostic prints it, or a dotted key
    #[arg(value_name = "CODE|RULE|KEY")]
    name: Option<String>,
    /// List every diagnostic code
    #[arg(long)]
    list: bool,
    /// List every rule of a warning
    #[arg(long)]
    rules: bool,
    /// List every key
    #[arg(long)]
    keys: bool,
}

impl Explain {
    pub fn run(self) -> Result {
        let text = match self.name {
            Some(name) => pages(&name)?,
            None if self.list => code_table(),
            None if self.rules => rule_table(codes::all().flat_map(|code| code.rules)),
            None => key_table(Reference::new().listed()),
        };
        streams::print(&text)
    }
}

fn pages(typed: &str) -> Result<String> {
    // As pasted from a diagnostic or a spec: `error[syntax]`, `["no-rank"]`, `[pathways]`.
    let name = typed.rsplit('[').next().unwrap_or(typed).trim_matches([']', ':', '"', ' ']).to_lowercase();
    let code = name.replace('_', "-");
    if let Some(page) = codes::find(&code) {
        return Ok(code_page(page));
    }
    let reference = Reference::new();
    let pages: Vec<_> = reference.search(&name).into_iter().map(key_page).collect();
    if !pages.is_empty() {
        return Ok(pages.join("\n"));
    }
    let keys = reference.listed().into_iter().flat_map(|key| [key.path.as_str(), key.name()]);
    let mut names: Vec<_> = keys.collect();
    names.extend(codes::with_rules().map(|page| page.name));
    let full_name = codes::complete(&code).unwrap_or(&name);
    let last_part = name.rsplit('.').next().unwrap_or(&name);
    let similar = [full_name, last_part].into_iter().find_map(|word| suggest(word, names.iter().copied()));
    let help = similar.unwrap_or_else(|| {
        "`pwc explain` lists codes with `--list`, rules with `--rules` and keys with `--keys`".into()
    });
    Err(Failure::input(format!("{} is not a code, a rule or a key", quoted(typed))).help(help))
}

fn code_page(page: &Page) -> String {
    let mut text = format!("{}[{}]\n\n{}\n", diagnostics::word(page.severity), page.name, page.explanation());
    if !page.rules.is_empty() {
        text += &format!(
            "\nRules, which `allow` and `pwc explain` take too:\n\n{}",
            indented(rule_table(page.rules).lines())
        );
    }
    let shown = std::iter::once(page).chain(page.rules).find_map(|shown| Some((shown.name, shown.example()?)));
    if let Some((name, example)) = shown {
        text += &format!("\nThis draws `{name}`:\n\n{}", indented(example.failing()));
        text += &format!("\nThis does not:\n\n{}", indented(example.cured()));
    }
    text
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") }).collect()
}

fn key_page(key: &Key) -> String {
    let page = format!("{}: {}\n\n{}\n", key.path, key.takes(), key.description);
    if key.children.is_empty() { page } else { format!("{page}\n{}", key_table(&key.children)) }
}

fn code_table() -> String {
    let row = |code: &Page| [code.name, diagnostics::word(code.severity), code.summary()].map(String::from);
    let mut rows: Vec<_> = codes::all().map(row).collect();
    rows.sort();
    columns(&rows)
}

fn rule_table<'a>(rules: impl IntoIterator<Item = &'a Page>) -> String {
    let mut rows: Vec<_> = rules.into_iter().map(|rule| [rule.name, rule.summary()].map(String::from)).collect();
    rows.sort();
    columns(&rows)
}

fn key_table<'a>(keys: impl IntoIterator<Item = &'a Key>) -> String {
    let row = |key: &Key| {
        let first_sentence = key.description.split_inclusive(". ").next();
        [key.path.clone(), first_sentence.unwrap_or_default().to_owned()]
    };
    columns(&keys.into_iter().map(row).collect::<Vec<_>>())
}
