use std::io::Write;

use flate2::write::DeflateEncoder;

use super::{Import, assert_says};

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, text) in files {
        let file = archive.new_file(*name).compression_method(rawzip::CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, flate2::Compression::best()));
        writer.write_all(text.as_bytes()).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

/// Returns a workbook whose table is on its second sheet, below a title.
fn workbook(properties: &str, rows: &str) -> Vec<u8> {
    let book = format!(
        r#"<workbook xmlns:r="r"><workbookPr {properties}/><sheets><sheet name="Notes" r:id="n"/><sheet name="Stock" r:id="s"/></sheets></workbook>"#
    );
    let links = r#"<Relationships><Relationship Id="n" Type="x/worksheet" Target="worksheets/n.xml"/>
        <Relationship Id="s" Type="x/worksheet" Target="/xl/worksheets/s.xml"/>
        <Relationship Id="t" Type="x/sharedStrings" Target="sharedStrings.xml"/></Relationships>"#;
    let strings = "<sst><si><t>id</t></si><si><t>title</t></si><si><t>price</t></si><si><t>published_at</t></si>\
        <si><t>published</t></si><si><r><t>Jug </t></r><r><t>&amp; lid_x0021_</t></r><rPh><t>no</t></rPh></si></sst>";
    let header = String::from_iter((0..5).map(|at| format!(r#"<c t="s"><v>{at}</v></c>"#)));
    let sheet = format!(
        r#"<worksheet><sheetData><row r="1"><c t="s"><v>5</v></c></row><row r="3">{header}</row>{rows}</sheetData></worksheet>"#
    );
    zip(&[
        ("xl/workbook.xml", &book),
        ("xl/_rels/workbook.xml.rels", links),
        ("xl/sharedStrings.xml", strings),
        ("xl/worksheets/n.xml", "<worksheet><sheetData/></worksheet>"),
        ("xl/worksheets/s.xml", &sheet),
    ])
}

const ROWS: &str = r#"<row r="4"><c r="A4"><v>4.006381333931E+12</v></c><c r="B4" t="s"><v>5</v></c>
    <c r="C4"><f>A1*2</f><v>1.2340000000000000</v></c><c r="D4"><v>46095.5</v></c></row><row r="5"><c r="A5"/></row>
    <row r="6"><c r="A6" t="inlineStr"><is><t>007</t></is></c><c r="B6" t="str"><v>Pot</v></c><c r="E6" t="b"><v>0</v></c></row>
    <row r="9"><c r="A9"><v>1.23456789012345E+17</v></c><c r="B9" t="s"><v>1</v></c></row>"#;

#[test]
fn a_workbooks_cells_keep_their_types_and_places() {
    let import = Import::catalog(workbook("", ROWS));
    assert_eq!(
        import.table("id title price published_at published"),
        ["4006381333931|Jug & lid!|1.234|2026-03-14T12:00:00Z|", "007|Pot|||false"]
    );
    assert_says(&import.report(), "line 9: id \"1.23456789012345E+17\" was rounded");
    assert_says(&import.report(), "Only the sheet \"Stock\" is read, and not \"Notes\".");
    let from_1904 = Import::catalog(workbook("date1904=\"1\"", ROWS));
    assert_eq!(from_1904.column("published_at")[0], "2030-03-15T12:00:00Z");
}

#[test]
fn an_archive_of_one_file_is_that_file() {
    assert_eq!(Import::catalog(zip(&[("a.csv", "id,title\n1,Jug\n")])).column("title"), ["Jug"]);
}

#[test]
fn a_damaged_or_overpacked_archive_is_refused() {
    let whole = workbook("", ROWS);
    for (file, message) in [
        (whole[..whole.len() - 30].to_vec(), "damaged or cut short"),
        (workbook("", r#"<row><c t="s"><v>99</v></c></row>"#), "a cell's text is missing"),
        (workbook("", &" ".repeat(4 << 20)), "unpacks to more than the limit"),
        (zip(&[("a.csv", "id"), ("b.csv", "id")]), "has several files"),
        (b"\xd0\xcf\x11\xe0".to_vec(), "save it as .xlsx"),
    ] {
        assert_says(&Import::catalog(file).error(), message);
    }
}
