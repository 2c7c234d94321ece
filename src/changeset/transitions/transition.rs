//! What the apply does to one object.

use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::Value;

use crate::catalog::Type;
use crate::changeset::applier::pruning::is_ignored_by_flux;
use crate::changeset::live::ownership::Owners;
use crate::changeset::live::unknown::DoWithout;
use crate::changeset::update::UpdateResult;
use crate::changeset::{
    Applier, Cause, DeletionCause, HelmSettings, HelmVerb, Known, Live, LiveState, Method, Reply,
    Role, Tool, Turn, Unknown, Update,
};
use crate::manifest::{Identity, Kind, Object, Tracer, keys};

#[derive(Debug, Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Recreate,
    Delete,
    /// It is in the stream, but the applier passes it over.
    Skip,
}

/// The desired object is not in here, since guards go on fixing it.
pub struct Transition {
    pub identity: Identity,
    pub action: Known<Action>,
    pub method: Known<Method>,
    pub role: Role,
    pub turn: Turn,
    /// `None` unless the API server has been asked.
    pub reply: Option<Known<Reply>>,
    /// For this object, which may differ from the run's.
    pub(in crate::changeset) applier: Applier,
    live: Known<Option<Rc<Live>>>,
    /// The object in Helm's last manifest.
    pub(in crate::changeset) released: Known<Option<Rc<Live>>>,
    pub(in crate::changeset) pruned_for: Option<DeletionCause>,
    /// Helm installs a new release, and takes over the objects that exist.
    is_taken_by_an_install: bool,
    /// From the CRD of a custom resource.
    schema: Option<Rc<Value>>,
    pub(in crate::changeset) outcome: OnceCell<UpdateResult>,
    /// The `edits` of the desired object that `outcome` is for.
    edits: usize,
}

impl Transition {
    /// `position` is the object's place in the stream.
    pub(in crate::changeset) fn to(
        desired: &Object,
        position: usize,
        applier: &Applier,
        state: &LiveState,
    ) -> Self {
        let live = live_version(desired, state);
        let existing = live.clone().if_known("the action is then unknown too").flatten();
        // `--applier kubectl` stands for Argo CD too, and only the live object shows which it is.
        let is_argo_cds =
            applier.tool == Tool::ArgoCd || existing.as_deref().is_some_and(is_tracked_by_argo_cd);
        let existing = existing.as_ref().map(|live| &live.object);
        let own = if is_argo_cds { applier.by_sync_options(desired, existing) } else { None };

        let own = own.unwrap_or_else(|| applier.clone());
        let is_in_chart_crds =
            own.helm().is_some_and(|helm| !helm.updates_crds) && desired.is_in_chart_crds;
        let role = match live {
            Ok(Some(_)) if is_in_chart_crds => Role::Idle,
            _ if is_passed_over(desired, existing, applier) => Role::Idle,
            _ => Role::of(desired, &own, !matches!(state.release(), Ok(None))),
        };
        let action = live.clone().map(|live| match (live, role) {
            (None, _) => Action::Create,
            (_, Role::Hook(hook)) if hook.deletes_first => Action::Recreate,
            _ if own.forces(desired, existing) => Action::Recreate,
            _ => Action::Update,
        });
        let action = if role == Role::Idle { Ok(Action::Skip) } else { action };
        let turn = role.turn(desired, &applier.tool, position);
        Self {
            role,
            turn,
            edits: desired.edits,
            ..Self::new(&desired.identity, action, live, own, state)
        }
    }

    /// `None` if the object is gone already, or Helm is told to keep it.
    pub(in crate::changeset) fn deletion(
        previous: &Live,
        applier: &Applier,
        state: &LiveState,
    ) -> Option<Self> {
        let live = live_version(&previous.object, state);
        // An uninstall goes by the stored manifest, and an upgrade by the live object.
        let is_uninstall = applier.verb() == Some(HelmVerb::Uninstall);
        let is_deleted = live.clone().and_then(|live| {
            let Some(live) = live.as_deref() else { return Ok(false) };
            let marked = if is_uninstall { previous } else { live };
            let policy = marked.annotation(keys::HELM_RESOURCE_POLICY)?.unwrap_or_default();
            Ok(policy != "keep" && !(is_uninstall && policy.trim().eq_ignore_ascii_case("keep")))
        });
        let action =
            is_deleted.map(|is_deleted| is_deleted.then_some(Action::Delete)).transpose()?;
        Some(Self::new(previous.identity(), action, live, applier.clone(), state))
    }

