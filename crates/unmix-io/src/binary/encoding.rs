//! How one number is stored.

use std::sync::LazyLock;

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I24,
    I32,
    I64,
    F16,
    F32,
    F64,
    MuLaw,
    ALaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoding {
    pub number: Number,
    pub big_endian: bool,
}

/// A loop over stored numbers, compiled once for each type so that the conversions are inlined.
pub(super) trait Loop {
    /// The conversions take and give little-endian bytes.
    fn run<const N: usize>(self, load: impl Fn([u8; N]) -> f64, store: impl Fn(f64) -> [u8; N]);
}

impl Number {
    pub fn little_endian(self) -> Encoding {
        Encoding { number: self, big_endian: false }
    }

    pub fn width(self) -> u64 {
        match self {
            Self::U8 | Self::I8 | Self::MuLaw | Self::ALaw => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::I24 => 3,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub(super) fn run(self, job: impl Loop) {
        macro_rules! primitive {
            ($type:ty, $round:expr) => {
                job.run(
                    |bytes| <$type>::from_le_bytes(bytes) as f64,
                    |value| ($round(value) as $type).to_le_bytes(),
                )
            };
        }
        macro_rules! short_integer {
            ($type:ty) => {
                primitive!($type, |value| nearest(value, <$type>::MIN.into(), <$type>::MAX.into()))
            };
        }
        match self {
            Self::U8 => short_integer!(u8),
            Self::U16 => short_integer!(u16),
            Self::U32 => short_integer!(u32),
            Self::U64 => primitive!(u64, f64::round),
            Self::I8 => short_integer!(i8),
            Self::I16 => short_integer!(i16),
            Self::I32 => short_integer!(i32),
            Self::I64 => primitive!(i64, f64::round),
            Self::F32 => primitive!(f32, std::convert::identity),
            Self::F64 => job.run(f64::from_le_bytes, f64::to_le_bytes),
            Self::F16 => job.run(
                |bytes| f16::from_le_bytes(bytes).to_f64(),
                |value| f16::from_f64(value).to_le_bytes(),
            ),
            Self::I24 => job.run(
                |[a, b, c]| f64::from(i32::from_le_bytes([0, a, b, c]) >> 8),
                |value| {
                    let whole = nearest(value, -8_388_608.0, 8_388_607.0);
                    let [a, b, c, ..] = whole.to_le_bytes();
                    [a, b, c]
                },
            ),
            Self::MuLaw => MU_LAW.run(job),
            Self::ALaw => A_LAW.run(job),
        }
    }
}

/// Bits that end in the nearest whole number from `low` to `high`. Unlike `round` and a cast, it
/// takes no call or branch, so that loops over it are vectorised.
fn nearest(value: f64, low: f64, high: f64) -> u64 {
    const ROUNDER: f64 = (3u64 << (f64::MANTISSA_DIGITS - 2)) as f64;
    (value.clamp(low, high) + ROUNDER).to_bits()
}

static MU_LAW: LazyLock<Companding> = LazyLock::new(|| {
    Companding::new(|code| {
        let (exponent, mantissa) = (!code >> 4 & 7, i32::from(!code & 15));
        ((8 * mantissa + 132) << exponent) - 132
    })
});

static A_LAW: LazyLock<Companding> = LazyLock::new(|| {
    Companding::new(|code| {
        let (exponent, mantissa) = ((code ^ 0x55) >> 4 & 7, i32::from((code ^ 0x55) & 15));
        if exponent == 0 { 16 * mantissa + 8 } else { (16 * mantissa + 264) << (exponent - 1) }
    })
});

/// One of the two telephone codes of ITU-T G.711, on the scale of 16-bit audio.
struct Companding {
    values: [f64; 256],
    ascending: [u8; 256],
}

impl Companding {
    fn new(magnitude: fn(u8) -> i32) -> Self {
        let mut ascending = std::array::from_fn(|code| code as u8);
        let signed = |code: u8| if code < 128 { -magnitude(code) } else { magnitude(code) };
        let values = ascending.map(|code| f64::from(signed(code)));
        ascending.sort_by_key(|&code| signed(code));
        Self { values, ascending }
    }

    fn run(&self, job: impl Loop) {
        let load = |code: u8| self.values[usize::from(code)];
        let nearest = |value: f64| {
            let above = self.ascending.partition_point(|&code| load(code) < value).clamp(1, 255);
            let (low, high) = (self.ascending[above - 1], self.ascending[above]);
            [if value - load(low) < load(high) - value { low } else { high }]
        };
        job.run(|[code]| load(code), nearest);
    }
}
