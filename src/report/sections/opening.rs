//! The finding, in plain sentences.

use super::{Findings, effects};
use crate::analysis::Measure;
use crate::document::{Block, Figure, Text, grouped, percent, plural};
use crate::lint::{Class, Cut};

pub fn blocks(findings: &Findings) -> Vec<Block> {
    let counts = findings.counts();
    let (sites, with) = (plural(counts.sites, "site"), grouped(counts.with_user_agent));
    if counts.with_user_agent == 0 {
        return vec![Block::prose(format!(
            "Among {sites}, **no robots.txt with a User-agent line was read**, so there is \
             nothing to count. The next section says what became of each site."
        ))];
    }
    let finding = format!(
        "Of {sites}, {with} served a robots.txt with User-agent lines. **{} of those ({}) had a \
         value that is not a legal crawler name.** The standard allows only letters, `-` and `_`, \
         and Google's parser drops everything from the first other character on.",
        grouped(counts.illegal),
        percent(counts.share(Measure::Illegal)),
    );
    let mut blocks = vec![Block::prose(finding)];
    if counts.illegal > 0 {
        blocks.push(Block::Paragraph(split(findings)));
    }
    blocks.extend(findings.effects.as_ref().map(effects::finding));
    let figure = |measure: Measure| {
        let share = counts.share(measure);
        let note = format!("{} of {}", grouped(share.count), plural(share.of, "site"));
        Figure { number: percent(share), label: measure.label(), note }
    };
    blocks.push(Block::Figures(Measure::CUTS.map(figure).into()));
    blocks
}

fn split(findings: &Findings) -> Text {
    let counts = findings.counts();
    let example = |text: Text, class| {
        let mut values = findings.values.top.iter().map(|(value, _)| (value, Cut::of(value)));
        match values.find(|(_, cut)| cut.class == class) {
            Some((value, cut)) => text
                .then(" (")
                .value(value)
                .then(" is read as ")
                .value(cut.token.as_bytes())
                .then(")"),
            None => text,
        }
    };
    let in_name = format!("On {} the cut falls inside a name", plural(counts.in_name, "site"));
    let text = example(Text::markup(&in_name), Class::InName).then(&format!(
        ", and on {} of them a value is cut to nothing. On {} only a suffix is lost and the name \
         survives",
        grouped(counts.empty),
        plural(counts.suffix_only, "site"),
    ));
    example(text, Class::Suffix).then(".")
}
