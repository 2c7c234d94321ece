//! Some workloads, and which of them a Service selects.

use std::collections::HashMap;

use serde_json::Value;

use super::Workload;
use crate::catalog::{Catalog, pods};
use crate::manifest::Field;

pub struct Roster<'a> {
    pub all: Vec<Workload<'a>>,
    /// Positions in `all`, by each label of their pods.
    by_label: HashMap<(&'a str, &'a Value), Vec<usize>>,
    catalog: &'a Catalog,
}

impl<'a> Roster<'a> {
    pub fn new(all: Vec<Workload<'a>>, catalog: &'a Catalog) -> Self {
        let mut by_label = HashMap::<_, Vec<_>>::new();
        for (position, workload) in all.iter().enumerate() {
            for pod in pods(workload.object, catalog) {
                for (key, value) in pod.labels.entries() {
                    by_label.entry((key, value.value)).or_default().push(position);
                }
            }
        }
        Self { all, by_label, catalog }
    }

    /// Positions in `all`, in rising order.
    pub fn selected_by(&self, selector: &Field<'a>) -> Vec<usize> {
        let with_label = |(key, value): (&'a str, Field<'a>)| {
            self.by_label.get(&(key, value.value)).map_or(&[][..], Vec::as_slice)
        };
        let fewest = selector.entries().map(with_label).min_by_key(|found| found.len());
        let mut selected = fewest.unwrap_or_default().to_vec();
        selected.retain(|&position| self.all[position].is_selected_by(selector, self.catalog));
        selected
    }
}
