//! Finds in a project what a command has been asked about.

use shall_core::{Diagnostic, Location, Severity, closest};
use shall_project::{CONFIG_FILE, Project};

/// What has kept inputs from being read.
pub fn errors(project: &Project) -> impl Iterator<Item = &Diagnostic> {
    project.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
}

/// The requirements with an id, in any letter case.
pub fn find(project: &Project, id: &str) -> Result<Vec<usize>, Vec<Diagnostic>> {
    let with = |same: &dyn Fn(&str) -> bool| {
        (0..project.requirements.len()).filter(|&index| same(&project.requirements[index].id)).collect::<Vec<_>>()
    };
    let each = [with(&|known| known == id), with(&|known| known.eq_ignore_ascii_case(id))];
    each.into_iter().find(|found| !found.is_empty()).ok_or_else(|| {
        let near = closest(id, project.requirements.iter().map(|requirement| requirement.id.as_str()));
        let help =
            near.map_or("`shall inspect` lists the requirements".to_owned(), |near| format!("did you mean `{near}`?"));
        let message = format!("no requirement is called `{id}`");
        let error = Diagnostic::error("unknown-requirement", &Location::file(CONFIG_FILE), message).help(help);
        errors(project).cloned().chain([error]).collect()
    })
}

/// The requirements with any of these ids.
pub fn find_all(project: &Project, ids: &[String]) -> Result<Vec<usize>, Vec<Diagnostic>> {
    Ok(ids.iter().map(|id| find(project, id)).collect::<Result<Vec<_>, _>>()?.concat())
}

/// Says of a requirement's index whether it has one of these ids or, where there are none, passes the filters.
pub fn wanted(project: &Project, ids: &[String]) -> Result<impl Fn(usize) -> bool, Vec<Diagnostic>> {
    let named = find_all(project, ids)?;
    Ok(move |index| if named.is_empty() { project.is_selected(index) } else { named.contains(&index) })
}
