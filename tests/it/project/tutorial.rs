//! `docs/tutorial.md` works as written, and shows what its commands print.

use std::process::Command;

use crate::support::*;

/// Follows the page from top to bottom in one folder, and writes it out again with the real output.
#[test]
fn the_tutorial_shows_what_its_commands_print() {
    let (path, folder) = (repo("docs/tutorial.md"), Scratch::new());
    let page = read(&path);
    let mut parts: Vec<String> = page.split("```").map(String::from).collect();
    for block in parts.iter_mut().skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", file) => save(&folder, file),
            ("console", session) => *block = format!("console\n{}", replay(&folder, session)),
            (language, _) => panic!("a `{language}` block would go untested"),
        }
    }
    assert_none(&Vec::from_iter(snapshot(&path, &parts.join("```")).err()));

    // Blessing accepts any output, so this makes sure that the reader still ends with specs that work.
    folder.pwc(&["build", ".", "-o", "rendered/", "--check", "--deny-warnings"]).ok();
}

/// A file's first line is a comment that holds its name.
fn save(folder: &Scratch, file: &str) {
    let name = file.lines().next().and_then(|line| line.strip_prefix("# "));
    folder.write(name.unwrap_or_else(|| panic!("this file has no name:\n{file}")), file);
}

/// Runs each `$ COMMAND` of a session, and returns the session as a terminal would show it.
fn replay(folder: &Scratch, session: &str) -> String {
    let mut shown = String::new();
    for command in session.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(folder.path());
        shell.env("PATH", path_with_pwc()).env("LC_ALL", "C").env_remove("PWC_ROOT");
        shown += &format!("$ {command}\n{}", run(&mut shell, b"").stdout);
    }
    shown
}
