//! Bounds on input, far above real use, so that no file can exhaust time, memory or the stack.

pub const FILE_BYTES: usize = 1 << 20;
pub const LINE_BYTES: usize = 64 << 10;
/// Tables and lists inside one another.
pub const NESTING: usize = 32;
/// Commands and words inside one another, past which a script is not judged.
pub const SCRIPT_NESTING: usize = 100;
pub const EXTENDS_DEPTH: usize = 32;
/// Files that make up one spec.
pub const LAYERS: usize = 128;
/// Keys and list items in one file, besides those of `[cluster]`.
pub const VALUES: usize = 20_000;
/// Keys and list items in a file's `[cluster]`, which pods get no copies of.
pub const CLUSTER_VALUES: usize = 100_000;
/// The weight of all the layers of a spec's `[cluster]`.
pub const CLUSTER_BYTES: usize = 32 << 20;
pub const EXPRESSION_BYTES: usize = 1_000;
/// Steps that one operation of an expression may take.
pub const EXPRESSION_FUEL: u64 = 2_000;
/// Each expression counts as this much towards [`EXPANDED_BYTES`], which limits how many a spec can have.
pub const EXPRESSION_WEIGHT: usize = 4 << 10;
/// A value that an expression only reads counts as its weight divided by this, since it is not kept.
pub const OPERAND_DISCOUNT: usize = 16;
/// The weight of a spec once it is layered, its expressions are filled in and each pod template has its copy.
pub const EXPANDED_BYTES: usize = 8 << 20;
/// Wrong values, and unknown keys, that pwc looks for in one spec.
pub const MISTAKES: usize = 100;
/// Statements of one file that are not TOML. A file with more is taken for something else, and read no further.
pub const SYNTAX_ERRORS: usize = 10;
/// Passes over one spec: each wrong value costs one, and so does each number that has to be taken as text.
pub const READINGS: usize = 200;
/// The weight of a value is the length of its text, plus this.
pub const VALUE_WEIGHT: usize = 200;
/// Items in a list of names or paths, such as `on` and `unset`, each of which is looked for.
pub const WORDS: usize = 256;
/// What one mount may ship, which is all that Kubernetes lets a ConfigMap hold.
pub const SHIPPED_BYTES: usize = 1 << 20;
pub const SHIPPED_FILES: usize = 1_000;
/// Names in the folders that one mount ships, those that are left out included.
pub const FOLDER_ENTRIES: usize = 20_000;
/// Different sets of files that one spec ships.
pub const SELECTIONS: usize = 64;
/// Names that are searched for a likely misspelling.
pub const SUGGESTIONS: usize = 200;
/// Entries in the `quota` of all of a cluster's queues and cohorts. A queue without `quota` has one for each pool.
pub const QUOTAS: usize = 10_000;
/// Runs of one sweep.
pub const RUNS: usize = 1_000;
pub const SLICES: u32 = 4_096;
/// Groups, or replicated jobs in one JobSet.
pub const GROUPS: usize = 128;
/// A manifest or CRD file, and again its strings once aliases are expanded.
pub const YAML_BYTES: usize = 32 << 20;
/// Keys and list items in one such file, counted by their punctuation before it is parsed.
pub const YAML_ENTRIES: usize = 500_000;
/// Keys and values in one such file, once aliases are expanded.
pub const YAML_VALUES: usize = 1_000_000;
pub const YAML_NESTING: usize = 100;
/// Values in a workload that is imported.
pub const IMPORTED_VALUES: usize = 100_000;
/// Items in one of its lists or tables.
pub const IMPORTED_ITEMS: usize = 1_000;
/// The objects that `pwc why --from` reads. kubectl prints about 20 KiB for a pod.
pub const SNAPSHOT_BYTES: usize = 512 << 20;
/// A line of a log, beyond which it is broken into several.
pub const LOG_LINE_BYTES: usize = 1 << 20;
/// Times that `--fix` mends the specs and checks them again.
pub const FIX_PASSES: usize = 100;
/// Diagnostics printed for people. The formats for programs hold them all.
pub const DIAGNOSTICS_SHOWN: usize = 50;
/// One message from an editor.
pub const MESSAGE_BYTES: u64 = 32 << 20;
/// Entries of one folder that an editor is offered.
pub const PATHS_OFFERED: usize = 1_000;
