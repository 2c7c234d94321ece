use crate::changeset::{Deletion, HelmVerb, Known, Live};
use crate::findings::{About, Finding, Id};
use crate::guards::{Fields, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, Kind, Object};

const ID: Id = Id::Guard(&About {
    name: "lost-address",
    summary: "A LoadBalancer Service would lose its public address",
    explanation: "The cloud releases the address when the Service is deleted, and a new Service gets \
        another one. DNS records and firewall rules then point to nothing. unclobber refuses that, also if the \
        Service only changes its type. It warns if a new Service asks for the same address. An \
        uninstall may delete the Service. Keep the old name and type, or move DNS first.",
});
const CHECK_FIRST: &str = "first check that no DNS record or firewall rule needs the address";
const ADDRESSES: &str = "status.loadBalancer.ingress";
const READS: &[Read] = &[Read::Touched(&[Fields::Found(|_, object| {
    if !object.is(Kind::SERVICE) {
        return Vec::new();
    }
    let paths = ["spec.type", ADDRESSES].into_iter();
    paths.map(|path| object.root().at(path)).collect()
})])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), READS);

fn judge(context: &GuardContext) -> Judgement {
    let deletions = context
        .changes
        .deletions()?
        .into_iter()
        .filter(|deletion| deletion.transition.identity.is(Kind::SERVICE));
    let deleted =
        deletions.map(|deletion| (&deletion.transition.identity, of_deletion(context, deletion)));
    let changed = context
        .rendered_of_kind(Kind::SERVICE)
        .map(|service| (&service.identity, of_new_type(context, service)));
    let judged = deleted.chain(changed).filter(|(identity, _)| !context.allows(identity));
    Ok(judged.filter_map(|(identity, found)| Hazard::of(found, identity)).collect())
}

fn of_deletion(
    context: &GuardContext,
    Deletion { transition, cause }: Deletion,
) -> Known<Option<Finding>> {
    let addresses = transition.live()?.map(addresses).transpose()?.unwrap_or_default();
    if addresses.is_empty() || context.changes.verb() == Some(HelmVerb::Uninstall) {
        return Ok(None);
    }
    let identity = &transition.identity;
    let mut successors = Vec::new();
    for service in context.rendered_of_kind(Kind::SERVICE) {
        let transition = context.changes.of(service);
        let is_made = transition.creates() || service.identity == *identity;
        // An earlier upgrade may have left the Service behind.
        let joins_the_release = transition.has_own_record() && transition.released()?.is_none();
        if (is_made || joins_the_release) && is_balanced(service.root().at("spec.type").str()) {
            successors.push(service);
        }
    }
    let asks_for_it = |service: &Object| {
        let mut texts = service
            .root()
            .descendants()
            .filter_map(|field| field.str())
            .flat_map(|text| text.split(','));
        texts.any(|text| addresses.contains(&text.trim()))
    };

    let loss = format!("{cause}, and its address {} would be released", addresses.join(", "));
    let finding = match successors.first() {
_ if successors.iter().any(|service| asks_for_it(service)) => Finding::warning(ID, loss)
.advise("check that the address is reserved, so that the new Service can get it"),
Some(new) => Finding::error(ID, format!("{loss}; {} would get another", new.identity))
.advise(format!("keep the name {}; or deploy both Services, move DNS, and remove the old one afterwards", identity.name)),
None => Finding::error(ID, loss).advise(format!("render it again, or {CHECK_FIRST}")),
};
    Ok(Some(context.about(identity, finding)))
}

fn of_new_type(context: &GuardContext, service: &Object) -> Known<Option<Finding>> {
    let field = service.root().at("spec.type");
    let update = if is_balanced(field.str()) { None } else { context.update(service)? };
    let Some(update) = update else { return Ok(None) };
    let was_balanced = is_balanced(update.live_at(&field.pointer).str()?);
    if !was_balanced || is_balanced(update.after(&field.pointer)?.as_str()) {
        return Ok(None);
    }
    let addresses = addresses(update.live)?;
    let message = format!(
        "it would no longer be a LoadBalancer, so its address {} would be released",
        addresses.join(", ")
    );
    let advice = format!("keep the type LoadBalancer, or {CHECK_FIRST}");
    Ok((!addresses.is_empty())
        .then(|| Finding::error(ID, message).at(service, &field).advise(advice)))
}

fn is_balanced(service_type: Option<&str>) -> bool {
    service_type == Some("LoadBalancer")
}

fn addresses(service: &Live) -> Known<Vec<&str>> {
    if !is_balanced(service.root().at("spec.type").str()?) {
        return Ok(Vec::new());
    }
    let address =
        |entry: Field<'_>| ["ip", "hostname"].into_iter().find(|key| entry.get(key).has_content());
    let entries = service.root().at(ADDRESSES).read()?.items();
    Ok(entries.filter_map(|entry| entry.get(address(entry.clone())?).str()).collect())
}
