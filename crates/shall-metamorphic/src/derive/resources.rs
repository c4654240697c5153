//! Things that are created, read, changed and deleted, and that belong to a user.

use super::catalogue::{Draft, method, set};
use super::sentence::Sentence;
use crate::Api;
use crate::api::{Operation, Parameter, Place, Role};
use crate::words::is_named;

/// The operations on one kind of thing.
pub(super) struct Resource<'a> {
    /// The one that a sentence is matched against.
    pub main: &'a Operation,
    list: Option<&'a Operation>,
    create: Option<&'a Operation>,
    read: Option<&'a Operation>,
    updates: Vec<&'a Operation>,
    delete: Option<&'a Operation>,
    /// The writes below one thing, such as `POST /issues/{id}/close`.
    actions: Vec<&'a Operation>,
}

/// The writes that cannot be read back, each with the operation that reads what stands above it.
fn actions(api: &Api) -> Vec<(usize, &Operation)> {
    let is_action = |one: &&Operation| {
        matches!(one.method.as_str(), "POST" | "PUT" | "PATCH")
            && !one.is_on_member()
            && api.at("GET", &one.path).is_none()
    };
    let all = api.operations.iter().filter(is_action);
    all.filter_map(|one| Some((api.at("GET", one.path.rsplit_once('/')?.0)?, one))).collect()
}

pub(super) fn resources(api: &Api) -> Vec<Resource<'_>> {
    let own = |at: Option<usize>| at.map(|at| &api.operations[at]);
    let mut found: Vec<Resource> = Vec::new();
    let all_actions = actions(api);
    let is_collection = |one: &&Operation| !one.is_on_member() && (one.listing.is_some() || one.method == "POST");
    for main in api.operations.iter().filter(is_collection) {
        let member = |method: &str| own(api.on_member(method, &main.path));
        let list = own(api.at("GET", &main.path)).filter(|list| list.listing.is_some());
        let create = own(api.at("POST", &main.path)).filter(|create| create.listing.is_none());
        let updates = ["PUT", "PATCH"].into_iter().filter_map(member).collect();
        let read = api.on_member("GET", &main.path);
        let actions = all_actions.iter().filter(|(above, _)| Some(*above) == read).map(|(_, one)| *one).collect();
        if found.iter().all(|known| known.main.path != main.path) && (list.is_some() || read.is_some()) {
            found.push(Resource { main, list, create, read: own(read), updates, delete: member("DELETE"), actions });
        }
    }
    // A thing such as a profile is only read and replaced.
    for main in api.operations.iter().filter(|one| matches!(one.method.as_str(), "PUT" | "PATCH")) {
        let read = own(api.at("GET", &main.path));
        if read.is_some() && found.iter().flat_map(|known| &known.updates).all(|known| known.name != main.name) {
            found.push(Resource {
                main,
                list: None,
                create: None,
                read,
                updates: vec![main],
                delete: None,
                actions: Vec::new(),
            });
        }
    }
    found
}

impl Resource<'_> {
    pub(super) fn operations(&self) -> impl Iterator<Item = &Operation> {
        [self.list, self.create, self.read, self.delete]
            .into_iter()
            .flatten()
            .chain(self.updates.iter().chain(&self.actions).copied())
    }

    /// Whether the description suggests that each user has things of this kind to themselves.
    pub(super) fn seems_private(&self, api: &Api) -> bool {
        let readers = || [self.list, self.read].into_iter().flatten();
        let has_owner = |own: &Operation| {
            let item = own.listing.as_ref().map_or(&own.answer, |listing| &listing.item);
            item.properties.iter().any(|(name, _)| is_named("owner", name))
        };
        let has_public_list = api.operations.iter().any(|other| other.listing.is_some() && !other.is_secured);
        readers().all(|own| own.is_secured) && (has_public_list || readers().any(has_owner))
    }

    /// Whether a sentence is about the list, and whether it is about reading one thing. In doubt it is about reading.
    fn views(&self, sentence: &Sentence) -> (Option<&Operation>, Option<&Operation>) {
        let is_listed = sentence.says("listing") || sentence.says("count") || self.read.is_none();
        let is_read = !is_listed || sentence.says("single") || self.list.is_none();
        (self.list.filter(|_| is_listed), self.read.filter(|_| is_read))
    }

    fn with_creation(&self, draft: Draft) -> Draft {
        match self.create {
            Some(create) => draft.name("create", &create.name),
            None => draft.lines("existing", true),
        }
    }

    fn named_actions(&self, sentence: &Sentence) -> impl Iterator<Item = &Operation> {
        let is_named = |own: &&Operation| own.noun().iter().all(|word| sentence.has(word)) || sentence.has_verb_of(own);
        self.actions.iter().copied().filter(is_named)
    }

    fn twice(&self, write: &Operation, read: Option<&Operation>, view: &str) -> Option<Draft> {
        let draft = Draft::new("repeat-write", write).name("read", &read?.name).called(&write.method);
        let draft =
            draft.text("once", format!("Output(2, 1).{view}()")).text("twice", format!("Output(2, 3).{view}()"));
        Some(self.with_creation(draft))
    }

    /// The update that a sentence names by its method, or else all.
    fn updates(&self, sentence: &Sentence) -> Vec<&Operation> {
        let named: Vec<_> = self.updates.iter().copied().filter(|own| sentence.text.contains(&own.method)).collect();
        if named.is_empty() { self.updates.clone() } else { named }
    }
}

