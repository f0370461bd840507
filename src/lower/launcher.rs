//! The launcher, which runs a script as a container's first process. `docs/containers.md` has its limits.

use crate::ir::choices::Shell;

/// The script runs in a child shell, because PID 1 has to stay free to take the signal. On SIGTERM the launcher
/// signals each of its children once; a shell that dies hands its own children up, and they are signalled in
/// turn. Filters are spared, so that a pipe stays open while the program checkpoints. The status is then 143
/// whatever the program's, so that an interrupted job never looks finished.
const SUPERVISOR: &str = r#"stop() {
  trap : TERM; kill $!; sent=$!
  while read -r kids </proc/thread-self/children; [ "$kids" ]; do
    for p in $kids; do
      read -r name </proc/$p/comm
      case $name in cat|tee|grep|sed|*awk) continue; esac
      case " $sent " in *" $p "*) ;; *) kill $p; sent="$sent $p"; esac
    done
    sleep 0.1
  done 2>/dev/null
  wait $!; exit 143
}
trap stop TERM
wait $!
"#;

/// The supervisor of every release. Their manifests are still imported, so a changed supervisor joins this list.
const RELEASED: &[&str] = &[SUPERVISOR];

/// The place of the script in [`command`].
pub const SCRIPT_INDEX: &str = "4";

/// The last word is the script's `$0`, so that the container's `args` become `$1`, `$2`, ...
pub fn command(shell: Shell, script: &str, setup: Option<&str>) -> [String; 6] {
    let program = match shell {
        Shell::Bash => "bash",
        Shell::Sh => "sh",
    };
    let [setup, newline] = setup.map_or(["", ""], |line| [line, "\n"]);
    let launcher = [setup, newline, start_line(shell), SUPERVISOR].concat();
    // The shell would take a script that starts with a sign for one of its own options.
    let script = if script.starts_with(['-', '+']) { format!(" {script}") } else { script.to_owned() };
    [program.into(), "-c".into(), launcher, program.into(), script, program.into()]
}

/// The reverse of [`command`]: the script and its arguments, if a container's `command` and `args` run the launcher.
/// A launcher that someone has edited is theirs, and is not recognised.
pub fn parse<'a>(words: &'a [&'a str]) -> Option<(&'a str, &'a [&'a str])> {
    match words {
        [_, "-c", launcher, _, script, _, arguments @ ..] if is_launcher(launcher) => Some((script, arguments)),
        _ => None,
    }
}

fn is_launcher(text: &str) -> bool {
    let mut heads = RELEASED.iter().filter_map(|supervisor| text.trim_end().strip_suffix(supervisor.trim_end()));
    heads.any(|head| [Shell::Bash, Shell::Sh].into_iter().any(|shell| head.ends_with(start_line(shell))))
}

/// Starts the script in the background. There it would read /dev/null, so standard input is passed through descriptor 3.
fn start_line(shell: Shell) -> &'static str {
    match shell {
        Shell::Bash => "{ \"$0\" -e -o pipefail -c \"$@\" <&3 3<&- & } 3<&0\n",
        Shell::Sh => "{ \"$0\" -e -c \"$@\" <&3 3<&- & } 3<&0\n",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::SIGTERM_CODE;

    #[test]
    fn a_launched_script_is_found_again() {
        for (shell, setup) in [(Shell::Bash, None), (Shell::Sh, Some("export RANK=0"))] {
            let command = command(shell, "train", setup);
            let words = Vec::from_iter(command.iter().map(String::as_str).chain(["--fast"]));
            assert_eq!(parse(&words), Some(("train", &["--fast"][..])));
        }
    }

    #[test]
    fn an_edited_launcher_is_not_taken_for_ours() {
        let command = command(Shell::Bash, "train", None).map(|word| word.replace("sleep 0.1", "sleep 5"));
        assert_eq!(parse(&command.each_ref().map(String::as_str)), None);
    }

    #[test]
    fn a_stopped_script_exits_with_the_code_that_restarts_the_job() {
        assert!(SUPERVISOR.contains(&format!("exit {SIGTERM_CODE}\n")));
    }
}
