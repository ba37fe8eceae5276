//! A table with a row of measurements for each input, and a final row of means.

use crate::Table;

/// A column's heading, precision and kind of mean.
#[derive(Clone, Copy)]
pub struct Column {
    heading: &'static str,
    decimals: usize,
    is_logarithmic: bool,
}

impl Column {
    pub const fn new(heading: &'static str, decimals: usize) -> Self {
        Self { heading, decimals, is_logarithmic: false }
    }

    /// The arithmetic mean of decibels corresponds to the geometric mean of squared errors.
    pub const fn decibels(heading: &'static str) -> Self {
        Self { heading, decimals: 2, is_logarithmic: true }
    }

    fn compute_mean(self, values: impl Iterator<Item = f64>) -> f64 {
        let to_log = |value: f64| if self.is_logarithmic { value } else { value.ln() };
        let logs: Vec<f64> = values.filter(|value| value.is_finite()).map(to_log).collect();
        let mean = logs.iter().sum::<f64>() / logs.len() as f64;
        if self.is_logarithmic { mean } else { mean.exp() }
    }

    fn format_cell(self, value: f64) -> String {
        if value.is_nan() { String::new() } else { format!("{value:.*}", self.decimals) }
    }
}

/// From a heading and a number of decimals.
impl From<(&'static str, usize)> for Column {
    fn from((heading, decimals): (&'static str, usize)) -> Self {
        Self::new(heading, decimals)
    }
}

/// Named rows of `N` values. The means are geometric, as most values are ratios.
pub struct Figures<const N: usize> {
    title: String,
    columns: [Column; N],
    rows: Vec<(String, [f64; N])>,
}

impl<const N: usize> Figures<N> {
    pub fn new(title: &str, columns: [impl Into<Column>; N]) -> Self {
        Self { title: title.into(), columns: columns.map(Into::into), rows: Vec::new() }
    }

    /// NaN marks a value that does not apply.
    pub fn add_row(&mut self, name: &str, values: [f64; N]) {
        self.rows.push((name.into(), values));
    }

    /// Prints the table as Markdown.
    pub fn print(mut self) {
        let means = std::array::from_fn(|index| {
            self.columns[index].compute_mean(self.rows.iter().map(|(_, row)| row[index]))
        });
        self.add_row("**geometric mean**", means);
        let headings = self.columns.map(|column| column.heading);
        let mut table = Table::new([&*self.title].into_iter().chain(headings));
        for (name, row) in self.rows {
            let cells =
                self.columns.iter().zip(row).map(|(column, value)| column.format_cell(value));
            table.add_row([name].into_iter().chain(cells));
        }
        println!("{table}");
    }
}