    /// The deletion of a live object that another applier than Helm counts as its own.
    pub(in crate::changeset) fn pruning(
        live: &Rc<Live>,
        cause: DeletionCause,
        applier: &Applier,
        state: &LiveState,
    ) -> Self {
        let transition = Self::new(
            live.identity(),
            Ok(Action::Delete),
            Ok(Some(live.clone())),
            applier.clone(),
            state,
        );
        Self { pruned_for: Some(cause), ..transition }
    }

    fn new(
        identity: &Identity,
        action: Known<Action>,
        live: Known<Option<Rc<Live>>>,
        applier: Applier,
        state: &LiveState,
    ) -> Self {
        let method = applier.method.map(Ok).unwrap_or_else(|| {
            let is_server_side = state.release()?.is_none_or(|release| release.is_server_side);
            Ok(if is_server_side { Method::ServerSide } else { Method::ClientSide })
        });
        let released = state.release().map(|release| release?.objects.get(identity).cloned());
        let takes_ownership = applier.helm().is_some_and(|helm| helm.takes_ownership);
        Self {
            is_taken_by_an_install: takes_ownership && matches!(state.release(), Ok(None)),
            identity: identity.clone(),
            action,
            method,
            role: Role::Ordinary,
            turn: Turn::default(),
            reply: None,
            applier,
            live,
            released,
            pruned_for: None,
            schema: None,
            outcome: OnceCell::new(),
            edits: 0,
        }
    }

    pub(in crate::changeset) fn refresh(&mut self, desired: &Object) {
        if self.edits != desired.edits {
            self.edits = desired.edits;
            self.outcome.take();
        }
    }

    pub(in crate::changeset) fn learn_schema(&mut self, schema: Option<Rc<Value>>) {
        self.schema = schema;
        self.outcome.take();
    }

    pub fn live(&self) -> Known<Option<&Live>> {
        self.live.as_ref().map(Option::as_deref).map_err(Unknown::clone)
    }

    /// The live object, if all of it is known.
    pub fn whole_live(&self) -> Known<Option<&Object>> {
        self.live()?.map(Live::whole).transpose()
    }

    /// Whether the apply is known to create the object. False if live state does not tell.
    pub fn creates(&self) -> bool {
        matches!(self.action, Ok(Action::Create))
    }

    /// The object as Helm's last manifest has it.
    pub fn released(&self) -> Known<Option<&Live>> {
        self.released.as_ref().map(Option::as_deref).map_err(Unknown::clone)
    }

    /// `desired` over its live version; `None` if it is new, or is made anew each time.
    pub fn update<'a>(&'a self, desired: &'a Object) -> Known<Option<Update<'a>>> {
        let is_updated =
            self.role == Role::Ordinary && !matches!(self.action, Ok(Action::Recreate));
        if is_updated { self.laid_over_live(desired) } else { Ok(None) }
    }

    /// Whether the applier would delete the object and create it again, if its update is invalid.
    pub fn may_recreate(&self, desired: &Object) -> bool {
        let live = self.live().if_known("the action is then unknown too").flatten();
        let live = live.map(|live| &live.object);
        live.is_some() && self.role == Role::Ordinary && self.applier.may_recreate(desired, live)
    }

