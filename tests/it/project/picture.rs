//! The README's picture is drawn from what pwc prints on a terminal.

use std::process::Command;

use crate::support::*;

const COMMAND: &str = "pwc check train.pwc.toml";
const SPEC: &str = r#"name = "train"
accelerator = "v6e-12"
image = "python:3.12"
command = "python3 train.py"
maxRestarts = 3
mounts.data = { path = "/data", bucket = "s3://acme-data" }
"#;

/// In pixels. The width of a character is that of the usual monospaced fonts at this size, rounded up.
const FONT_SIZE: usize = 14;
const CHARACTER_WIDTH: f64 = 8.5;
const LINE_HEIGHT: usize = 16;
const MARGIN: usize = 16;

#[test]
#[ignore = "needs script, from util-linux"]
fn the_readme_pictures_a_real_terminal() {
    let folder = Scratch::with(&[("train.pwc.toml", SPEC)]);
    let mut terminal = Command::new("script");
    terminal.args(["-qec", COMMAND, "/dev/null"]).current_dir(folder.path());
    terminal.env("PATH", path_with_pwc()).env("TERM", "xterm").env_remove("NO_COLOR").env_remove("PWC_ROOT");
    let printed = run(&mut terminal, b"").stdout;
    assert!(printed.contains('\x1b'), "no colour in:\n{printed}");
    let picture = svg(&format!("$ {COMMAND}\n{printed}"));
    assert_none(&Vec::from_iter(snapshot(&repo("docs/terminal.svg"), &picture).err()));
}

fn svg(screen: &str) -> String {
    let (mut texts, mut columns) = (String::new(), 0);
    for (row, line) in screen.lines().enumerate() {
        let runs = styled_runs(line);
        columns = columns.max(runs.iter().map(|(_, text)| text.chars().count()).sum());
        let spans: String = runs.iter().map(|(style, text)| span(style, text)).collect();
        texts += &format!("<text x=\"{MARGIN}\" y=\"{}\">{spans}</text>\n", MARGIN + FONT_SIZE + row * LINE_HEIGHT);
    }
    let width = (columns as f64 * CHARACTER_WIDTH).ceil() as usize + 2 * MARGIN;
    let height = screen.lines().count() * LINE_HEIGHT + 2 * MARGIN;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" xml:space="preserve">
<style>text {{ font-family: Menlo, "DejaVu Sans Mono", Consolas, monospace; font-size: {FONT_SIZE}px; fill: #e6edf3; white-space: pre }}</style>
<rect width="100%" height="100%" rx="8" fill="#161b22"/>
{texts}</svg>
"##
    )
}

/// Splits a line at its escape sequences, and gives each run of text the parameters of the sequence before it.
fn styled_runs(line: &str) -> Vec<(&str, &str)> {
    let mut pieces = line.split("\x1b[");
    let mut runs = vec![("0", pieces.next().unwrap())];
    runs.extend(pieces.map(|piece| piece.split_once('m').unwrap()));
    runs.retain(|(_, text)| !text.is_empty());
    runs
}

fn span(style: &str, text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    let attributes = match style {
        "0" => return text,
        "2" => r##"fill="#8b949e""##,
        "31;1" => r##"fill="#ff7b72" font-weight="bold""##,
        "36" => r##"fill="#56d4dd""##,
        "36;1;4" => r##"fill="#56d4dd" font-weight="bold" text-decoration="underline""##,
        _ => panic!("the picture has no colour for `ESC[{style}m`"),
    };
    format!("<tspan {attributes}>{text}</tspan>")
}
