//! Fetches chosen parts of messages, so that a document comes without the pictures beside it.
//!
//! The outlines come first. The caller reads names and types from their headers, and then asks for the bodies it wants.
//! That takes three round trips, however many messages and folders there are.

use std::collections::BTreeMap;

use postern_mail_types::{Error, MailRef, Result};

use crate::Reader;
use crate::connection::unless_refused;
use crate::download::{MAX_MESSAGE_MB, stamp, take_skeleton};
use crate::output::CommandOutput;
use crate::pipeline::{FolderVisit, Partial};
use crate::skeleton::{Leaf, Skeleton};

/// Where a message is on the server.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position<'a> {
    pub wire_name: &'a str,
    pub uid_validity: Option<u32>,
    pub uid: u32,
}

/// What a message's parts are, without their bodies.
pub struct Outline {
    pub parts: Vec<PartOutline>,
    uid: u32,
    stamp: i64,
    skeleton: Skeleton,
}

pub struct PartOutline {
    pub header: Vec<u8>,
    /// About how large its body is once decoded.
    pub size: u64,
}

impl Outline {
    /// Picks the [`Outline::parts`] whose bodies are to be fetched, each with at most `max_bytes` as it is encoded.
    pub fn choose(&mut self, wanted: &[usize], max_bytes: u32) {
        self.skeleton.plan_only(wanted, max_bytes);
    }
}

impl Reader {
    /// The outlines of these messages. One that the server does not describe is left out.
    pub async fn download_outlines<'a>(&mut self, wanted: &[Position<'a>]) -> Result<BTreeMap<Position<'a>, Outline>> {
        let mut described = self.fetch_each(wanted.iter().map(|at| (*at, "BODYSTRUCTURE".into()))).await?;
        let mut skeletons = Vec::new();
        for &at in wanted {
            if let Some(mut skeleton) = described.get_mut(at.wire_name).and_then(|own| take_skeleton(own, at.uid)) {
                skeleton.plan_only(&[], 0);
                skeletons.push((at, skeleton));
            }
        }

        let headers = self.fetch_each(skeletons.iter().map(|(at, skeleton)| (*at, skeleton.items().join(" ")))).await?;
        let outline = |(at, skeleton): (Position<'a>, Skeleton)| {
            let (headers, uid) = (headers.get(at.wire_name)?, at.uid);
            let part = |leaf: Leaf<'_>| {
                let header = headers.section(uid, leaf.header_section)?.to_vec();
                Some(PartOutline { header, size: leaf.decoded_size })
            };
            let parts = skeleton.parts().into_iter().map(part).collect::<Option<_>>()?;
            Some((at, Outline { parts, uid, stamp: stamp(headers.section(uid, "HEADER")?), skeleton }))
        };
        Ok(skeletons.into_iter().filter_map(outline).collect())
    }

    /// Each message with the bodies of only its chosen parts. One that the server does not send is left out.
    pub async fn download_parts<'a>(
        &mut self,
        outlines: &BTreeMap<Position<'a>, Outline>,
    ) -> Result<BTreeMap<Position<'a>, Vec<u8>>> {
        let outputs = self.fetch_each(outlines.iter().map(|(at, own)| (*at, own.skeleton.items().join(" ")))).await?;
        let message = |(at, outline): (&Position<'a>, &Outline)| {
            let output = outputs.get(at.wire_name)?;
            let (basic, _) = outline.skeleton.assemble(|section| output.section(at.uid, section))?;
            Some((*at, basic.raw))
        };
        Ok(outlines.iter().filter_map(message).collect())
    }

    /// Opens a message's folder and gives its outline. None if the server does not describe it.
    pub async fn download_outline(&mut self, mail: &MailRef) -> Result<Option<Outline>> {
        let at = Position { wire_name: &mail.mailbox, uid_validity: Some(mail.uid_validity), uid: mail.uid };
        let outline = self.download_outlines(&[at]).await?.remove(&at);
        let is_same_message = match &outline {
            Some(outline) => outline.stamp == mail.stamp,
            None => self.examine(&mail.mailbox).await?.uid_validity == mail.uid_validity,
        };
        if is_same_message { Ok(outline) } else { Err(Error::Gone) }
    }

    /// One of the [`Outline::parts`], with its header, as if it were a message. None if the server refuses it, or sends
    /// clearly less than it has described.
    pub async fn download_part(&mut self, outline: &Outline, index: usize) -> Result<Option<Vec<u8>>> {
        let (part, section) = (&outline.parts[index], outline.skeleton.parts()[index].body_section);
        if part.size > u64::from(MAX_MESSAGE_MB) << 20 {
            return Err(Error::TooLarge { limit_mb: MAX_MESSAGE_MB });
        }
        let output = unless_refused(self.fetch(outline.uid, &format!("BODY.PEEK[{section}]")).await)?;
        let body = output.as_ref().and_then(|output| output.section(outline.uid, section));
        // No encoding makes a body smaller.
        let body = body.filter(|body| !body.is_empty() && body.len() as u64 >= part.size - part.size / 10);
        Ok(body.map(|body| [part.header.trim_ascii_end(), b"\r\n\r\n", body].concat()))
    }

    /// Fetches the given items of each message, in one round trip, and gives what came by the name of its folder. A
    /// folder that does not open, or has been renumbered, is left out. It fails only if the connection does.
    async fn fetch_each<'a>(
        &mut self,
        wanted: impl Iterator<Item = (Position<'a>, String)>,
    ) -> Result<BTreeMap<&'a str, CommandOutput>> {
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for (at, items) in wanted {
            by_folder.entry((at.wire_name, at.uid_validity)).or_default().push(self.fetch_command(&[at.uid], &items));
        }
        let folders = Vec::from_iter(by_folder.keys().copied());
        let commands = by_folder.into_iter().map(|((wire_name, _), commands)| (wire_name, commands));
        let Partial { got: visits, failure } = self.visit(commands.collect()).await;
        failure.map_or(Ok(()), Err)?;
        let output = |((wire_name, uid_validity), visit): (_, FolderVisit)| {
            Some((wire_name, visit.output_if_numbered(uid_validity)?))
        };
        Ok(folders.into_iter().zip(visits).filter_map(output).collect())
    }
}
