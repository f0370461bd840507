//! The repository itself: its examples, its manual and the order of its modules.

mod docs;
mod examples;
mod layering;
mod limits;
mod picture;
mod tutorial;
