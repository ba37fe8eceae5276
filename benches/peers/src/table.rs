//! Markdown tables that also line up in a terminal.

use std::fmt;

/// A table whose first column holds names and the rest figures. Print it with `{}`.
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(headings: impl IntoIterator<Item: ToString>) -> Self {
        Self { rows: vec![to_strings(headings)] }
    }

    /// Adds a row. Missing cells at its end are left empty.
    pub fn add_row(&mut self, cells: impl IntoIterator<Item: ToString>) {
        let mut cells = to_strings(cells);
        assert!(cells.len() <= self.rows[0].len(), "the row has more cells than headings");
        cells.resize(self.rows[0].len(), String::new());
        self.rows.push(cells);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width =
            |i: usize| self.rows.iter().map(|row| row[i].chars().count()).fold(1, usize::max);
        let widths: Vec<_> = (0..self.rows[0].len()).map(width).collect();
        for (y, row) in self.rows.iter().enumerate() {
            write!(f, "| {:1$} |", row[0], widths[0])?;
            for (cell, &width) in row.iter().zip(&widths).skip(1) {
                write!(f, " {cell:>width$} |")?;
            }
            if y == 0 {
                write!(f, "\n|-{}-|", "-".repeat(widths[0]))?;
                widths[1..].iter().try_for_each(|&width| write!(f, "-{}:|", "-".repeat(width)))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

fn to_strings(cells: impl IntoIterator<Item: ToString>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}
