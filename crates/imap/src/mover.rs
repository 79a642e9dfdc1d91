//! The only writes to a mailbox: moving one message into the trash folder or back out, and creating that folder.

use postern_mail_types::{Cursor, Error, MailRef, MoveTarget, Result, TrashTarget};

use crate::connection::{quote, unless_refused};
use crate::{Login, Reader, utf7};

const TRASH_NAME: &str = "Postern Trash";

pub struct Mover {
    reader: Reader,
}

/// A message that has just been found where it was expected.
pub struct Selected<'a> {
    mover: &'a mut Mover,
    uid: u32,
    flagged: bool,
}

impl Mover {
    /// Fails on a server without MOVE: the substitute would need STORE and EXPUNGE.
    pub async fn connect(login: &Login) -> Result<Self> {
        let reader = Reader::connect(login).await?;
        if !reader.can_move() {
            reader.log_out().await;
            return Err(Error::MoveUnsupported);
        }
        Ok(Self { reader })
    }

    pub fn reader(&mut self) -> &mut Reader {
        &mut self.reader
    }

    /// Goes on with the same connection, without the means to write.
    pub fn into_reader(self) -> Reader {
        self.reader
    }

    /// Creates the trash folder unless it is there, and returns its name.
    pub async fn create_trash_folder(&mut self) -> Result<String> {
        let wire_name = self.personal_prefix().await? + TRASH_NAME;
        if !self.reader.list().await?.iter().any(|folder| folder.wire_name == wire_name) {
            self.reader.connection.run("CREATE", &quote(&wire_name)).await?;
        }
        Ok(utf7::decode(&wire_name))
    }

    /// Courier, and Dovecot in some set-ups, refuse a folder outside `INBOX.`.
    async fn personal_prefix(&mut self) -> Result<String> {
        if !self.reader.connection.has("NAMESPACE") {
            return Ok(String::new());
        }
        let output = unless_refused(self.reader.connection.run("NAMESPACE", "").await)?;
        Ok(output.unwrap_or_default().personal_prefix)
    }

    /// Opens the message's folder, and makes sure that its UID still means it. Nothing is changed yet.
    pub async fn select(&mut self, mail: &MailRef) -> Result<Selected<'_>> {
        let open = match mail.label {
            None => self.open(&mail.mailbox).await?,
            Some(_) => self.reader.examine(&mail.mailbox).await?,
        };
        let output = self.reader.fetch_checked(mail, &open, "HEADER").await?;
        let flagged = output.about(mail.uid).any(|items| items.flags.is_some_and(|flags| flags.flagged));
        let uid = match &mail.label {
            None => mail.uid,
            Some(label) => self.select_under_label(output.gmail_id(mail.uid).ok_or(Error::Gone)?, label).await?,
        };
        Ok(Selected { mover: self, uid, flagged })
    }

    /// A Gmail message has another UID under each label, and the shadow knows only the one in All Mail.
    async fn select_under_label(&mut self, id: u64, label: &str) -> Result<u32> {
        self.open(label).await?;
        let output = self.reader.connection.run("UID SEARCH", &format!("X-GM-MSGID {id}")).await?;
        output.found.first().copied().ok_or(Error::Gone)
    }

    async fn open(&mut self, wire_name: &str) -> Result<Cursor> {
        self.reader.connection.run("SELECT", &quote(wire_name)).await?.opened()
    }
}

impl Selected<'_> {
    /// Whether the message has a star at this moment. The shadow may not know of it yet.
    pub fn is_flagged(&self) -> bool {
        self.flagged
    }

    pub async fn move_to_trash(self, trash: &TrashTarget) -> Result<()> {
        self.move_to(trash.folder()).await
    }

    pub async fn restore(self, home: &MoveTarget) -> Result<()> {
        self.move_to(home).await
    }

    /// The new UID that the server reports (COPYUID) is not used, since Yahoo pairs the UIDs wrongly.
    async fn move_to(self, target: &MoveTarget) -> Result<()> {
        let arguments = format!("{} {}", self.uid, quote(&target.wire_name));
        self.mover.reader.connection.run("UID MOVE", &arguments).await.map(drop)
    }
}
