//! How a command ends, and what it says on the way.

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Prints a line on standard error. Unlike `eprintln!`, it lets the work go on if nobody is reading.
macro_rules! note {
    ($($message:tt)+) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($message)+);
    }};
}

pub(crate) use note;

/// Names bad rows on standard error as they turn up, and fails the command at the end.
#[derive(Default)]
pub struct BadRows(pub usize);

impl BadRows {
    const SHOWN: usize = 20;

    pub fn add(&mut self, error: relata::Error) {
        self.0 += 1;
        if self.0 <= Self::SHOWN {
            note!("relata: {error}");
        }
    }

    pub fn keep<T>(&mut self, item: relata::Result<T>) -> Option<T> {
        item.map_err(|error| self.add(error)).ok()
    }

    pub fn finish(&self, consequence: &str) -> Outcome {
        match self.0 {
            0 => Ok(()),
            1 => Err(format!("1 bad row; {consequence}").into()),
            count => Err(format!("{count} bad rows; {consequence}").into()),
        }
    }
}
