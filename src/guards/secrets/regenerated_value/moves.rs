//! Follows a value that moves: to another key or Secret, from env into a Secret, or back. The
//! container that reads the value shows where it was before.

use std::cell::OnceCell;
use std::collections::HashMap;

use itertools::Itertools;

use crate::catalog::{Binding, Slot, ValueSource, bindings, data_value, images, program};
use crate::changeset::{DoWithout, Known, Live};
use crate::generated::Generated;
use crate::guards::GuardContext;
use crate::manifest::{Field, Identity, Kind, Object, ObjectId, PointerBuf};

pub struct Moves<'a> {
    context: GuardContext<'a>,
    workloads: Vec<Consumer<'a>>,
    readers: HashMap<ValueHome, Vec<ValueReader<'a>>>,
    /// The workloads that are deleted. This is worked out on first use.
    deleted: OnceCell<Known<HashMap<Job<'a>, Vec<&'a Live>>>>,
}

/// A workload's namespace, and the programs that it runs.
type Job<'a> = (Option<&'a str>, Vec<&'a str>);

/// Where the render has a value.
#[derive(PartialEq, Eq, Hash)]
enum ValueHome {
    Literal(ObjectId, PointerBuf),
    Key(Identity, String),
    AllKeys(Identity),
}

struct ValueReader<'a> {
    /// An index into `Moves::workloads`.
    workload: usize,
    container: &'a str,
    place: Slot,
}

struct Consumer<'a> {
    object: &'a Object,
    /// What its pods read today. This is worked out on first use.
    before: OnceCell<Known<Option<Before<'a>>>>,
}

struct Before<'a> {
    object: &'a Object,
    single: HashMap<Slot, Vec<Binding<'a>>>,
    wholesale: Vec<Binding<'a>>,
}

impl<'a> Moves<'a> {
    pub fn new(context: &GuardContext<'a>) -> Self {
        let mut moves = Self {
            context: *context,
            workloads: Vec::new(),
            readers: HashMap::new(),
            deleted: OnceCell::new(),
        };
        for object in context.objects.iter().filter(|object| !object.is_hook()) {
            let workload = moves.workloads.len();
            for Binding { container, place, source } in bindings(object, context.catalog) {
                let origin = match source {
                    ValueSource::Literal(field) => ValueHome::Literal(object.id, field.pointer),
                    ValueSource::Key(holder, key) => ValueHome::Key(holder, key.into()),
                    ValueSource::AllKeys(holder) => ValueHome::AllKeys(holder),
                };
                moves.readers.entry(origin).or_default().push(ValueReader {
                    workload,
                    container,
                    place,
                });
            }
            moves.workloads.push(Consumer { object, before: OnceCell::new() });
        }
        moves
    }

    /// The different values that the readers of `generated` get today, from a place that goes away.
    pub fn earlier_values(&self, generated: &Generated) -> Known<Vec<Vec<u8>>> {
        let Generated { object, field, .. } = generated;
        let key = field.key();
        let is_data = matches!(object.identity.kind(), Kind::SECRET | Kind::CONFIG_MAP);
        if is_data && self.has_live_key(object, &key) {
            return Ok(Vec::new());
        }
        let by_name = self
            .readers_of(ValueHome::Literal(object.id, field.pointer.clone()))
            .chain(self.readers_of(ValueHome::Key(object.identity.clone(), key.clone())));
        let by_name = by_name.map(|reader| (reader, reader.place.clone()));
        let wholesale = self
            .readers_of(ValueHome::AllKeys(object.identity.clone()))
            .map(|reader| (reader, reader.place.with_key(&key)));
        // All are asked before any fails, so that what they need is fetched in one round.
        let values = by_name
            .chain(wholesale)
            .map(|(reader, place)| self.earlier_value(reader, &place))
            .collect_vec();
        let values: Vec<_> = values.into_iter().flatten_ok().try_collect()?;
        let spelled = |value: Vec<u8>| if is_data { value } else { as_literal(value) };
        Ok(values.into_iter().filter(|value| !value.is_empty()).map(spelled).unique().collect())
    }

