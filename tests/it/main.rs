//! Tests of the real binary. Those marked `ignore` need what `scripts/test` provides.

mod cluster;
mod corpus;
mod docs;
mod fidelity;
mod filter;
mod gitops;
mod guards;
mod hosts;
mod layers;
mod long;
mod support;
mod unknowns;
mod views;
