//! Draws product pictures, by painting a kind's drawing in the product's colour.

use crate::kinds::Kind;

#[derive(Debug, Clone, Copy)]
pub struct Colour {
    pub name: &'static str,
    rgb: u32,
}

pub const COLOURS: [Colour; 14] = [
    Colour { name: "black", rgb: 0x44474f },
    Colour { name: "grey", rgb: 0x8d949c },
    Colour { name: "navy", rgb: 0x34497a },
    Colour { name: "blue", rgb: 0x4a8ccc },
    Colour { name: "teal", rgb: 0x2a9490 },
    Colour { name: "green", rgb: 0x3f8f5f },
    Colour { name: "olive", rgb: 0x858a45 },
    Colour { name: "yellow", rgb: 0xe8b730 },
    Colour { name: "orange", rgb: 0xe8803a },
    Colour { name: "red", rgb: 0xd1483f },
    Colour { name: "burgundy", rgb: 0x8a2f48 },
    Colour { name: "pink", rgb: 0xe692a6 },
    Colour { name: "purple", rgb: 0x7f62b3 },
    Colour { name: "sand", rgb: 0xcbb08a },
];

impl Colour {
    fn mixed(self, other: u32, percent: u32) -> String {
        let channel = |shift: u32| {
            (((self.rgb >> shift) & 255) * (100 - percent) + ((other >> shift) & 255) * percent) / 100
        };
        format!("#{:02x}{:02x}{:02x}", channel(16), channel(8), channel(0))
    }
}

pub fn url(kind: Kind, colour: Colour) -> String {
    format!("/pictures/{}/{}.svg", kind.info().slug, colour.name)
}

/// Returns the SVG for the last two segments of a [`url`].
pub fn draw(kind: &str, file: &str) -> Option<String> {
    let info = Kind::ALL.into_iter().map(Kind::info).find(|info| info.slug == kind)?;
    let colour = COLOURS.into_iter().find(|colour| file.strip_suffix(".svg") == Some(colour.name))?;
    Some(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 200">
<style>:root {{ --main: #{main:06x}; --dark: {dark}; --light: {light}; --backdrop: {backdrop}; }}
{paints}</style>
<rect class="backdrop" width="200" height="200"/>
<ellipse class="shadow" cx="100" cy="167" rx="66" ry="6"/>
{drawing}</svg>"#,
        main = colour.rgb,
        dark = colour.mixed(0x14121f, 28),
        light = colour.mixed(0xffffff, 42),
        backdrop = colour.mixed(0xf6f3ee, 86),
        paints = include_str!("../pictures/paints.css"),
        drawing = info.drawing,
    ))
}
