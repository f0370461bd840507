//! Mistakes in reading, layering and typing the sources.

errors! {
    /// A file cannot be read.
    ///
    /// Paths in `extends` and `files` are relative to the file that holds them, not to the working directory. They must
    /// lead to regular files or, in `files`, to folders, and may not leave the root.
    ///
    /// ```diff
    ///  # base.pwc.toml
    ///  partial = true
    ///  image = "app:1"
    ///
    ///  # specs/job.pwc.toml
    /// -extends = "base.pwc.toml"
    /// +extends = "../base.pwc.toml"
    ///  name = "job"
    ///
    ///  $ pwc check specs/job.pwc.toml
    /// ```
    UNREADABLE_FILE = "unreadable-file";

    /// A file is not UTF-8 or UTF-16 text.
    ///
    /// pwc does not guess an encoding, because a wrong guess would change commands and values in silence.
    /// Save the file as UTF-8.
    ///
    /// ```diff
    ///  # job.pwc.toml
    ///  name = "job"
    ///  image = "app:1"
    ///  command = "echo café"
    ///
    /// -$ iconv -f UTF-8 -t ISO-8859-1 job.pwc.toml | pwc check -
    /// +$ pwc check job.pwc.toml
    /// ```
    BAD_ENCODING = "bad-encoding";

    /// The text is not valid TOML.
    ///
    /// Text needs straight quotes (`image = "python:3.12"`), and a key may be set once in each file.
    /// A Kubernetes manifest is not a spec: `pwc import` turns one into a spec.
    ///
    /// ```diff
    ///  name = "job"
    /// -image = app:1
    /// +image = "app:1"
    /// ```
    SYNTAX = "syntax";

    /// The input is past one of pwc's limits.
    ///
    /// The limits on size, nesting and work lie far above real use, and keep a runaway file from exhausting the
    /// machine. Move large data out of the spec, into the image or a ConfigMap.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -vars.sizes = [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
    /// +vars.sizes = [1]
    /// ```
    LIMIT_EXCEEDED = "limit-exceeded";

    /// Files, groups or variables depend on each other in a circle.
    ///
    /// When files extend each other, groups wait for each other or variables refer to each other, none of them can come
    /// first. Remove one link.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -groups.prepare.depends_on = { train = "complete" }
    /// +groups.prepare = {}
    ///  groups.train.depends_on = { prepare = "complete" }
    /// ```
    CYCLE = "cycle";

    /// One table holds both spellings of a key.
    ///
    /// `max-restarts` and `max_restarts` are the same key. Keep one.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -max-restarts = 1
    ///  max_restarts = 2
    /// ```
    DUPLICATE_KEY = "duplicate-key";

    /// A `${{ }}` expression cannot be evaluated.
    ///
    /// An expression sees `name` and `vars.*`. Write `${{ '${{' }}` for the characters themselves, and
    /// `vars['max-len']` for a variable with a hyphen in its name.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  vars.max-len = 8
    /// -command = "train --length=${{ vars.max-len }}"
    /// +command = "train --length=${{ vars['max-len'] }}"
    /// ```
    BAD_EXPRESSION = "bad-expression";

    /// A table holds a key that pwc does not know there.
    ///
    /// pwc ignores nothing, so a misspelt key cannot pass for a setting. In TOML, every key below a `[table]`
    /// header belongs to that table: top-level keys go above the first header. Kubernetes fields that have no
    /// pwc key go under `patch`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -max_restart = 3
    /// +max_restarts = 3
    /// ```
    UNKNOWN_KEY = "unknown-key";

    /// A value has the wrong type.
    ///
    /// Numbers and booleans go without quotes, text goes within them, and lists go in square brackets.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -nodes = "4"
    /// +nodes = 4
    /// ```
    WRONG_TYPE = "wrong-type";

    /// A value has the right type, but is not one that the key takes.
    ///
    /// `pwc explain KEY` says what a key takes.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -resources.memory = "16GB"
    /// +resources.memory = "16Gi"
    /// ```
    INVALID_VALUE = "invalid-value";

    /// `unset` or `patch.remove` names something that is not there.
    ///
    /// A removal that matches nothing is usually a typo, and would leave in place what it was meant to drop.
    /// Correct the path, or delete the entry.
    ///
    /// ```diff
    ///  # base.pwc.toml
    ///  partial = true
    ///  image = "app:1"
    ///  timeout = "1h"
    ///
    ///  # job.pwc.toml
    ///  extends = "base.pwc.toml"
    ///  name = "job"
    /// -unset = ["timout"]
    /// +unset = ["timeout"]
    ///
    ///  $ pwc check job.pwc.toml
    /// ```
    NOTHING_TO_REMOVE = "nothing-to-remove";

    /// A file marked `partial = true` was given to a command that needs a whole spec.
    ///
    /// Such a file is a base for others to extend. Build one of those, or the folder, which skips bases.
    ///
    /// ```diff
    ///  # base.pwc.toml
    ///  partial = true
    ///  image = "app:1"
    ///
    /// +# job.pwc.toml
    /// +extends = "base.pwc.toml"
    /// +name = "job"
    /// +
    /// -$ pwc build base.pwc.toml
    /// +$ pwc build job.pwc.toml
    /// ```
    PARTIAL_SPEC = "partial-spec";

    /// The `requires_pwc` of a spec, or of one of its bases, names a release that is newer than this one.
    ///
    /// The spec may use keys that this release lacks, so pwc reads no further. Install a newer pwc.
    ///
    /// ```diff
    /// -requires_pwc = "99.0"
    /// +requires_pwc = "0.2"
    ///  name = "job"
    ///  image = "app:1"
    /// ```
    PWC_TOO_OLD = "pwc-too-old";
}
