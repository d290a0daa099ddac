use std::io::Write;

use flate2::write::GzEncoder;

use super::{Import, assert_says};

const CLEAN: &str = "id,title,price\n1,\"Mug, café\",1234.5\n2,Cup,3\n";

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    let texts = [
        "\u{feff}ID;Title;Price\r\n1;Mug, café;1.234,50\r\n\r\n;;\r\n2;Cup;3",
        "sep=|\rid|title|price\r1|Mug, café|1 234,5\r2|Cup|3,-\r",
        "Spring list\n\nid\t title \tprice\t\n1\tMug, café\t$1,234.50\t\n2\tCup\t3\n",
        "id, title, price\n1, \"Mug, café\", 1234.5\n2, Cup, 3\n",
        "id,title,price\n1,\"Mug, café\",1234.5,\n2,Cup,3,\n",
        ",price,id,title\n0,1234.5,1,\"Mug, café\"\n1,3.0,2,Cup\n",
        "{\"id\":1,\"title\":\"Mug, caf\\u00e9\",\"price\":1.2345e3}\n\n{\"Price\":\"3\",\"id\":\"2\",\"title\":\"Cup\",\"brand\":null}",
    ];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = "{\"id\":\"1\",\"title\":\"Mug, café\",\"price\":1234.5}\n{\"id\":\"2\",\"title\":\"Cup\",\"price\":3}\n";
    for content in texts.map(Vec::from).into_iter().chain([CLEAN.into(), gzip(CLEAN), utf16]) {
        assert_eq!(Import::catalog(&content).printed(), expected, "{}", String::from_utf8_lossy(&content));
    }
}

#[test]
fn one_unreadable_file_refuses_the_import_and_leaves_no_spool() {
    let zipped = gzip(CLEAN);
    let cases: [(Vec<u8>, &str); 14] = [
        (gzip(&format!("id,title\n{}", "\n".repeat(2 << 20))), "cannot be read: it unpacks to more than"),
        (b"PAR1 and no more".into(), "cannot be read: the file is damaged or cut short"),
        (zipped[..zipped.len() - 9].into(), "the compressed file is cut short"),
        (b"id,title\n1,caf\xe9\n".into(), "line 2 is not UTF-8"),
        (b"i\0d\0,\0".into(), "line 1 is not UTF-8"),
        ("".into(), "the file is empty"),
        ("id,title\n".into(), "the file has no rows"),
        ("id,title\n1,\n".into(), "no row is usable; line 2: title is missing"),
        ("List\nid,name\n1,Mug\n".into(), "no usable header: line 2 has no column named title"),
        ("id,title,price,Price\n1,Mug,1,2\n".into(), "line 1: two columns are named price"),
        ("id,title\n1,Mug\n2,\"Cup\n3,Jug\n".into(), "line 3: a quote is opened and not closed"),
        ("id,title\n1,\"Mug\n2,Cup\n3,\"Jug\"\n".into(), "line 2: a quote is opened and not closed"),
        (format!("id,title\n1,{}", "x".repeat(2 << 20)).into(), "line 2 is longer than the limit"),
        (format!("id,title\n1,\"{}", "a line\n".repeat(160_000)).into(), "line 2: a quote is not closed"),
    ];
    for (content, message) in cases {
        let import = Import::catalog(CLEAN).and(content);
        assert_says(&import.error(), &format!("b: {message}"));
        assert_eq!(import.folder.path().read_dir().unwrap().count(), 2);
    }
    let import = Import::catalog(CLEAN);
    std::fs::remove_file(&import.files[0]).unwrap();
    assert_says(&import.error(), "a: cannot be read");
}

#[test]
fn a_row_whose_cells_may_have_slipped_is_skipped_at_its_true_line() {
    let text = "id,title,price,brand\r\n1,\"Two\r\n\r\nlines\",1,\r\n\r\n2,Cup,1,50,\r\n3,Jug,7\r\nid,title,price,brand\r\n4,Pot,1";
    let import = Import::catalog(text);
    assert_eq!(import.column("title"), ["Two\\n\\nlines"]);
    let report = import.report();
    assert_says(&report, "line 6: the row has 5 cells and the header 4");
    assert_says(&report, "line 7: the row has 3 cells and the header 4; pass --short-rows");
    assert_says(&report, "line 8: it repeats the header");
    assert_says(&report, "line 9: the row has 3 cells and the header 4; the file seems to be cut short");
    assert_eq!(import.with("--short-rows").column("id"), ["1", "3"]);
}

#[test]
fn a_broken_json_line_is_skipped() {
    let import = Import::catalog(
        "# Spring list\n{\"id\":2,\"title\":{}}\n{\"id\":1,\"title\":\"A\"}\n{\"id\":3,\"tit",
    );
    assert_says(&import.report(), "line 2: \"title\" is not a single value");
    assert_says(&import.report(), "line 4: the line is not one JSON object");
}

#[test]
fn another_encoding_is_read_once_it_is_named() {
    let latin = Import::catalog(b"id;title\n1;Cr\xe8me \x80\n");
    assert_says(&latin.error(), "--encoding windows-1252");
    assert_eq!(latin.with("--encoding cp1252").column("title"), ["Crème €"]);
    let xml = Import::catalog(b"<rss><item><id>1</id><title>\x92\x83</title></item></rss>");
    assert_says(&xml.error(), "--encoding");
    assert_eq!(xml.with("--encoding shift_jis").column("title"), ["茶"]);
    assert_eq!(
        Import::catalog("\u{feff}id,title\n1,Crème\n").with("--encoding latin1").column("title"),
        ["Crème"]
    );
    assert_says(&Import::catalog(b"id,title\n1,\xe8\n").with("--encoding utf-8").error(), "not UTF-8");
}
