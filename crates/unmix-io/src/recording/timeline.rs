//! When each row was recorded. Times are in seconds from the first sample, and count the gaps.

/// A note on a moment or a stretch of a recording.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("short.edf");
/// let destination = unmix_io::Destination::new(&path, false, &[])?;
/// let (samples, names) = (ndarray::Array2::<f64>::zeros((101, 1)), ["Fz".into()]);
/// unmix_io::write_recording(&samples, &names, "uV", Some(256.0), &destination)?.commit()?;
///
/// // The samples fill no whole record, so the rest of it is marked as bad.
/// let recording = unmix_io::Recording::open(&path)?;
/// let annotation = &recording.annotations()[0];
/// assert!(annotation.text == "BAD_ACQ_SKIP" && (annotation.onset - 101.0 / 256.0).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    /// Seconds from the first sample.
    pub onset: f64,
    /// Seconds, unless the note is on a moment.
    pub duration: Option<f64>,
    /// What it says.
    pub text: String,
}

impl Annotation {
    pub(super) fn starts_with(&self, word: &str) -> bool {
        self.text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    }

    /// Whether MNE (`EDGE boundary`) or EEGLAB (`boundary`) joined two stretches here.
    pub(super) fn is_seam(&self) -> bool {
        self.starts_with("edge") || self.starts_with("boundary")
    }
}

/// Records that follow each other without a gap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Segment {
    pub first_record: usize,
    pub onset: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    /// At least one, in order of time. The first starts at record 0 and time 0.
    pub segments: Vec<Segment>,
    pub annotations: Vec<Annotation>,
    /// How long after the header's whole second the first sample comes.
    pub delay: f64,
}

impl Default for Timeline {
    fn default() -> Self {
        let segments = vec![Segment { first_record: 0, onset: 0.0 }];
        Self { segments, annotations: Vec::new(), delay: 0.0 }
    }
}

impl Timeline {
    pub fn stretch(&mut self, factor: f64) {
        self.segments.iter_mut().for_each(|segment| segment.onset *= factor);
    }

    pub fn time_of(&self, row: usize, per_record: usize, rate: f64) -> f64 {
        let begun = self.segments.partition_point(|it| it.first_record * per_record <= row);
        let segment = self.segments[begun - 1];
        segment.onset + (row - segment.first_record * per_record) as f64 / rate
    }

    /// The row nearest to `time`, or the row after the gap in which `time` falls.
    pub fn row_at(&self, time: f64, per_record: usize, rate: f64) -> usize {
        let begun = self.segments.partition_point(|segment| segment.onset <= time).max(1);
        let segment = self.segments[begun - 1];
        let within = ((time - segment.onset) * rate).round() as usize;
        let end = self.segments.get(begun).map_or(usize::MAX, |it| it.first_record * per_record);
        (segment.first_record * per_record).saturating_add(within).min(end)
    }
}
