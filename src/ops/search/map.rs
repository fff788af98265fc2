//! `map`: the notes and their links as a graph, and the tree of how an agent gets to them, whole or around one note.

use serde::Serialize;

pub use super::routes::tree;
use super::tree::Tree;
use crate::{
    agents::Agent,
    search::graph::{Graph, Group, Grouping},
    store::{Catalog, Store},
    sys::error::{Code, Error, Result},
};

pub struct Request {
    /// Whose tree it is. By default, that of the first agent in use.
    pub agent: Option<&'static Agent>,
    /// A note, as the person typed it. Only its neighbourhood is mapped.
    pub around: Option<String>,
    /// How many links away a neighbour may be.
    pub depth: usize,
    pub grouping: Grouping,
    /// Also write the graph in Graphviz's language.
    pub with_dot: bool,
}

#[derive(Serialize)]
pub struct MapReport {
    #[serde(flatten)]
    pub graph: Graph,
    pub groups: Vec<Group>,
    /// For the project of the working directory.
    pub tree: Tree,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dot: Option<String>,
}

pub fn map(store: &Store, catalog: &Catalog, request: &Request) -> Result<MapReport> {
    let mut graph = Graph::of(store, catalog);
    let project = &store.projects.working;
    let is_in_no_project = store.paths.home.starts_with(&project.path);
    let mut tree = tree(store, catalog, project, request.agent, is_in_no_project);
    if let Some(typed) = &request.around {
        let centre = graph.position(&catalog.find(store, typed)?.id).ok_or_else(|| {
            Error::new(Code::Invalid, "an index is not on the map", "Name one of the notes that it lists.")
        })?;
        graph = graph.part(&graph.around(centre, request.depth));
        let near: foldhash::HashSet<_> = graph.nodes.iter().map(|node| &node.note).collect();
        tree.retain(|note| near.contains(note));
    }
    let groups = graph.groups(request.grouping);
    let dot = request.with_dot.then(|| graph.to_dot(&groups));
    Ok(MapReport { graph, groups, tree, dot })
}
