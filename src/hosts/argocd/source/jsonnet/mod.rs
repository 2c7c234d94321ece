//! Evaluates a Jsonnet file as Argo CD does, with imports confined to the repository.

mod errors;
mod limits;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::program::{
    Callbacks, EvalStackTraceItem, ImportError, NativeError, Program, Thunk, Value,
};
use rsjsonnet_lang::span::{SpanContextId, SpanId};

use super::settings::{JsonnetSettings, JsonnetVariable};
use super::site::RenderSite;
use crate::input::{self, Folder};
use crate::stream::Source;

struct Importer<'a, 'p> {
    folder: &'a Folder,
    libraries: Vec<PathBuf>,
    files: HashMap<SpanContextId, Source>,
    loaded: HashMap<PathBuf, Thunk<'p>>,
    /// Why an import has failed, which the evaluator has no place for.
    failure: Option<anyhow::Error>,
}

pub(super) fn evaluate(
    site: &RenderSite,
    settings: &JsonnetSettings,
    path: &Path,
) -> Result<Source> {
    let (site, settings, file) = (site.clone(), settings.clone(), path.to_owned());
    let evaluated = limits::within_limits(move || Ok(evaluate_freely(&site, &settings, &file)));
    evaluated.with_context(|| path.display().to_string())?
}

fn evaluate_freely(site: &RenderSite, settings: &JsonnetSettings, path: &Path) -> Result<Source> {
    let libraries =
        settings.libs.iter().map(|name| site.folder.resolve_in_repository(&format!("/{name}")));
    let libraries = [Ok(PathBuf::new())].into_iter().chain(libraries).collect::<Result<_>>()?;
    let arena = Arena::new();
    let mut program = Program::new(&arena);
    let mut importer = Importer {
        folder: &site.folder,
        libraries,
        files: HashMap::new(),
        loaded: HashMap::new(),
        failure: None,
    };
    let external = variables(site, &mut program, &settings.ext_vars)?;
    let arguments = variables(site, &mut program, &settings.tlas)?;
    HashMap::<_, _>::from_iter(external)
        .iter()
        .for_each(|(name, value)| program.add_ext_var(*name, value));

    let file = importer.load(&mut program, path)?;
    let json =
        program.eval_value(&file, &mut importer).and_then(|value| match value.is_function() {
            true => program.eval_call(&file, &[], &arguments, &mut importer),
            false => Ok(value),
        });
    let json = json.and_then(|value| program.manifest_json(&value, false));
    let name = path.display().to_string();
    let json = json.map_err(|error| {
        let place = errors::places(&error).find_map(|span| importer.place(&program, span));
        let cause = importer.failure.take().unwrap_or_else(|| anyhow!(errors::cause(&error)));
        cause.context(place.unwrap_or_else(|| name.clone()))
    })?;
    let objects = match serde_json::from_str(&json).with_context(|| name.clone())? {
        serde_json::Value::Array(objects) => objects,
        object => vec![object],
    };
    let text =
        objects.iter().map(|object| format!("---\n{}", crate::yaml::block(object))).collect();
    Ok(Source { name: format!("the output of {name}"), text, is_file: false })
}

fn variables<'p>(
    site: &RenderSite,
    program: &mut Program<'p>,
    given: &[JsonnetVariable],
) -> Result<Vec<(InternedStr<'p>, Thunk<'p>)>> {
    let mut variables = Vec::new();
    for JsonnetVariable { name, value, code } in given {
        let text = site.variables.expand(value);
        let thunk = if *code {
            let (context, _) = program.span_manager_mut().insert_source_context(text.len());
            let loaded = program.load_source(context, text.as_bytes(), true, name).ok();
            loaded.with_context(|| format!("the variable {name} is not valid Jsonnet"))?
        } else {
            program.value_to_thunk(&Value::string(&text))
        };
        variables.push((program.intern_str(name), thunk));
    }
    Ok(variables)
}

impl<'p> Importer<'_, 'p> {
    fn load(&mut self, program: &mut Program<'p>, path: &Path) -> Result<Thunk<'p>> {
        let real = path.canonicalize()?;
        if let Some(loaded) = self.loaded.get(&real) {
            return Ok(loaded.clone());
        }
        let file = input::read_file(path)?;
        let (context, _) = program.span_manager_mut().insert_source_context(file.text.len());
        let loaded = program.load_source(context, file.text.as_bytes(), true, &file.name);
        self.files.insert(context, file);
        let loaded = loaded.map_err(|error| {
            let place = self.place(program, errors::place_of_bad_syntax(&error));
            anyhow!("{}: this is not valid Jsonnet", place.unwrap_or_default())
        })?;
        self.loaded.insert(real, loaded.clone());
        Ok(loaded)
    }

    /// The file and the line. `None` inside Jsonnet's own library.
    fn place(&self, program: &Program, span: SpanId) -> Option<String> {
        let (context, start, _) = program.span_manager().get_span(span);
        let Source { name, text, .. } = self.files.get(&context)?;
        let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        Some(format!("{name}, line {line}"))
    }

    /// Beside the importing file, or else in the last library that has it.
    fn find(&self, program: &Program, from: SpanId, name: &str) -> Result<PathBuf> {
        let importing = self.files.get(&program.span_manager().get_span(from).0);
        let libraries = self.libraries.iter().rev().map(PathBuf::as_path);
        let mut folders =
            importing.and_then(|file| Path::new(&file.name).parent()).into_iter().chain(libraries);
        let found = folders.find_map(|folder| self.folder.resolve(&folder.join(name)).ok());
        found.with_context(|| {
            format!("the import {name} is missing, or leads out of the repository")
        })
    }

    fn or_fail<T>(&mut self, result: Result<T>) -> Result<T, ImportError> {
        result.map_err(|error| self.failure = Some(error)).or(Err(ImportError))
    }
}

impl<'p> Callbacks<'p> for Importer<'_, 'p> {
    fn import(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        name: &str,
    ) -> Result<Thunk<'p>, ImportError> {
        let loaded = self.find(program, from, name).and_then(|path| self.load(program, &path));
        self.or_fail(loaded)
    }

    fn import_str(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        name: &str,
    ) -> Result<String, ImportError> {
        self.or_fail(
            self.find(program, from, name).and_then(|path| Ok(input::read_file(&path)?.text)),
        )
    }

    fn import_bin(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        name: &str,
    ) -> Result<Vec<u8>, ImportError> {
        self.or_fail(self.find(program, from, name).and_then(|path| Ok(std::fs::read(path)?)))
    }

    /// A trace can hold any value, so it is not shown.
    fn trace(&mut self, _: &mut Program<'p>, _: &str, _: &[EvalStackTraceItem]) {}

    /// Argo CD has no native functions.
    fn native_call(
        &mut self,
        _: &mut Program<'p>,
        _: InternedStr<'p>,
        _: &[Value<'p>],
    ) -> Result<Value<'p>, NativeError> {
        Err(NativeError)
    }
}
