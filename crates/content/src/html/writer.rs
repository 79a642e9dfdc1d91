//! Lays text out compactly. Separators wait until more text comes, so empty boxes and spacers leave no trace.

use crate::invisible::is_zero_width;

const MAX_QUOTE_MARKS: usize = 10;
const MAX_URL_BYTES: usize = 4_000;
const MAX_EMPTY_CELLS: usize = 50;

#[derive(Default)]
pub struct Writer {
    out: String,
    /// This and the next two fields are the separators that will be written before the next word.
    space: bool,
    line_ends: usize,
    cell_marks: usize,
    /// False when the cell marks stand for empty cells at the start of a row.
    row_has_text: bool,
    item_marker: String,
    /// The paragraph that editors put in every cell should not double-space the table.
    at_cell_start: bool,

    quote_depth: usize,
    /// The quote depth of the last line, and how many lines there are.
    line_quote_depth: usize,
    lines: usize,
    tables: Vec<Table>,
    images: usize,
    /// A picture and the headline beside it often link to the same place, whose address is then written once.
    last_url: String,
    last_link_end: usize,
}

#[derive(Default)]
struct Table {
    /// Its empty cells are data. In a table without borders they are spacers.
    ruled: bool,
    cells_in_row: usize,
    /// The line on which the row's text began, once it has any.
    row_line: Option<usize>,
}

pub struct Link<'d> {
    href: &'d str,
    start: usize,
    images: usize,
}

impl Writer {
    pub fn finish(self) -> String {
        self.out
    }

    pub fn len(&self) -> usize {
        self.out.len()
    }

    pub fn text(&mut self, text: &str, preformatted: bool) {
        if preformatted {
            for (index, line) in text.split('\n').enumerate() {
                if index > 0 {
                    self.line_break();
                }
                self.word(line.trim_end());
                self.space |= line.ends_with(' ');
            }
        } else if text.trim_ascii_start().is_empty() {
            // Most text in a newsletter is the indentation between its tags.
            self.space |= !text.is_empty();
        } else {
            for (index, word) in text.split(char::is_whitespace).enumerate() {
                self.space |= index > 0;
                // Newsletters pad their preview line with hundreds of `&zwnj;&nbsp;`, so words of no width are dropped.
                // A single joiner between two tags stays, since it may shape the letters on either side.
                let may_join = matches!(text, "\u{200C}" | "\u{200D}") && !self.space && self.line_ends == 0;
                if may_join && !self.out.is_empty()
                    || !word.chars().all(|c| is_zero_width(c) && c < '\u{E0000}' && c != '\u{202E}')
                {
                    self.word(word);
                }
            }
        }
    }

    pub fn space(&mut self) {
        self.space = true;
    }

    pub fn line_break(&mut self) {
        self.line_ends = (self.line_ends + 1).min(2);
    }

    /// The edge of a box that is set apart by so many line ends.
    pub fn block(&mut self, line_ends: usize) {
        self.space = true;
        self.line_ends = self.line_ends.max(if self.at_cell_start { line_ends.min(1) } else { line_ends });
    }

    pub fn image(&mut self, description: &str) {
        self.images += 1;
        if !description.trim().is_empty() {
            self.space();
            self.text(description, false);
            self.space();
        }
    }

    pub fn begin_item(&mut self, marker: String) {
        self.block(1);
        self.item_marker = marker;
    }

    pub fn end_list(&mut self) {
        self.block(1);
        self.item_marker.clear();
    }

    pub fn begin_quote(&mut self) {
        self.block(1);
        self.quote_depth += 1;
    }

    pub fn end_quote(&mut self) {
        self.block(2);
        self.quote_depth -= 1;
    }

    pub fn begin_table(&mut self, ruled: bool) {
        self.block(1);
        self.tables.push(Table { ruled, ..Table::default() });
    }

    pub fn end_table(&mut self) {
        self.at_cell_start = false;
        self.block(1);
        self.tables.pop();
    }