pub(super) fn creation(sentence: &Sentence, resource: &Resource) -> Vec<Draft> {
    let is_said = |create: &&Operation| sentence.is_assumed || sentence.says("create") || sentence.has_verb_of(create);
    // "Showing archived items adds to the list" creates nothing.
    let widening = resource.list.iter().flat_map(|list| &list.parameters).filter(|own| own.role == Role::Widening);
    let Some(create) = resource.create.filter(is_said).filter(|_| sentence.named(widening).is_empty()) else {
        return Vec::new();
    };
    let (list, read) = resource.views(sentence);
    let read = read.map(|read| Draft::new("create-read", create).name("create", &create.name).name("read", &read.name));
    let is_counted = sentence.says("count");
    let list = list.map(|list| {
        let draft = Draft::new("create-list", list).name("create", &create.name).lines("count", is_counted);
        // The new thing must not be hidden by what the list leaves out by default.
        let open = |own: &Parameter| match own.role {
            Role::Widening => Some(set(&own.name, &true.into())),
            role => own.wildcard().filter(|_| role.selects()).map(|all| set(&own.name, &all)),
        };
        draft
            .text("open", list.parameters.iter().filter_map(open).collect::<String>())
            .maybe("more", is_counted.then_some(", which are one more than before"))
    });
    read.into_iter().chain(list).collect()
}

pub(super) fn update(sentence: &Sentence, resource: &Resource) -> Vec<Draft> {
    let of = |update: &Operation| {
        let fields = sentence.named(update.parameters.iter().filter(|own| own.place == Place::Field));
        let named: String = fields.iter().map(|own| method("including", &own.name, &[])).collect();
        let draft = Draft::new("update-read", update).name("read", &resource.read?.name).text("named", named);
        Some(resource.with_creation(draft).called(&update.method))
    };
    let is_said = |own: &&Operation| {
        sentence.is_assumed || sentence.says("updating") || sentence.has_verb_of(own) && !sentence.says("create")
    };
    let actions = resource.named_actions(sentence).filter(|own| own.body.is_some() && !sentence.says("creating"));
    resource.updates(sentence).into_iter().filter(is_said).chain(actions).filter_map(of).collect()
}

pub(super) fn deletion(sentence: &Sentence, resource: &Resource) -> Vec<Draft> {
    // Only what the relation has created is ever deleted.
    let is_said = |delete: &&Operation| sentence.is_assumed || sentence.says("delete") || sentence.has_verb_of(delete);
    // An order that can be cancelled as well as deleted is still there once it is cancelled.
    let is_other = resource.named_actions(sentence).next().is_some() && !sentence.is_assumed;
    let Some((delete, create)) = resource.delete.filter(is_said).zip(resource.create).filter(|_| !is_other) else {
        return Vec::new();
    };
    let (list, read) = resource.views(sentence);
    let gone = match sentence.is_assumed {
        true => "OR(Output(4).refused(), NOT(same(Output(4).body(), Output(2).body())))",
        false => "Output(4).refused()",
    };
    let read = read.map(|read| Draft::new("delete-read", delete).name("read", &read.name).text("gone", gone));
    let list = list.map(|list| Draft::new("delete-list", delete).name("list", &list.name));
    read.into_iter().chain(list).map(|draft| draft.name("create", &create.name)).collect()
}

pub(super) fn repeated_write(sentence: &Sentence, resource: &Resource) -> Vec<Draft> {
    let mut found = Vec::new();
    if sentence.says("delete") {
        found.extend(
            resource
                .delete
                .filter(|_| resource.create.is_some())
                .and_then(|delete| resource.twice(delete, resource.list, "items")),
        );
    }
    let key = resource
        .create
        .and_then(|create| Some((create, create.parameters.iter().find(|own| is_named("idempotency", &own.name))?)));
    if let Some((create, key)) = key.filter(|(_, key)| sentence.named([*key]).len() == 1) {
        let draft = Draft::new("repeat", create).text("key", method("including", &key.name, &[]));
        found.push(draft.text("alike", "same(Output(2).body(), Output(1).body())"));
    } else if sentence.says("update")
        || sentence.is_assumed
        || (found.is_empty() && !sentence.says("creating") && resource.named_actions(sentence).next().is_none())
    {
        found.extend(
            resource.updates(sentence).into_iter().filter_map(|update| resource.twice(update, resource.read, "body")),
        );
    }
    found
}

pub(super) fn repeated_action(sentence: &Sentence, resource: &Resource) -> Vec<Draft> {
    resource.named_actions(sentence).filter_map(|own| resource.twice(own, resource.read, "body")).collect()
}

pub(super) fn detail(_: &Sentence, resource: &Resource) -> Vec<Draft> {
    Vec::from_iter(
        resource.list.zip(resource.read).map(|(list, read)| Draft::new("detail", list).name("read", &read.name)),
    )
}

pub(super) fn privacy(sentence: &Sentence, resource: &Resource) -> Vec<Draft> {
    let mut found = Vec::new();
    let writes = [("update", resource.updates(sentence)), ("delete", Vec::from_iter(resource.delete))];
    for write in writes.into_iter().filter(|(concept, _)| sentence.says(concept)).flat_map(|(_, all)| all) {
        found.extend(resource.create.zip(resource.read).map(|(create, read)| {
            Draft::new("private-write", write)
                .name("create", &create.name)
                .name("read", &read.name)
                .called(&write.method)
        }));
    }
    // That others may not change a thing does not say that they may not see it.
    if !sentence.says("seeing") && (sentence.says("update") || sentence.says("delete")) {
        return found;
    }
    let is_shared = sentence.says("shared");
    found.extend(resource.list.filter(|_| !is_shared).map(|list| Draft::new("private-list", list)));
    let source = resource
        .list
        .filter(|_| !is_shared)
        .map(|list| (list, "list"))
        .or(resource.create.map(|create| (create, "create")));
    found.extend(source.zip(resource.read).map(|((source, lines), read)| {
        Draft::new("private-read", read).name("source", &source.name).name("read", &read.name).lines(lines, true)
    }));
    found
}
