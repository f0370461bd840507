//! `--mount`, and the folder for multi-tier checkpoints.

use crate::base::json::{Value, json};
use crate::base::wording::{Invalid, quoted};
use crate::import::command_line::Translator;
use crate::import::json::put;

pub fn translate(to: &mut Translator) -> Result<(), Invalid> {
    let has_program = !to.spec["command"].is_null();
    let flags = to.flags.all("--mount");
    // Mount options hold commas, so only the older form can list several mounts in one flag.
    let mounts = flags.iter().flat_map(|flag| flag.splitn(if flag.contains(';') { 1 } else { usize::MAX }, ','));
    for (index, written) in mounts.enumerate() {
        let mut keys = mount(written, &mut to.notes)?;
        put(&mut keys, &["on"], (!has_program).then_some("worker"));
        put(&mut to.spec, &["mounts", &format!("vol-{index}")], keys);
    }
    if to.flags.switch("--gke-mtc-enabled") {
        let missing = || {
            Invalid::new(
                "`--gke-mtc-enabled` needs `--gke-mtc-ramdisk-dir` here",
                "add the folder that your program uses",
            )
        };
        let folder = to.flags.text("--gke-mtc-ramdisk-dir").ok_or_else(missing)?;
        to.set("mounts.cache.path", folder);
        to.set("mounts.cache.checkpoint", "multi-tier");
        to.set("mounts.cache.on", to.flags.pathways.then_some("worker"));
    }
    Ok(())
}

/// Reads `SRC:DEST[:MODE]` or `SRC;DEST[;MODE][;options=...]`.
fn mount(written: &str, notes: &mut Vec<String>) -> Result<Value, Invalid> {
    let malformed = || {
        let help = "write `SOURCE;PATH`, then `;rw` to write; the source is `gs://BUCKET`, a claim or a host's folder";
        Invalid::new(format!("{} is not a mount", quoted(written)), help)
    };
    let (scheme, rest) = written.split_once("://").unwrap_or(("", written));
    let mut parts = rest.split(if rest.contains(';') { ';' } else { ':' });
    let (source, path) = parts.next().zip(parts.next()).ok_or_else(malformed)?;
    let (mut is_read_only, mut options) = (true, Vec::new());
    for part in parts {
        match part {
            "ro" | "rw" => is_read_only = part == "ro",
            _ if scheme == "gs" => options.push(part.strip_prefix("options=").ok_or_else(malformed)?.to_owned()),
            _ => return Err(malformed()),
        }
    }

    let mut keys = json!({ "path": path });
    match scheme {
        "gs" => {
            let (bucket, folder) = source.split_once('/').unwrap_or((source, ""));
            if !folder.is_empty() {
                options.push(format!("only-dir={}", folder.trim_end_matches('/')));
            }
            put(&mut keys, &["bucket"], bucket);
            put(&mut keys, &["options"], (!options.is_empty()).then(|| options.join(",")));
        }
        "filestore" => {
            let claim = source.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            put(&mut keys, &["pvc"], format!("filestore-{}", claim.trim_matches('-')));
            notes.push(format!(
                "gcluster creates a PersistentVolume and a claim for {}, and pwc does not; create them once, and put \
                 the claim's name in `pvc`",
                quoted(&format!("filestore://{source}"))
            ));
        }
        "" => put(&mut keys, &[if source.starts_with('/') { "host_path" } else { "pvc" }], source),
        _ => return Err(malformed()),
    }
    put(&mut keys, &["read_only"], is_read_only.then_some(true));
    Ok(keys)
}
