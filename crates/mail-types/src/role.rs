//! What a folder is for.

/// A folder's special use (RFC 6154).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Inbox,
    Sent,
    Drafts,
    Archive,
    All,
    Flagged,
    Important,
    Junk,
    Trash,
}

/// Each role with its keyword, which is also its LIST attribute, and the names that servers without attributes use.
const ROLES: [(Role, &str, &str); 9] = [
    (Role::Inbox, "inbox", ""),
    (
        Role::Sent,
        "sent",
        "sent|sent items|sent mail|sent messages|gesendet|gesendete elemente|gesendete objekte|envoyés|\
         éléments envoyés|enviados|elementos enviados|itens enviados|posta inviata|verzonden items|отправленные|\
         送信済み|送信済みアイテム|已发送|已发送邮件|보낸편지함|보낸 편지함",
    ),
    (Role::Drafts, "drafts", "drafts|draft|entwürfe|brouillons|borradores|черновики|下書き|草稿箱"),
    (Role::Archive, "archive", ""),
    (Role::All, "all", ""),
    (Role::Flagged, "flagged", ""),
    (Role::Important, "important", ""),
    (
        Role::Junk,
        "junk",
        "junk|junk email|junk e-mail|junk-e-mail|spam|spamverdacht|bulk|bulk mail|courrier indésirable|\
         correo no deseado|posta indesiderata|ongewenste e-mail|спам|迷惑メール|垃圾邮件|스팸메일함",
    ),
    (
        Role::Trash,
        "trash",
        "trash|bin|deleted|deleted items|deleted messages|papierkorb|gelöscht|gelöschte elemente|gelöschte objekte|\
         corbeille|éléments supprimés|papelera|elementos eliminados|lixeira|itens excluídos|cestino|posta eliminata|\
         prullenbak|verwijderde items|корзина|удаленные|ゴミ箱|ごみ箱|削除済みアイテム|已删除|已删除邮件|휴지통",
    ),
];

impl Role {
    pub fn keyword(self) -> &'static str {
        ROLES.iter().find(|(role, ..)| *role == self).map_or("", |(_, keyword, _)| keyword)
    }

    pub fn from_keyword(keyword: &str) -> Option<Self> {
        ROLES.iter().find(|(_, own, _)| own.eq_ignore_ascii_case(keyword)).map(|(role, ..)| *role)
    }

    /// The role that a folder's name alone suggests.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        if name == "inbox" {
            return Some(Self::Inbox);
        }
        let parents = ["inbox.", "inbox/", "[gmail]/", "[google mail]/"];
        let leaf = parents.iter().find_map(|parent| name.strip_prefix(parent)).unwrap_or(&name);
        ROLES
            .iter()
            .find(|(.., names)| !leaf.is_empty() && names.split('|').any(|own| own == leaf))
            .map(|(role, ..)| *role)
    }

    /// The provider empties these by itself, and they are searched only when asked for by name.
    pub fn is_discard(self) -> bool {
        matches!(self, Self::Junk | Self::Trash)
    }

    /// These hold no mail of their own, and show that of other folders.
    pub fn is_virtual(self) -> bool {
        matches!(self, Self::All | Self::Flagged | Self::Important)
    }
}
