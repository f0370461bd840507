//! What an editor asks of the compiler: problems, completions, hovers, definitions, hints and fixes.
//!
//! Nothing here knows a protocol. A [`Workspace`] holds the open buffers, and checks each as `pwc check FILE` would if
//! all of them were saved. Every question is asked of a [`View`] of one buffer.

mod actions;
mod completion;
mod definition;
mod hover;
mod markdown;
mod position;
mod problems;
mod runs;
mod size;
mod workspace;

pub use actions::{Action, Replacement, fix_everything, quick_fixes};
pub use completion::{Completion, CompletionKind, complete};
pub use definition::definitions;
pub use hover::hover;
pub use position::{Columns, Lines, Point};
pub use problems::{Problem, problems};
pub use size::hints;
pub use workspace::{File, Place, View, Workspace};
