//! Where a message can be moved.

use crate::role::Role;

/// A folder that a message can be moved into.
#[derive(Debug, Clone)]
pub struct MoveTarget {
    pub wire_name: String,
    pub role: Option<Role>,
}

/// A folder that mail may be deleted into, since it has no other job. A provider empties its own trash by itself.
#[derive(Debug, Clone)]
pub struct TrashTarget(MoveTarget);

impl TrashTarget {
    /// Fails with the role that rules the folder out.
    pub fn new(folder: MoveTarget) -> Result<Self, Role> {
        match folder.role {
            Some(role) => Err(role),
            None => Ok(Self(folder)),
        }
    }

    pub fn folder(&self) -> &MoveTarget {
        &self.0
    }
}
