//! The storage calls, as the simulated disk answers them.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard};

use bytes::Bytes;

use super::content::Content;
use super::disk::SimDisk;
use super::faults::Operation;
use super::names::{Node, normalise};
use super::state::{State, Verdict};
use super::survival::{Lottery, Survival};
use crate::error::is_out_of_space;
use crate::storage::{Storage, StorageFile};

impl SimDisk {
    fn call(
        &self,
        operation: Operation,
        path: &Path,
    ) -> io::Result<(MutexGuard<'_, State>, PathBuf)> {
        let path = normalise(path);
        let (state, verdict) = self.begin(operation, &path)?;
        verdict.map(|()| (state, path))
    }

    fn begin(
        &self,
        operation: Operation,
        path: &Path,
    ) -> io::Result<(MutexGuard<'_, State>, Verdict)> {
        let hook = self.state().hook.clone();
        hook.map_or(Ok(()), |hook| hook(operation, path))?;
        let mut state = self.state();
        let verdict = state.begin(operation, path)?;
        Ok((state, verdict))
    }

    fn handle(&self, state: &mut State, id: u64, is_writable: bool) -> Box<dyn StorageFile> {
        *state.handles.entry(id).or_default() += 1;
        Box::new(SimFile {
            disk: self.clone(),
            id,
            is_writable,
        })
    }

    fn open_existing(&self, path: &Path, is_writable: bool) -> io::Result<Box<dyn StorageFile>> {
        let (mut state, path) = self.call(Operation::Open, path)?;
        let id = state.machine.names.file(&path)?;
        Ok(self.handle(&mut state, id, is_writable))
    }
}

fn create_file(state: &mut State, path: &Path) -> io::Result<u64> {
    let id = state.machine.add(Content::default());
    state
        .machine
        .names
        .change(None, Some((path, Node::File(id))))?;
    Ok(id)
}

fn remove_file(state: &mut State, path: &Path) -> io::Result<()> {
    state.machine.names.file(path)?;
    state.machine.names.change(Some(path), None)
}