    /// `desired` as an update of its live version, even if the applier makes it anew.
    pub(in crate::changeset) fn laid_over_live<'a>(
        &'a self,
        desired: &'a Object,
    ) -> Known<Option<Update<'a>>> {
        let Some(live) = self.live()? else { return Ok(None) };
        let previous = match self.released.as_ref().map_err(Unknown::clone)? {
            Some(released) => released.root(),
            None if self.applier.is_helm() => live.view(&Value::Null),
            None => live.last_applied(),
        };
        let method = self.method.clone()?;
        if method == Method::ServerSide {
            let withheld = |_| Cause::Withheld("field ownership".into(), live.identity().clone());
            live.root().at("metadata.managedFields").read().map_err(withheld)?;
        }
        Ok(Some(Update {
            object: desired,
            live,
            method,
            its_type: self.schema.as_deref().map_or_else(|| Type::of(desired), Type::Resource),
            applier: &self.applier,
            previous,
            owners: Owners::of(&live.object),
            reply: self.accepted().filter(|_| self.role == Role::Ordinary),
            outcome: &self.outcome,
            tracer: Tracer::default(),
            is_taken_by_an_install: self.is_taken_by_an_install,
        }))
    }

    /// The object as the API server would store it, if it has said so. That outranks the model.
    pub fn accepted(&self) -> Option<&Live> {
        if let Some(Ok(Reply::Accepted(stored))) = &self.reply { Some(stored) } else { None }
    }

    /// Whether server-side apply will stop at another manager's field.
    pub fn can_conflict(&self) -> Known<bool> {
        Ok(!self.applier.force_conflicts && self.method.clone()? == Method::ServerSide)
    }

    /// Whether the previous record is kept apart from the object, where no one else writes to it.
    pub fn has_own_record(&self) -> bool {
        self.applier.is_helm()
    }

    /// Whether Helm 3 would stop a rollback at this object, which exists but is not in the last revision.
    pub fn stops_a_rollback(&self) -> Known<bool> {
        let is_old_rollback = self
            .applier
            .helm()
            .is_some_and(|helm| helm.is_version(3) && helm.verb == HelmVerb::Rollback);
        Ok(is_old_rollback
            && self.role == Role::Ordinary
            && self.released()?.is_none()
            && self.live()?.is_some())
    }

    /// The release that Helm 3 would fail to install, since it creates this Namespace twice.
    pub fn namespace_made_twice(&self, namespace: Option<&str>) -> Known<Option<&str>> {
        let is_its_own = self.identity.is(Kind::NAMESPACE)
            && namespace == Some(&self.identity.name)
            && self.role == Role::Ordinary;
        let Some(helm) = self.applier.helm().filter(|helm| helm.is_version(3) && is_its_own) else {
            return Ok(None);
        };
        Ok(self.live()?.is_none().then_some(&helm.release))
    }

    /// The release that cannot take the object in, since it exists outside it.
    pub fn outside_release(&self, namespace: Option<&str>) -> Known<Option<&str>> {
        let Tool::Helm(HelmSettings { release, verb, takes_ownership: false, .. }) =
            &self.applier.tool
        else {
            return Ok(None);
        };
        if self.role != Role::Ordinary
            || *verb == HelmVerb::Rollback
            || self.released.clone()?.is_some()
        {
            return Ok(None);
        }
        let Some(live) = self.live()? else { return Ok(None) };
        let is_inside = live.root().at("metadata.labels").get(keys::MANAGED_BY).str()?
            == Some("Helm")
            && live.annotation(keys::HELM_RELEASE_NAME)? == Some(release)
            && (namespace.is_none() || live.annotation(keys::HELM_RELEASE_NAMESPACE)? == namespace);
        Ok((!is_inside).then_some(release))
    }
}

/// Flux cannot be judged on a Secret that only it can decrypt.
fn is_passed_over(desired: &Object, live: Option<&Object>, applier: &Applier) -> bool {
    let is_left_by_flux = || {
        [Some(desired), live].into_iter().flatten().any(is_ignored_by_flux)
            || (live.is_some() && desired.has_mark(keys::FLUX_APPLY, "IfNotPresent"))
            || desired.root().has("sops")
    };
    (applier.tool == Tool::Flux && is_left_by_flux())
        || applier.pruning.as_ref().is_some_and(|pruning| pruning.skips(desired))
}

fn live_version(object: &Object, state: &LiveState) -> Known<Option<Rc<Live>>> {
    Ok(state.version_of(object)?.cloned())
}

fn is_tracked_by_argo_cd(live: &Live) -> bool {
    let metadata = &live.object.value()["metadata"];
    metadata["annotations"][keys::ARGO_TRACKING_ID].is_string()
        || metadata["labels"][keys::ARGO_INSTANCE].is_string()
}