    fn readers_of(&self, origin: ValueHome) -> impl Iterator<Item = &ValueReader<'a>> {
        self.readers.get(&origin).into_iter().flatten()
    }

    fn has_live_key(&self, object: &Object, key: &str) -> bool {
        let has_key = self.context.changes.of(object).live().and_then(|live| {
            live.map_or(Ok(false), |live| live.root().get("data").get(key).has_content())
        });
        has_key.if_known("the value is then sought in more places") == Some(true)
    }

    fn earlier_value(&self, reader: &ValueReader, place: &Slot) -> Known<Option<Vec<u8>>> {
        let Some(before) = self.before(reader.workload)? else { return Ok(None) };
        let single = before.single.get(place).into_iter().flatten();
        let all = before.wholesale.iter().chain(single).collect_vec();
        // A container may have been renamed.
        let is_there = all.iter().any(|binding| binding.container == reader.container);
        for binding in all
            .into_iter()
            .rev()
            .filter(|binding| !is_there || binding.container == reader.container)
        {
            let (holder, key) = match &binding.source {
                ValueSource::Literal(value) => {
                    return Ok(value.text().map(|text| text.replace("$$", "$").into()));
                }
                ValueSource::Key(holder, key) => (holder, Some(*key)),
                ValueSource::AllKeys(holder) => (holder, binding.place.key_of(place)),
            };
            let Some(key) = key else { continue };
            let Some(value) = self.live_value(holder, key)? else { continue };
            // A key that is still rendered has not moved. Its reader has only been given another.
            let stays = self
                .context
                .rendered(holder)
                .is_some_and(|holder| data_value(holder, key).is_some());
            return Ok((!stays).then_some(value));
        }
        self.in_env_file(before.object, place)
    }

    fn live_value(&self, holder: &Identity, key: &str) -> Known<Option<Vec<u8>>> {
        let live = self.context.get(holder)?.map(Live::whole).transpose()?;
        Ok(live.and_then(|holder| data_value(holder, key)))
    }

    fn before(&self, workload: usize) -> Known<Option<&Before<'a>>> {
        let Consumer { object, before } = &self.workloads[workload];
        let before = before.get_or_init(|| {
            let live = match self.context.changes.of(object).live()? {
                Some(live) => Some(live.whole()?),
                None => self.predecessor(object)?,
            };
            Ok(live.map(|object| {
                let all = bindings(object, self.context.catalog).into_iter();
                let (wholesale, single): (Vec<_>, Vec<_>) =
                    all.partition(|binding| matches!(binding.source, ValueSource::AllKeys(_)));
                let single = single.into_iter().into_group_map_by(|binding| binding.place.clone());
                Before { object, single, wholesale }
            }))
        });
        before.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// The one workload that is deleted, and that runs the same programs as the new `workload`.
    fn predecessor(&self, workload: &'a Object) -> Known<Option<&'a Object>> {
        let deleted = self.deleted.get_or_init(|| self.deleted_workloads());
        let job = self.job_of(workload);
        match deleted.as_ref().map_err(Clone::clone)?.get(&job).map(Vec::as_slice) {
            Some([only]) if !job.1.is_empty() => only.whole().map(Some),
            _ => Ok(None),
        }
    }

    fn deleted_workloads(&self) -> Known<HashMap<Job<'a>, Vec<&'a Live>>> {
        let mut found = Vec::new();
        for deletion in self.context.changes.deletions()? {
            let row = self.context.catalog.row(deletion.transition.identity.kind());
            if row.is_some_and(|row| !row.pods.is_empty())
                && let Some(live) = deletion.transition.live()?
            {
                found.push((self.job_of(live.whole()?), live));
            }
        }
        Ok(found.into_iter().into_group_map())
    }

    fn job_of(&self, workload: &'a Object) -> Job<'a> {
        let images = images(workload, self.context.catalog);
        let programs = images.iter().filter_map(Field::str).map(program).sorted().dedup();
        (workload.identity.namespace.as_deref(), programs.collect())
    }

    /// The value of a variable that an `env` rule had moved into an operator's env file.
    fn in_env_file(&self, resource: &Object, place: &Slot) -> Known<Option<Vec<u8>>> {
        let (Some(row), Slot::Variable(name)) =
            (self.context.catalog.env_file(resource.identity.kind()), place)
        else {
            return Ok(None);
        };
        let Some(secret) = row.secret.fields(&resource.root()).iter().find_map(Field::str) else {
            return Ok(None);
        };
        let file = self.live_value(&resource.identity.neighbour(Kind::SECRET, secret), &row.key)?;
        let file = String::from_utf8_lossy(file.as_deref().unwrap_or_default());
        let start = format!("export {name}=\"");
        Ok(file
            .lines()
            .find_map(|line| line.strip_prefix(&start)?.strip_suffix('"'))
            .map(Into::into))
    }

    /// If `generated` is an operator's env file, the live variables that an `env` rule now moves
    /// there count as lines of its live `text`.
    pub fn add_variables_of_an_env_file(
        &self,
        generated: &Generated,
        text: &mut String,
    ) -> Known<()> {
        for reader in self.readers_of(ValueHome::AllKeys(generated.object.identity.clone())) {
            let kind = self.workloads[reader.workload].object.identity.kind();
            let row =
                self.context.catalog.env_file(kind).filter(|row| row.key == generated.field.key());
            let Some(row) = row else { continue };
            let Some(before) = self.before(reader.workload)? else { continue };
            for variable in row.env.fields(&before.object.root()).iter().flat_map(Field::items) {
                if let Some((name, value)) =
                    variable.get("name").str().zip(variable.get("value").str())
                    && !text.contains(&format!("{name}="))
                {
                    *text += &format!("\nexport {name}=\"{value}\"\n");
                }
            }
        }
        Ok(())
    }
}

/// The kubelet expands `$(NAME)` and `$$` in the `value` of a variable.
fn as_literal(value: Vec<u8>) -> Vec<u8> {
    match str::from_utf8(&value) {
        Ok(text) if text.contains("$$") || text.contains("$(") => text.replace('$', "$$").into(),
        _ => value,
    }
}
