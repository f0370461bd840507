//! Mistakes in what a container runs, and in how it is reached.

warnings! {
    /// A script does not do what it seems to.
    ///
    /// pwc reads each `command` that is text, and each script that a list gives to `sh -c` or `bash -c`.
    "broken-script" {
        /// The shell cannot parse a script.
        ///
        /// It stops with an error when it reaches that line, which may be after the job has waited for its nodes.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -command = "train --mesh=(2,4)"
        /// +command = "train --mesh='(2,4)'"
        /// ```
        SCRIPT_SYNTAX = "syntax";

        /// A comment cuts a command short.
        ///
        /// A comment runs to the end of its line, and a backslash does not continue it. The program starts without
        /// the arguments that follow. Put the comment above the command.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  command = '''
        ///  train --batch=8 \
        /// -  # Small batches need a low rate. \
        ///    --rate=1e-5
        ///  '''
        /// ```
        SCRIPT_COMMENT = "comment";

        /// A line of a script starts with an argument, where a command should be.
        ///
        /// The line before it lacks its backslash, or has a space after it. The program starts without the argument.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  command = '''
        /// -train --batch=8
        /// +train --batch=8 \
        ///    --rate=1e-5
        ///  '''
        /// ```
        DETACHED_ARGUMENT = "detached-argument";

        /// A script is given arguments that it never reads.
        ///
        /// A script gets `args` and `[flags]` as `"$@"`, and nothing adds them to its last command. After `sh -c` in a
        /// list, the first word that follows the script becomes `$0`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -command = 'python3 train.py'
        /// +command = 'python3 train.py "$@"'
        ///  args = ["steps=30"]
        /// ```
        UNREAD_ARGUMENTS = "unread-arguments";

        /// A command starts with a word that cannot be the name of a program.
        ///
        /// The usual causes are a list inside quotes, a whole command line inside quotes, spaces around the `=` of an
        /// assignment, and no space after `[`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -command = "STEPS = 30; train --steps=$STEPS"
        /// +command = "STEPS=30; train --steps=$STEPS"
        /// ```
        NOT_A_COMMAND = "not-a-command";

        /// A name in `${ }` has a dot.
        ///
        /// Hydra and OmegaConf use such names. The shell sees them first, and stops with "bad substitution".
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -command = "train out=/ckpt/${model.name}"
        /// +command = "train 'out=/ckpt/${model.name}'"
        /// ```
        BAD_SUBSTITUTION = "bad-substitution";

        /// A command has a typographic dash, a curly quote or a non-breaking space.
        ///
        /// Web pages and word processors put these in place of `--`, `"` and a space. Shells and programs take them for
        /// letters.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -command = "train —steps=30"
        /// +command = "train --steps=30"
        /// ```
        TYPOGRAPHY = "typography";

        /// A script ends by starting a program in the background.
        ///
        /// The container ends with its script, which kills the program. The job then counts as finished.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -command = "train > train.log &"
        /// +command = "train > train.log"
        /// ```
        SCRIPT_IN_BACKGROUND = "background";

        /// TOML joins two lines of a script with no space between them.
        ///
        /// In `"""` text, a backslash at the end of a line removes the line break and also the next line's indentation.
        /// Put a space before the backslash.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  command = """
        /// -train --batch=8\
        /// +train --batch=8 \
        ///    --rate=1e-5
        ///  """
        /// ```
        JOINED_LINES = "joined-lines";
    }

    /// A list is written as if a shell would read it.
    ///
    /// No shell reads a list, so each item reaches the program as it is. To use a shell, write `command` as text.
    "no-shell" {
        /// One item holds several words.
        ///
        /// Nothing splits it, so it names no program or flag.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -command = ["python3 -m http.server"]
        /// +command = ["python3", "-m", "http.server"]
        /// ```
        JOINED_WORDS = "joined-words";

        /// An item is a shell's operator, assignment or built-in command.
        ///
        /// Only a shell understands these. Write `command` as text, which runs as a script.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -command = ["prepare", "&&", "train"]
        /// +command = "prepare && train"
        /// ```
        SHELL_OPERATOR = "operator";
    }

    /// A probe, a port or a Service would keep a server from starting, or from being reached.
    "unreachable-server" {
        /// A liveness probe starts before a model can have loaded.
        ///
        /// A container with accelerators has no startup probe, and its liveness probe allows under ten minutes. A
        /// server that takes longer is killed, and starts over without end. Add a startup probe, as `serve.health`
        /// does.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  accelerator = "l4-1"
        ///  serve.port = 8000
        /// +serve.health = "/health"
        ///  probes.liveness = { http = "/health", port = 8000 }
        /// ```
        EARLY_LIVENESS = "early-liveness";

        /// The Service, the probes and `ports` disagree about the server's port.
        ///
        /// A port counts as intended if `ports` names it, or if its number is in the command or in `env`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  ports.http = 9000
        /// -serve.port = 8000
        /// +serve.port = 9000
        /// ```
        UNDECLARED_PORT = "undeclared-port";

        /// A Service has the name of the program behind it.
        ///
        /// For a Service called `vllm`, Kubernetes gives pods `VLLM_PORT=tcp://...`. A program that reads that variable
        /// expects a number, and stops. Give the Service another name.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  command = ["vllm", "serve"]
        /// -serve = { name = "vllm", port = 8000 }
        /// +serve = { name = "chat", port = 8000 }
        /// ```
        SERVICE_VARIABLE = "service-variable";
    }

    /// Settings for the accelerators do not reach the process that holds them.
    "lost-setting" {
        /// `LIBTPU_INIT_ARGS` is set for the program of a Pathways workload.
        ///
        /// That program runs on a CPU node, and never loads libtpu. Put the flags in `pathways.xla_flags`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///  command = "train"
        ///  pathways.scratch = "gs://acme/scratch"
        ///  pathways.version = "jax-0.12.0"
        /// -env.LIBTPU_INIT_ARGS = "--xla_tpu_scoped_vmem_limit_kib=98304"
        /// +pathways.xla_flags.xla_tpu_scoped_vmem_limit_kib = 98304
        /// ```
        LIBTPU_FLAGS_ON_HEAD = "libtpu-flags";

        /// A command starts its program without the NCCL settings of the GPU network.
        ///
        /// The settings are in a file on the node, which the script has to `source`. pwc does not check a command that
        /// runs another script, or that has `NCCL_*` variables of its own. Allow this rule if the image sets them.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "a4-highgpu-8g"
        ///  nodes = 2
        ///  networks = ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7"]
        /// -command = "torchrun train.py"
        /// +command = "source /usr/local/gib/scripts/set_nccl_env.sh; torchrun train.py"
        /// ```
        UNSOURCED_NCCL_SETTINGS = "nccl";
    }
}
