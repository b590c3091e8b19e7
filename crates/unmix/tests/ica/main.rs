//! Linear separation through the public interface, on mixtures whose truth is known.

mod accuracy;
mod awkward;
mod interface;
mod mixtures;
mod traps;