impl Storage for SimDisk {
    fn create_dir(&self, path: &Path) -> io::Result<()> {
        let (mut state, path) = self.call(Operation::CreateDir, path)?;
        match state.machine.names.node(&path) {
            Some(_) => Err(ErrorKind::AlreadyExists.into()),
            None => state
                .machine
                .names
                .change(None, Some((&path, Node::Directory))),
        }
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<String>> {
        let (state, directory) = self.call(Operation::List, directory)?;
        state.machine.names.list(&directory)
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        let (mut state, path) = self.call(Operation::Create, path)?;
        if state.machine.names.node(&path).is_some() {
            remove_file(&mut state, &path)?;
        }
        let id = create_file(&mut state, &path)?;
        Ok(self.handle(&mut state, id, true))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        self.open_existing(path, false)
    }

    fn open_writable(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        self.open_existing(path, true)
    }

    fn map(&self, path: &Path) -> io::Result<Bytes> {
        let (mut state, path) = self.call(Operation::Map, path)?;
        let id = state.machine.names.file(&path)?;
        Ok(Bytes::from_owner(Mapped(
            state.machine.content(id).cached.clone(),
        )))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let ((mut state, to), from) = (self.call(Operation::Rename, to)?, normalise(from));
        let id = state.machine.names.file(&from)?;
        if state.machine.names.node(&to) == Some(Node::Directory) {
            return Err(ErrorKind::IsADirectory.into());
        }
        state
            .machine
            .names
            .change(Some(&from), Some((&to, Node::File(id))))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        let (mut state, path) = self.call(Operation::Remove, path)?;
        remove_file(&mut state, &path)
    }

    fn sync_dir(&self, directory: &Path) -> io::Result<()> {
        let (mut state, directory) = self.call(Operation::SyncDir, directory)?;
        state.machine.names.sync(&directory)?;
        state.drop_unreachable_files();
        Ok(())
    }

    fn try_lock(&self, path: &Path) -> io::Result<Option<Box<dyn Send + Sync>>> {
        let (mut state, path) = self.call(Operation::Lock, path)?;
        if state.machine.names.node(&path).is_none() {
            create_file(&mut state, &path)?;
        }
        let is_ours = state.locks.insert(path.clone());
        Ok(is_ours.then(|| {
            Box::new(SimLock {
                disk: self.clone(),
                path,
            }) as _
        }))
    }

    fn random_u64(&self) -> u64 {
        self.state().machine.rng.u64(..)
    }
}

struct Mapped(Arc<Vec<u8>>);

impl AsRef<[u8]> for Mapped {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

struct SimLock {
    disk: SimDisk,
    path: PathBuf,
}

impl Drop for SimLock {
    fn drop(&mut self) {
        self.disk.state().locks.remove(&self.path);
    }
}

struct SimFile {
    disk: SimDisk,
    id: u64,
    is_writable: bool,
}

impl SimFile {
    fn call(&self, operation: Operation) -> io::Result<(MutexGuard<'_, State>, Verdict)> {
        if operation.can_change_disk() && !self.is_writable {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let path = self.disk.state().path_of(self.id);
        self.disk.begin(operation, &path)
    }

    fn call_atomic(&self, operation: Operation) -> io::Result<MutexGuard<'_, State>> {
        let (state, verdict) = self.call(operation)?;
        verdict.map(|()| state)
    }
}

/// How many of `count` bytes one call transfers.
fn transfer(state: &mut State, count: usize) -> usize {
    let is_short = state.faults.has_short_writes && count > 1 && state.machine.rng.bool();
    if is_short {
        state.machine.rng.u64(1..count as u64) as usize
    } else {
        count
    }
}

impl StorageFile for SimFile {
    fn size_bytes(&self) -> io::Result<u64> {
        Ok(self
            .call_atomic(Operation::Size)?
            .machine
            .content(self.id)
            .cached
            .len() as u64)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut state = self.call_atomic(Operation::Read)?;
        let cached = state.machine.content(self.id).cached.clone();
        let rest = cached.get(offset as usize..).unwrap_or_default();
        let count = transfer(&mut state, rest.len().min(buffer.len()));
        buffer[..count].copy_from_slice(&rest[..count]);
        Ok(count)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize> {
        let (mut state, verdict) = self.call(Operation::Write)?;
        let size_bytes = state.machine.content(self.id).cached.len() as u64;
        let room = size_bytes
            .saturating_add(state.machine.free_bytes())
            .saturating_sub(offset);
        let fitting = room.min(bytes.len() as u64);
        let count = match &verdict {
            Ok(()) if fitting == 0 && !bytes.is_empty() => {
                return Err(ErrorKind::StorageFull.into());
            }
            Ok(()) => transfer(&mut state, fitting as usize),
            Err(error) if is_out_of_space(error.kind()) => 0,
            Err(_) if state.machine.rng.bool() => fitting as usize,
            Err(_) => state.machine.rng.u64(..=fitting) as usize,
        };
        if count > 0 {
            state
                .machine
                .content(self.id)
                .write(&bytes[..count], offset as usize);
        }
        verdict.map(|()| count)
    }

    fn set_size(&self, size_bytes: u64) -> io::Result<()> {
        let machine = &mut self.call_atomic(Operation::SetSize)?.machine;
        if size_bytes.saturating_sub(machine.content(self.id).cached.len() as u64)
            > machine.free_bytes()
        {
            return Err(ErrorKind::StorageFull.into());
        }
        machine.content(self.id).set_size(size_bytes as usize);
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        let hang = self.disk.state().faults.hang.take();
        hang.iter().for_each(|gate| gate.pass());
        let (mut state, verdict) = self.call(Operation::Sync)?;
        if verdict.is_ok() {
            state.machine.content(self.id).sync();
        } else {
            let mut lottery = Lottery::new(Survival::Random(state.machine.rng.u64(..)));
            state.machine.content(self.id).fail_sync(&mut lottery);
        }
        verdict
    }
}

impl Drop for SimFile {
    fn drop(&mut self) {
        self.disk.state().handles.retain(|&id, count| {
            *count -= usize::from(id == self.id);
            *count > 0
        });
    }
}
