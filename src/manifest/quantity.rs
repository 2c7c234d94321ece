//! Kubernetes quantities, so that `1Gi` equals `1024Mi`.

use super::Field;

/// Thousandths of a unit, rounded up as the API server does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity(u128);

impl Quantity {
    pub fn of(field: &Field) -> Option<Self> {
        Self::parse(&field.text()?)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches('+');
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        let (number, suffix) = text.split_at(end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let (twos, tens) = scale(suffix)?;
        let digits = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(1 << twos)?;
        let tens = tens.checked_add(3)?.checked_sub(i32::try_from(fraction.len()).ok()?)?;
        let power = 10_u128.checked_pow(tens.unsigned_abs())?;
        Some(Self(if tens < 0 { digits.div_ceil(power) } else { digits.checked_mul(power)? }))
    }
}

impl std::iter::Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        Self(amounts.fold(0, |sum, amount| sum.saturating_add(amount.0)))
    }
}

/// As a size for people, such as `20Gi` or `1.5Ti`.
impl std::fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let bytes = self.0 / 1000;
        let units = [(50, "Pi"), (40, "Ti"), (30, "Gi"), (20, "Mi"), (10, "Ki")];
        let (bits, unit) = units.into_iter().find(|(bits, _)| bytes >> bits > 0).unwrap_or((0, ""));
        write!(formatter, "{}{unit}", ((bytes * 10) >> bits) as f64 / 10.0)
    }
}

/// A suffix as powers of two and of ten.
fn scale(suffix: &str) -> Option<(u32, i32)> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip((10..).step_by(10));
    let decimal =
        ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].into_iter().zip((-9..).step_by(3));
    (binary.map(|(name, twos)| (name, (twos, 0))))
        .chain(decimal.map(|(name, tens)| (name, (0, tens))))
        .find_map(|(name, scale)| (name == suffix).then_some(scale))
        .or_else(|| Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)))
}

#[cfg(test)]
mod tests {
    use super::Quantity;

    #[test]
    fn spellings_of_one_amount_are_equal() {
        let same =
            [("1Gi", "1024Mi"), ("1.5Gi", "1536Mi"), ("1G", "1e9"), ("500m", "0.5"), ("0", "0Gi")];
        for (left, right) in same {
            assert_eq!(Quantity::parse(left).unwrap(), Quantity::parse(right).unwrap());
        }
        assert!(Quantity::parse("1G") < Quantity::parse("1Gi"));
    }

    #[test]
    fn other_text_is_no_quantity() {
        for text in ["", "Gi", "1GB", "1.2.3", "1e99", "1e-2147483648", "1e2147483647"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }
}
