//! Results as a document that is written once, and shown as a web page or by a front end.

mod html;
pub(crate) mod sheet;
pub(crate) mod words;

/// All its text is plain; each way of showing it must make that text harmless.
#[non_exhaustive]
pub struct Report<'a> {
    /// Who played.
    pub title: String,
    /// The rules, the games and the seed.
    pub subtitle: String,
    /// The rest, in order.
    pub blocks: Vec<Block<'a>>,
}

/// A part of a [`Report`].
#[non_exhaustive]
pub enum Block<'a> {
    /// The name of what follows.
    Heading(String),
    /// The main finding.
    Verdict(String),
    /// A remark.
    Note(String),
    /// Lines to be copied as they are.
    Code(String),
    /// Figures in rows and columns.
    Grid(Grid<'a>),
    /// It holds nothing that the grids lack, so it may be left out.
    Chart(Chart),
}

/// Its rows are made as they are read, since a tournament's can have a million cells.
pub struct Grid<'a> {
    /// The name of each column.
    pub header: Vec<String>,
    /// So many columns are text; the later ones hold numbers.
    pub text_columns: usize,
    pub(crate) height: usize,
    pub(crate) row: Box<dyn Fn(usize) -> Vec<Cell> + 'a>,
}

/// One figure or name of a [`Grid`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cell {
    /// What it says.
    pub text: String,
    /// From -1 for very bad to 1 for very good.
    pub tone: f64,
}

/// A drawing for the web page.
#[derive(Debug)]
pub struct Chart {
    html: String,
}

impl<'a> Report<'a> {
    pub(crate) fn new(title: String, subtitle: String) -> Self {
        Self { title, subtitle, blocks: Vec::new() }
    }

    pub(crate) fn add(&mut self, block: Block<'a>) {
        self.blocks.push(block);
    }

    pub(crate) fn heading(&mut self, text: impl Into<String>) {
        self.add(Block::Heading(text.into()));
    }

    pub(crate) fn note(&mut self, text: impl Into<String>) {
        self.add(Block::Note(text.into()));
    }

    pub(crate) fn grid(
        &mut self,
        header: &[&str],
        text_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let header = header.iter().map(|&name| name.into()).collect();
        let rows: Vec<_> = rows.into_iter().collect();
        let height = rows.len();
        let row =
            Box::new(move |index: usize| rows[index].iter().cloned().map(Cell::from).collect());
        self.add(Block::Grid(Grid { header, text_columns, height, row }));
    }
}

impl Grid<'_> {
    /// Each has a cell for each column.
    pub fn rows(&self) -> impl Iterator<Item = Vec<Cell>> {
        (0..self.height).map(&self.row)
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, tone: 0.0 }
    }
}
