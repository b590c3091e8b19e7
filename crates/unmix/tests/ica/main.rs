//! Linear separation through the public interface, on mixtures whose truth is known.

mod accuracy;
mod awkward;
mod extraction;
mod interface;
mod mixtures;
mod temporal;
mod traps;
mod trust;
