//! Finds the objects of a list by a key, so that no guard goes through it once for each object.

use std::cell::RefCell;
use std::collections::HashMap;

use itertools::Itertools;

use crate::changeset::Known;

type Positions = HashMap<String, Vec<usize>>;

/// Each index is built when it is first asked, and is known by its list and by what it goes by.
#[derive(Default)]
pub struct Indexes(RefCell<HashMap<(String, &'static str), Known<Positions>>>);

impl Indexes {
    pub fn find<'a, T>(
        &self,
        name: (String, &'static str),
        items: &'a [T],
        keys_of: impl Fn(&'a T) -> Known<Vec<String>>,
        key: &str,
    ) -> Known<Vec<&'a T>> {
        if !self.0.borrow().contains_key(&name) {
            // All are asked before any fails, so that what they lack is fetched in one round.
            let keys =
                items.iter().map(keys_of).collect_vec().into_iter().collect::<Known<Vec<_>>>();
            let placed =
                |(at, keys): (usize, Vec<String>)| keys.into_iter().map(move |key| (key, at));
            let index =
                keys.map(|keys| keys.into_iter().enumerate().flat_map(placed).into_group_map());
            self.0.borrow_mut().insert(name.clone(), index);
        }
        let indexes = self.0.borrow();
        let positions =
            indexes[&name].as_ref().map_err(Clone::clone)?.get(key).into_iter().flatten();
        Ok(positions.dedup().map(|&at| &items[at]).collect())
    }
}
