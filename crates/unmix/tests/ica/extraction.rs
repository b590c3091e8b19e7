//! One source at a time, by minimum entropy.

use unmix::{Error, Ica};

use crate::mixtures::{Draw, Law, largest};

#[test]
fn sources_come_in_order_of_entropy() {
    // At unit variance their entropies are about 1.35, −0.19, 1.24 and 1.00 nats.
    let laws = [
        &[Law::Laplace, Law::Binary(0.1), Law::Uniform, Law::Exponential][..],
        &[Law::Laplace; 12],
    ]
    .concat();
    for seed in 0..10 {
        let mixture = Draw::new(seed).mixture(&laws, 20_000);
        let rows = Ica::new().extract(&mixture.recording, 3).unwrap();
        let transfer = rows.dot(&mixture.mixing).abs();
        assert!(
            [(0, 1), (1, 3), (2, 2)].iter().all(|&at| (transfer[at] - 1.0).abs() < 0.01),
            "seed {seed}: {transfer:.2}"
        );
    }
}

#[test]
fn no_mixing_minimum_is_returned() {
    for seed in 0..20 {
        let mixture = Draw::new(seed).mixture(&[Law::Binary(0.1); 6], 3000);
        assert!(
            largest(mixture.leaks(&Ica::new().extract(&mixture.recording, 6).unwrap())) < 0.01,
            "seed {seed}"
        );
    }
}

#[test]
fn more_sources_than_the_rank_is_an_error() {
    let recording = Draw::new(1).mixture(&[Law::Uniform; 2], 500).recording;
    assert!(matches!(
        Ica::new().extract(&recording, 3),
        Err(Error::Components { asked: 3, possible: 2 })
    ));
}
