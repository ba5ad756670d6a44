//! What a server remembers between calls: texts and their analyses, by content hash, and the last
//! result of other work on each file, by its path.
//!
//! A file is looked up by its [`Stamp`], which costs one `stat`. Any other file is read and
//! hashed, so that bytes which were only touched, moved or copied keep their analyses.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard};

use lru::LruCache;
use rustc_hash::FxBuildHasher;
use sha2::{Digest, Sha256};

use super::Text;
use super::stamp::Stamp;
use crate::edit::RelPath;
use crate::threads::lock;

const CAPACITY_BYTES: usize = 512 << 20;
const MAX_STAMPS: NonZeroUsize = NonZeroUsize::new(1 << 19).unwrap();
/// What an item is taken to weigh beyond its text.
const OVERHEAD_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ContentHash([u8; 32]);

impl ContentHash {
    pub fn of(text: &Text) -> Self {
        // A byte that is not UTF-8 reads as `_`, and must not pass for one.
        let invalid_at = text.invalid_at.unwrap_or(u32::MAX).to_le_bytes();
        Self(Sha256::new_with_prefix(invalid_at).chain_update(&*text.content).finalize().into())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Content { hash: ContentHash, kind: TypeId, variant: u64 },
    Path { path: RelPath, kind: TypeId },
}

impl Key {
    fn of<T: 'static>(hash: ContentHash, variant: impl Hash) -> Self {
        Self::Content { hash, kind: TypeId::of::<T>(), variant: FxBuildHasher.hash_one(variant) }
    }
}

struct Item {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

struct Items {
    by_key: LruCache<Key, Item, FxBuildHasher>,
    by_stamp: LruCache<Stamp, ContentHash, FxBuildHasher>,
    bytes: usize,
    capacity: usize,
}

impl Items {
    fn get<T: Send + Sync + 'static>(&mut self, key: &Key) -> Option<Arc<T>> {
        self.by_key.get(key)?.value.clone().downcast().ok()
    }

    /// An item is taken to weigh as much as the text that it was made from.
    fn put(&mut self, key: Key, value: Arc<dyn Any + Send + Sync>, text: &str) {
        let bytes = text.len() + OVERHEAD_BYTES;
        self.bytes += bytes;
        self.bytes -= self.by_key.put(key, Item { value, bytes }).map_or(0, |old| old.bytes);
        while self.bytes > self.capacity
            && let Some((_, oldest)) = self.by_key.pop_lru()
        {
            self.bytes -= oldest.bytes;
        }
    }
}

pub struct Cache(Mutex<Items>);

impl Default for Cache {
    fn default() -> Self {
        Self::with_capacity(CAPACITY_BYTES)
    }
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cache").finish_non_exhaustive()
    }
}

impl Cache {
    fn with_capacity(capacity: usize) -> Self {
        let by_key = LruCache::unbounded_with_hasher(FxBuildHasher);
        // Made with its bound, it would take the memory for all of it at once.
        let mut by_stamp = LruCache::unbounded_with_hasher(FxBuildHasher);
        by_stamp.resize(MAX_STAMPS);
        Self(Mutex::new(Items { by_key, by_stamp, bytes: 0, capacity }))
    }

    /// Analyses run outside the lock, so a panic in one leaves the items whole.
    fn items(&self) -> MutexGuard<'_, Items> {
        lock(&self.0)
    }

    pub(super) fn text(&self, stamp: &Stamp) -> Option<(Text, ContentHash)> {
        let mut items = self.items();
        let hash = *items.by_stamp.get(stamp)?;
        let text = items.get::<Text>(&Key::of::<Text>(hash, ()))?;
        Some((Text { executable: stamp.is_executable(), ..Text::clone(&text) }, hash))
    }

    /// `stamp` was taken, and had settled, before `text` was read.
    pub(super) fn keep_text(&self, stamp: Stamp, text: &Text) -> ContentHash {
        let hash = ContentHash::of(text);
        let mut items = self.items();
        items.by_stamp.put(stamp, hash);
        items.put(Key::of::<Text>(hash, ()), Arc::new(text.clone()), &text.content);
        hash
    }

    pub(super) fn analysis<T: Send + Sync + 'static>(
        &self,
        text: &Text,
        hash: ContentHash,
        variant: impl Hash,
        analyse: impl FnOnce(&Text) -> T,
    ) -> Arc<T> {
        let key = Key::of::<T>(hash, variant);
        if let Some(known) = self.items().get(&key) {
            return known;
        }
        let made = Arc::new(analyse(text));
        self.items().put(key, made.clone(), &text.content);
        made
    }

    pub(super) fn remembered<I, T>(
        &self,
        path: &RelPath,
        input: (Arc<str>, I),
        make: impl FnOnce(&(Arc<str>, I)) -> T,
    ) -> T
    where
        I: PartialEq + Send + Sync + 'static,
        T: Clone + Send + Sync + 'static,
    {
        let key = Key::Path { path: path.clone(), kind: TypeId::of::<(I, T)>() };
        let last = self.items().get::<((Arc<str>, I), T)>(&key);
        if let Some(last) = last.filter(|last| last.0 == input) {
            return last.1.clone();
        }
        let (made, text) = (make(&input), input.0.clone());
        self.items().put(key, Arc::new((input, made.clone())), &text);
        made
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Whether the analysis had to run.
    fn runs(cache: &Cache, content: &str, variant: u8) -> bool {
        let text = Text { content: content.into(), ..Text::default() };
        let ran = Cell::new(false);
        let length = cache.analysis(&text, ContentHash::of(&text), variant, |text| {
            ran.set(true);
            text.content.len()
        });
        assert_eq!(*length, content.len());
        ran.get()
    }

    #[test]
    fn an_analysis_goes_by_content_and_variant() {
        let cache = Cache::default();
        let calls = [("a", 0), ("a", 0), ("bb", 0), ("a", 1), ("a", 0)];
        let ran = calls.map(|(content, variant)| runs(&cache, content, variant));
        assert_eq!(ran, [true, false, true, true, false]);
    }

    #[test]
    fn a_result_is_remembered_until_its_file_has_another_input() {
        let cache = Cache::default();
        let runs = |(path, text, setting): (&str, &str, u8)| {
            let ran = Cell::new(false);
            let made =
                cache.remembered(&RelPath::new(path).unwrap(), (text.into(), setting), |it| {
                    ran.set(true);
                    format!("{} {}", it.0, it.1)
                });
            assert_eq!(made, format!("{text} {setting}"));
            ran.get()
        };
        let calls = [("a", "x", 0), ("b", "x", 0), ("a", "x", 0), ("a", "y", 0), ("a", "y", 1)];
        assert_eq!(calls.map(runs), [true, true, false, true, true]);
    }

    #[test]
    fn the_least_recently_used_goes_first() {
        let cache = Cache::with_capacity(2 * (1 + OVERHEAD_BYTES));
        let ran = ["a", "b", "a", "c", "a", "b"].map(|content| runs(&cache, content, 0));
        assert_eq!(ran, [true, true, false, true, false, true]);
    }
}