    pub fn begin_row(&mut self) {
        self.block(1);
        if let Some(table) = self.tables.last_mut() {
            *table = Table { ruled: table.ruled, ..Table::default() };
        }
    }

    pub fn end_row(&mut self) {
        if let Some(table) = self.tables.last()
            && (table.ruled || table.row_line.is_some())
        {
            self.cell_marks = 0;
            if table.row_line == Some(self.lines) {
                self.line_ends = 1;
            }
        }
        self.block(1);
    }

    /// Cells share a line, unless the row has already taken several: then the table is a page layout.
    pub fn begin_cell(&mut self) {
        let Some(table) = self.tables.last_mut() else { return };
        table.cells_in_row += 1;
        self.at_cell_start = true;
        if self.cell_marks == 0 {
            self.row_has_text = table.row_line.is_some();
        }
        match table.row_line {
            Some(line) if line != self.lines && !table.ruled => self.block(1),
            _ if table.ruled && table.cells_in_row > 1 => self.cell_marks = (self.cell_marks + 1).min(MAX_EMPTY_CELLS),
            Some(_) => self.cell_marks = 1,
            None => {}
        }
    }

    pub fn begin_link<'d>(&self, href: &'d str) -> Link<'d> {
        Link { href, start: self.out.len(), images: self.images }
    }

    pub fn end_link(&mut self, link: Link) {
        let label = self.out[link.start..].trim_start_matches([' ', '\n', '|', '>']);
        let href = link.href.trim();
        let is_followable = ["http:", "https:", "mailto:", "tel:", "ftp:", "webcal:", "www."]
            .iter()
            .any(|scheme| href.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)));
        // A link with neither visible text nor a picture cannot be clicked, so its address is left out too.
        if !is_followable || href.len() > MAX_URL_BYTES || label.is_empty() && link.images == self.images {
            return;
        }
        let mut url = href.to_owned();
        if memchr::memchr3(b'\r', b'\n', b'\t', url.as_bytes()).is_some() || url.contains(' ') {
            url = url.replace(['\r', '\n', '\t'], "").replace(' ', "%20");
        }
        if bare(label) != bare(&url) && (url != self.last_url || link.start != self.last_link_end) {
            if label.is_empty() {
                self.space();
                self.word(&url);
                self.space();
            } else {
                // The address goes straight after the label, ahead of any line break that is waiting to be written.
                self.out.extend([" (", &url, ")"]);
            }
        }
        (self.last_url, self.last_link_end) = (url, self.out.len());
    }

    fn word(&mut self, word: &str) {
        if word.is_empty() {
            return;
        }
        let continues_row = self.cell_marks > 0 && self.row_has_text;
        if self.out.is_empty() || self.line_ends > 0 && !continues_row {
            self.begin_line();
        } else if self.space || self.cell_marks > 0 {
            self.out.push(' ');
        }
        for _ in 0..self.cell_marks {
            self.out.push_str("| ");
        }
        self.out.extend([&self.item_marker, word]);
        self.item_marker.clear();
        (self.space, self.line_ends, self.cell_marks, self.at_cell_start) = (false, 0, 0, false);
        for table in self.tables.iter_mut().rev().take_while(|table| table.row_line.is_none()) {
            table.row_line = Some(self.lines);
        }
    }

    fn begin_line(&mut self) {
        let depth = self.quote_depth.min(MAX_QUOTE_MARKS);
        if !self.out.is_empty() {
            self.out.push('\n');
            if self.line_ends > 1 {
                self.out.extend(std::iter::repeat_n('>', depth.min(self.line_quote_depth)));
                self.out.push('\n');
            }
        }
        self.out.extend(std::iter::repeat_n('>', depth));
        if depth > 0 {
            self.out.push(' ');
        }
        self.line_quote_depth = depth;
        self.lines += 1;
    }
}

/// An address as people write it in a link's text.
fn bare(url: &str) -> &str {
    let schemes = ["https://", "http://", "mailto:", "tel:"];
    schemes.iter().find_map(|scheme| url.strip_prefix(scheme)).unwrap_or(url).trim_end_matches('/')
}
