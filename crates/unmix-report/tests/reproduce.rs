//! The reproduction is whole, stands alone, and agrees with the papers.

#[test]
fn page_holds_both_papers() {
    let page = unmix_report::reproduce().unwrap();
    // An empty icon keeps browsers from asking for one.
    let html = page.html.replace(r#"<link rel="icon" href="data:,">"#, "");
    assert_eq!(html.matches("<b>Figure ").count(), 10);
    assert_eq!(html.matches("<svg").count(), html.matches("<figure>").count());
    for unwanted in ["NaN", "inf,", "<script", "<link", "src=", "http"] {
        assert!(!html.contains(unwanted), "{unwanted}");
    }

    let computed = |quantity: &str| {
        let finding = page.findings.iter().find(|finding| finding.quantity.contains(quantity));
        let computed = finding.unwrap().computed.as_str();
        assert!(html.contains(computed));
        computed
    };
    assert_eq!(computed("relative error"), "0.0221%");
    assert_eq!(computed("H(s₂)"), "−0.303882");
    assert_eq!(computed("Angle of the spurious minimum"), "0.795348");
    assert_eq!(computed("Weights of the modes at θ₂"), "0.3, 0.5, 0.2");
    assert_eq!(computed("Ĥ and H at θ₁"), "0.696118, 0.696062");
    assert_eq!(computed("Spurious minimum of I"), "45°");
    assert_eq!(computed("exact β"), "45.0°, 45.0°");
}
