//! `pwc lsp`, driven through its standard streams.

mod completion;
mod diagnostics;
mod navigation;
mod neovim;
mod prefixes;
mod protocol;
mod session;
mod sweeps;
