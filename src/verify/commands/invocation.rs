//! Finds the script, if there is one, among the words that start a process.

use crate::k8s::view::{Cursor, Token, tokens};
use crate::lower::launcher;
use crate::shell;

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "ash", "zsh", "ksh", "fish"];
/// Those whose syntax pwc can read.
const KNOWN_SHELLS: [&str; 4] = ["sh", "bash", "dash", "ash"];
/// Programs that hand their arguments to a shell, or have operators and variables of their own.
const INTERPRETERS: [&str; 12] =
    ["ssh", "su", "watch", "parallel", "pdsh", "tmux", "find", "expr", "test", "[", "awk", "jq"];

pub struct Invocation<'a> {
    /// `command`, and then `args`.
    pub words: Vec<Cursor<'a>>,
    /// Without one, the image's entry point comes first, and may be a shell.
    pub has_command: bool,
    pub script: Option<ScriptCall<'a>>,
}

pub struct ScriptCall<'a> {
    pub field: Cursor<'a>,
    /// Its place among the words.
    pub position: usize,
    /// Whether the words before it are pwc's launcher.
    pub is_launched: bool,
    /// As the shell gets it, but for references. `None` if the shell is not known to be like Bash.
    pub text: Option<String>,
    /// The word after the script, which becomes `$0`. The launcher supplies its own.
    pub name: Option<Cursor<'a>>,
    pub arguments: Vec<Cursor<'a>>,
}

impl<'a> Invocation<'a> {
    pub fn of_container(container: Cursor<'a>) -> Self {
        Self::new(container.get("command"), container.get("args"))
    }

    /// Of a probe or a lifecycle hook.
    pub fn of_handler(handler: Cursor<'a>) -> Self {
        Self::new(handler.at(&["exec", "command"]), handler.at(&["exec", "args"]))
    }

    fn new(command: Cursor<'a>, args: Cursor<'a>) -> Self {
        let (words, has_command) = (Vec::from_iter(command.items().chain(args.items())), command.is_set());
        Self { script: find_script(&words, has_command), words, has_command }
    }

    /// The words of each command that it runs, from the program on. Empty if that cannot be told.
    pub fn calls(&self) -> Vec<Vec<&str>> {
        match &self.script {
            None if self.has_command => vec![self.words.iter().map(|word| word.text()).collect()],
            Some(ScriptCall { text: Some(text), .. }) => {
                let commands = shell::parse(text).map(|script| script.commands).unwrap_or_default();
                commands.iter().map(|command| command.call().to_vec()).filter(|call| !call.is_empty()).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.words.iter().any(|word| word.text().contains(text))
    }

    /// Whether this word is a program that may read the words after it as a shell would.
    pub fn may_interpret(word: &str) -> bool {
        INTERPRETERS.contains(&file_name(word)) || word.ends_with(".sh") && !word.contains(' ')
    }

    pub fn is_shell(word: &str) -> bool {
        SHELLS.contains(&file_name(word))
    }
}

fn find_script<'a>(words: &[Cursor<'a>], has_command: bool) -> Option<ScriptCall<'a>> {
    let texts = Vec::from_iter(words.iter().map(|word| word.text()));
    let after = |position: usize| words.get(position + 1..).unwrap_or_default().to_vec();
    if let Some((script, arguments)) = launcher::parse(&texts) {
        let position = words.len() - arguments.len() - 2;
        let text = Some(unescape(script));
        let (field, arguments) = (words[position], after(position + 1));
        return Some(ScriptCall { field, position, is_launched: true, text, name: None, arguments });
    }

    let shell = texts.iter().position(|word| Invocation::is_shell(word));
    if shell.is_none() && has_command {
        return None;
    }
    let (mut position, mut has_flag) = (shell.map_or(0, |shell| shell + 1), false);
    while let Some(option) = texts.get(position)?.strip_prefix(['-', '+']).filter(|it| !it.contains([' ', '\n'])) {
        let is_short = !option.starts_with('-');
        has_flag |= is_short && option.contains('c');
        let has_value = is_short && option.contains(['o', 'O']) || matches!(option, "-rcfile" | "-init-file");
        position += if has_value { 2 } else { 1 };
    }
    if !has_flag {
        return None;
    }
    let is_known = shell.is_some_and(|shell| KNOWN_SHELLS.contains(&file_name(texts[shell])));
    Some(ScriptCall {
        field: words[position],
        position,
        is_launched: false,
        text: is_known.then(|| unescape(texts[position])),
        name: words.get(position + 1).copied(),
        arguments: after(position + 1),
    })
}

fn unescape(text: &str) -> String {
    let mut arrived = String::with_capacity(text.len());
    for token in tokens(text) {
        match token {
            Token::Text(text) => arrived += text,
            Token::EscapedDollar => arrived += "$",
            Token::Reference(name) => arrived.extend(["$(", name, ")"]),
        }
    }
    arrived
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
