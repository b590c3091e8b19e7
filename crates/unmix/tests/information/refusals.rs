//! Bad input gets an error that names the cause.

use ndarray::{Array2, ArrayView2, array, s};
use unmix::{
    Comparison, EstimateError, HistogramSfd, JointMixture, KernelSfd, Landscape, Mixture, PhamSfd,
    PolynomialSfd, SfdAlgorithm, SfdEstimator, Threads, descend, entropy, mutual_information,
    pairwise_mutual_information, score, total_correlation,
};

use crate::{ESTIMATORS, gaussian};

#[track_caller]
fn assert_refused<T>(result: Result<T, impl std::fmt::Display>, cause: &str) {
    let message = result.err().expect("the input should be refused").to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

fn assert_all_refuse(x: ArrayView2<'_, f64>, cause: &str) {
    assert_refused(entropy(x), cause);
    assert_refused(score(x), cause);
    assert_refused(total_correlation(x), cause);
    assert_refused(pairwise_mutual_information(x, &Threads::default()), cause);
    assert_refused(mutual_information(x.column(0), x.column(1)), cause);
    assert_refused(Landscape::estimated(x.column(0), x.column(1)), cause);
    assert_refused(JointMixture::fit(x, None), cause);
    for estimator in ESTIMATORS {
        assert_refused(estimator.estimate(x), cause);
        assert_refused(descend(x, estimator, SfdAlgorithm::Gradient), cause);
    }
}

#[test]
fn unusable_samples() {
    let mut x = gaussian(2, 0.5).sample(100, 0);
    assert_all_refuse(x.slice(s![..9, ..]), "too few samples");
    assert_all_refuse(x.slice(s![..0, ..]), "too few samples");
    assert_refused(mutual_information(x.column(0), x.slice(s![1.., 1])), "100 and 99");
    assert_refused(Landscape::estimated(x.column(0), x.slice(s![1.., 1])), "100 and 99");
    x.column_mut(1).fill(0.1);
    assert_all_refuse(x.view(), "is constant");
    for value in [f64::NAN, f64::INFINITY] {
        x[[42, 0]] = value;
        assert_all_refuse(x.view(), &format!("row 42, column 0: {value}"));
    }
}

#[test]
fn columns_without_a_joint_density() {
    let x = gaussian(2, 0.5).sample(100, 0).dot(&array![[1.0, 0.0, 2.0], [0.0, 1.0, -1.0]]);
    assert_refused(entropy(x.view()), "column 2 is a linear combination");
    assert_refused(score(x.view()), "column 2 is a linear combination");
    assert_refused(
        PolynomialSfd.estimate(x.slice(s![.., ..2]).signum().view()),
        "too few distinct",
    );
}

#[test]
fn dimensions_that_an_estimator_does_not_take() {
    let x = |count, size| gaussian(size, 0.5).sample(count, 0);
    assert_refused(HistogramSfd.estimate(x(100, 3).view()), "exactly two columns");
    assert_refused(PhamSfd.estimate(x(100, 7).view()), "at most six columns");
    assert_refused(KernelSfd.estimate(x(30_001, 3).view()), "at most 30000 samples");
    assert_refused(KernelSfd.estimate(x(100, 1).view()), "at least two columns");
}

#[test]
fn impossible_mixtures() {
    assert_refused(Mixture::new(&[], &[], &[]), "at least one mode");
    assert_refused(Mixture::new(&[0.5, 0.5], &[0.0], &[1.0, 1.0]), "expected 2 means");
    assert_refused(Mixture::new(&[0.5, 0.6], &[0.0, 1.0], &[1.0, 1.0]), "sum to 1.1");
    assert_refused(Mixture::new(&[1.5, -0.5], &[0.0, 1.0], &[1.0, 1.0]), "mode 1: the weight");
    assert_refused(Mixture::new(&[1.0], &[0.0], &[-1.0]), "mode 0: the standard deviation");
    assert_refused(gaussian(2, 0.0).transformed(Array2::ones((2, 2)).view()), "linearly dependent");
    assert_refused(gaussian(2, 0.0).density(array![[0.0, f64::NAN]].view()), "row 0");
    let x = gaussian(2, 0.0).sample(20, 0);
    assert_refused(JointMixture::fit(x.view(), Some(0)), "mixture of 0");
    assert_refused(JointMixture::fit(x.view(), Some(30)), "mixture of 30");
}

#[test]
fn an_estimator_that_misbehaves() {
    let comparison = Comparison::default();
    let short = |_: ArrayView2<'_, f64>| Ok(Array2::zeros((3, 2)));
    assert_refused(comparison.run(&short), "returned shape (3, 2)");
    assert_refused(comparison.run(&|x: ArrayView2<'_, f64>| Ok(&x * f64::NAN)), "result, row 0");
    let failing = |_: ArrayView2<'_, f64>| Err(EstimateError::Estimator("gave up".into()));
    assert_refused(comparison.run(&failing), "gave up");
    assert_refused(comparison.draws(0).run(&KernelSfd), "number of draws");
}
